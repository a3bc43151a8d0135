// The program of the mesh's `rollout` Command. It reads a job from stdin, and reports progress and errors on stderr.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { entryOf, lookUp } from "../../core/records";
import { listWords } from "../../core/report";
import { Dialer } from "../../core/ssh/dialer";
import { Session } from "../../core/ssh/session";
import { planFromSpec } from "../plan";
import { presharedKeyLines } from "../plan/preshared-keys";
import { hostProgramDigest, stageVariables, stepScripts } from "../plan/scripts";
import { Views } from "../plan/view";
import { Fleet, runPhase } from "./fleet";
import { type Job, readJob } from "./job";
import { nothingChanged, rollOut, RolloutError } from "./phases";

const advice =
  'An atomic rollout logs in with an SSH client of its own. If this login is right, set rollout: "steps", which uses Pulumi\'s.';

const report = (line: string) => void process.stderr.write(`${line}\n`);

function sessionOpener({ spec, roster, presharedKey, hosts }: Job, dialer: Dialer): (node: string) => Promise<Session> {
  const plan = planFromSpec(spec);
  const views = new Views(plan, roster);
  const rolloutId = randomUUID();
  return (node) => {
    const { variables: common, ...access } = entryOf(hosts, node);
    const variables = {
      ...common,
      ...stageVariables(plan, node),
      rollout_id: rolloutId,
      public_key: views.publicKeyOf(node),
      new_view: [views.of(node), ...(presharedKey ? presharedKeyLines(plan, node, presharedKey) : [])].join("\n"),
    };
    return Session.open(dialer, { node, ...access, variables, script: stepScripts(spec.adopt).session, advice });
  };
}

async function run(job: Job, dialer: Dialer, isAbandoned: () => boolean): Promise<string[]> {
  if (job.hostProgram !== hostProgramDigest()) {
    throw new RolloutError(
      'The project has another release of pulumi-podnet than the one that made this mesh. Keep one, or set rollout: "steps".',
    );
  }
  const leftOut = Object.keys(job.hosts).filter((node) => !lookUp(job.roster, node));
  if (leftOut.length > 0) {
    throw new RolloutError(
      `The roster lacks ${listWords(leftOut)}. Run \`pulumi up\` on the whole mesh, without --target or --exclude.`,
    );
  }
  const opened = await runPhase("log in", Object.keys(job.hosts), sessionOpener(job, dialer), report);
  const fleet = new Fleet(opened.passed, report);
  try {
    if (opened.failed.size > 0) throw nothingChanged(opened);
    return await rollOut(fleet, { verify: job.spec.verify, isAbandoned });
  } finally {
    await fleet.close();
  }
}

async function main(): Promise<void> {
  // If Pulumi is killed, this process lives on with another parent and nobody to read it. It then rolls back.
  const parent = process.ppid;
  process.stderr.on("error", () => undefined);
  const dialer = new Dialer();
  try {
    const lines = await run(readJob(await text(process.stdin)), dialer, () => process.ppid !== parent);
    console.log(lines.join("\n"));
  } catch (error) {
    if (!(error instanceof RolloutError)) throw error;
    report(error.message);
    process.exitCode = 1;
  } finally {
    await dialer.close();
  }
}

void main();
