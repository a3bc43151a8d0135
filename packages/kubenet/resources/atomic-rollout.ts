import { createRequire } from "node:module";
import path from "node:path";
import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { entryOf, lookUp, mapRecord, sortedEntries } from "../../core/records";
import { plainError } from "../../core/resources/checked";
import type { Context } from "../../core/resources/component";
import { unknownWith } from "../../core/resources/outputs";
import type { Dependency } from "../../core/resources/step";
import { hostProgramDigest } from "../plan/scripts";
import { noticesIn, writeJob } from "../rollout/job";
import type { KubenetSpec } from "../spec";
import { refuseHalfAtomicRollout } from "./half-rollout";
import type { Deployment, KubenetNode } from "./node";

/** By name, since a path among the inputs would preview as a change in every other checkout. */
const program = "pulumi-podnet/internal/rollout";

function checkProgramIsFound({ parent, subject }: Context): void {
  try {
    createRequire(path.join(process.cwd(), "index.js")).resolve(program);
  } catch {
    const cure = 'Add it to that project\'s own dependencies, or set rollout: "steps".';
    throw plainError(
      `${subject}: an atomic rollout runs pulumi-podnet from the project's folder, which lacks it. ${cure}`,
      parent,
    );
  }
}

/** Has one Command change all hosts together. Returns the last thing that each node waits for. */
export function rollOutAtomically(
  context: Context<unknown, KubenetSpec>,
  nodes: Record<string, KubenetNode>,
  deployment: Deployment,
): Record<string, Dependency> {
  const { name, parent, spec } = context;
  const { hub, roster, presharedKey } = deployment;
  checkProgramIsFound(context);

  const members = sortedEntries(spec.nodes);
  const handBacks = members
    .filter(([, node]) => node.leaveToAnsible)
    .map(([node]) => entryOf(nodes, node).apply(deployment));
  const working = members.filter(([, node]) => !node.leaveToAnsible && !node.host.offline).map(([node]) => node);
  const hosts = pulumi.output(Object.fromEntries(working.map((node) => [node, entryOf(nodes, node).access])));
  const job = pulumi.all([roster, hosts, presharedKey, hub.attempt]).apply(([known, access, key, attempt]) => {
    return writeJob({
      attempt,
      hostProgram: hostProgramDigest(),
      spec,
      roster: known,
      presharedKey: key,
      hosts: access,
    });
  });

  const rollout = new local.Command(
    `${name}/rollout`,
    {
      interpreter: ["node", "--eval"],
      create: unknownWith(job, `require("${program}")`),
      stdin: pulumi.secret(job),
      logging: local.Logging.Stderr,
      addPreviousOutputInEnv: false,
    },
    {
      parent,
      dependsOn: handBacks.map(({ passed }) => passed),
    },
  );
  // `stdout` is missing where `--target` has left a new rollout out.
  (rollout.stdout as pulumi.Output<string | undefined>).apply(async (stdout = "") => {
    for (const { node, notice } of noticesIn(stdout)) await lookUp(nodes, node)?.warnOf([notice]);
  });
  refuseHalfAtomicRollout(
    parent,
    rollout,
    working.map((node) => ({ name: node, cleanup: entryOf(nodes, node).cleanup })),
  );
  return mapRecord(nodes, () => rollout);
}
