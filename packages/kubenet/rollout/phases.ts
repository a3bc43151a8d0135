// The order of an atomic rollout, and what a failure in each phase leads to.
import { listWords } from "../../core/report";
import type { Fleet, Outcome } from "./fleet";
import { noticeLine } from "./job";

/** A rollout that has ended badly. Its message says why, and what the hosts are on now. */
export class RolloutError extends Error {}

/** Seconds that a host gets for a request. */
const patience = { work: 120, verify: 300, lastRenewal: 10, diagnosis: 15 };

const mostErrorsShown = 10;

export function errorsOf({ failed }: Outcome<unknown>): string[] {
  const nodes = [...failed.keys()].sort();
  const others = nodes.slice(mostErrorsShown);
  return [
    ...nodes.slice(0, mostErrorsShown).map((node) => failed.get(node) ?? ""),
    ...(others.length > 0 ? [`It also failed on ${listWords(others)}.`] : []),
  ];
}

export const nothingChanged = (outcome: Outcome<unknown>): RolloutError =>
  new RolloutError([...errorsOf(outcome), "No host's network was changed."].join("\n"));

export interface Conditions {
  readonly verify: boolean;
  /** Whether Pulumi is gone, and nobody would record the outcome. */
  isAbandoned(): boolean;
}

/** Returns whether any host's view changes. */
async function stage(fleet: Fleet): Promise<boolean> {
  const pass = async (request: string, nodes: readonly string[]) => {
    const outcome = await fleet.ask(request, patience.work, nodes);
    if (outcome.failed.size === 0) return [...outcome.passed.values()];
    await fleet.ask("revert", patience.work);
    throw nothingChanged(outcome);
  };
  // Two rollouts that each got some of the leases would wait for one another. So both ask the same host first.
  await pass("begin", fleet.nodes.slice(0, 1));
  await pass("begin", fleet.nodes.slice(1));
  return (await pass("stage", fleet.nodes)).some((answer) => answer.endsWith("changes"));
}

async function rollBack(fleet: Fleet, cause: string[], { verify }: Conditions): Promise<RolloutError> {
  const reverted = await fleet.ask("revert", patience.work);
  if (reverted.failed.size > 0) {
    const stragglers = listWords([...reverted.failed.keys()].sort());
    return new RolloutError(
      [
        ...cause,
        ...errorsOf(reverted).filter((error) => !cause.some((told) => told.includes(error))),
        `The change is rolled back, but there is no word of that from ${stragglers}. ` +
          "A host that runs goes back by itself within 90 s; `podnet status` shows whether it has.",
      ].join("\n"),
    );
  }
  const rechecked = verify ? errorsOf(await fleet.ask("recheck", patience.verify)) : [];
  const keepers = [...reverted.passed].flatMap(([node, answer]) => (answer.startsWith("keeps") ? node : [])).sort();
  const verdict =
    keepers.length > 0
      ? `The change is rolled back, except on ${listWords(keepers)}, where the last configuration had been lost`
      : "The change is rolled back: every host is on its last configuration";
  const ending = rechecked.length > 0 ? [`${verdict}. That has faults too:`, ...rechecked] : [`${verdict}.`];
  return new RolloutError([...cause, ...ending].join("\n"));
}

/** A rule that drops only what comes in leaves its own host's check green. So that host watches while its peers send again. */
async function rulesOfPeers(fleet: Fleet, { failed }: Outcome): Promise<string[]> {
  const { passed } = await fleet.ask("suspects", patience.diagnosis, [...failed.keys()]);
  const senders = [...passed].filter(([, suspects]) => suspects !== "").slice(0, mostErrorsShown);
  const suspects = new Set(senders.flatMap(([, names]) => names.split("\n")));
  const watchers = fleet.nodes.filter((node) => suspects.has(node) && !failed.has(node));
  if (watchers.length === 0) return [];
  const traced = await fleet.ask("trace", patience.diagnosis, [...watchers, ...senders.map(([node]) => node)]);
  return watchers.flatMap((node) => traced.passed.get(node) ?? []).filter(Boolean);
}

/** Switches and verifies, or rolls back. Returns what verifying has to say. */
async function tryOut(fleet: Fleet, changesViews: boolean, conditions: Conditions): Promise<string[]> {
  const pass = async (request: string, seconds: number) => {
    const outcome = await fleet.ask(request, seconds);
    if (conditions.isAbandoned()) throw await rollBack(fleet, ["Pulumi has stopped."], conditions);
    if (outcome.failed.size === 0) return outcome.passed;
    const rules = request.startsWith("verify") ? await rulesOfPeers(fleet, outcome) : [];
    throw await rollBack(fleet, [...errorsOf(outcome), ...rules], conditions);
  };
  if (conditions.isAbandoned()) throw await rollBack(fleet, ["Pulumi has stopped."], conditions);
  await pass("switch", patience.work);
  // A rollout that changes nothing is a repair, and could be about any pair.
  const answers = conditions.verify ? await pass(changesViews ? "verify" : "verify_all", patience.verify) : [];
  // From here on, all deadlines lie close together, and no late renewal can move one.
  fleet.stopRenewing();
  await pass("renew", patience.lastRenewal);
  return [...answers].flatMap(([node, text]) => (text ? text.split("\n").map((line) => noticeLine(node, line)) : []));
}

/** The first host to confirm commits the change. So nothing is rolled back from here, even if no answer has come. */
async function confirm(fleet: Fleet): Promise<string[]> {
  const outcome = await fleet.ask("confirm", patience.work);
  if (outcome.failed.size === 0) return [...outcome.passed.values()];
  const verdict =
    outcome.passed.size > 0
      ? `The change is in force, but ${listWords([...outcome.failed.keys()].sort(), "and", 20)} may differ. ` +
        "A host that reaches its peers follows them within 90 s."
      : "No host has said that it confirmed the change. Within 90 s, all keep it if one did, and else all go back.";
  throw new RolloutError([...errorsOf(outcome), `${verdict} Run \`pulumi up\` again to be sure.`].join("\n"));
}

/** Returns the lines for the state to keep. */
export async function rollOut(fleet: Fleet, conditions: Conditions): Promise<string[]> {
  const changesViews = await stage(fleet);
  const notices = await tryOut(fleet, changesViews, conditions);
  return [...(await confirm(fleet)), ...notices].sort();
}
