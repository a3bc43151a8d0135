// `--target`, `--exclude` and `ignoreChanges` can let some hosts change while the steps that would complete the change,
// or tell of the damage, are left out. A step that is left out hands back its old inputs, which is how this sees it.
import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { fingerprintsIn } from "../../core/insights/fingerprints";
import { listWords } from "../../core/report";
import type { Hub } from "../../core/resources/hub";
import { failAtEnd } from "../../core/resources/late-failures";
import { isKnown } from "../../core/resources/outputs";
import type { Step } from "../../core/resources/step";

/** A node that runs our host program and is online. */
export interface NodeSteps {
  readonly name: string;
  /** Unknown until its first `up`. */
  readonly deployed: pulumi.Output<unknown>;
  readonly apply: Step;
  readonly verify: Step | undefined;
}

interface Hubs {
  readonly roster: Hub;
  /** Its text starts with the roster's attempt. */
  readonly applied: Hub;
}

/** In a preview, a step that is to run in a new attempt has unknown input. A new one that is left out has none at all. */
function leftOutOfPreview(nodes: readonly NodeSteps[]): pulumi.Output<string[]> {
  const outlooks = nodes.map(({ name, deployed, apply, verify = apply }) => ({
    name,
    isLive: isKnown(deployed),
    staysAsItIs: isKnown(apply.command.stdin),
    keepsItsInput: isKnown(verify.command.stdin),
    isRegistered: isKnown(verify.command.logging),
  }));
  return pulumi
    .output(outlooks)
    .apply((all) =>
      all.some(({ isLive, staysAsItIs }) => isLive && !staysAsItIs)
        ? all.filter(({ keepsItsInput, isRegistered }) => keepsItsInput || !isRegistered).map(({ name }) => name)
        : [],
    );
}

/** Undefined for a new step that was left out. */
const ranIn = ({ command }: Step, hub: Hub): pulumi.Output<boolean | undefined> =>
  pulumi
    .all([command.stdout as pulumi.Output<string | undefined>, command.stdin, hub.attempt])
    .apply(([stdout, stdin, attempt]) => (stdout === undefined ? undefined : stdin?.includes(`attempt='${attempt}'`)));

function leftOutOfUpdate(nodes: readonly NodeSteps[], { roster, applied }: Hubs): pulumi.Output<string[]> {
  const outcomes = nodes.map(({ name, apply, verify }) => ({
    name,
    hasApplied: ranIn(apply, roster),
    hasVerified: verify && ranIn(verify, applied),
  }));
  return pulumi.all([pulumi.output(outcomes), roster.attempt, applied.text]).apply(([all, attempt, text]) => {
    if (!all.some(({ hasApplied }) => hasApplied)) return [];
    const isDone = ({ hasApplied, hasVerified }: (typeof all)[number]) =>
      hasVerified === undefined ? hasApplied !== false : hasVerified && text.startsWith(attempt);
    return all.filter((node) => !isDone(node)).map(({ name }) => name);
  });
}

function refuse(mesh: pulumi.Resource, leftOut: pulumi.Output<string[]>, fault: (nodes: string) => string): void {
  const cure =
    "Run `pulumi up` on the whole mesh, without --target, --exclude or ignoreChanges. To spare a host, set offline on it.";
  // Throwing would stop the resources that are targeted, such as the firewall rule that mends a failed rollout.
  failAtEnd(
    mesh,
    leftOut.apply((names) => (names.length === 0 ? undefined : `${fault(listWords(names))} ${cure}`)),
  );
}

export function refuseHalfRollout(mesh: pulumi.Resource, nodes: readonly NodeSteps[], hubs: Hubs): void {
  const leftOut = pulumi.runtime.isDryRun() ? leftOutOfPreview(nodes) : leftOutOfUpdate(nodes, hubs);
  const step = nodes.some(({ verify }) => verify) ? "verify" : "apply";
  refuse(
    mesh,
    leftOut,
    (names) => `Hosts of this mesh change, but the ${step} step of ${names} is left out, so pairs may be cut.`,
  );
}

/** An atomic rollout runs whole or not at all. But a new node needs both it and its own steps. */
export function refuseHalfAtomicRollout(
  mesh: pulumi.Resource,
  rollout: local.Command,
  nodes: readonly { readonly name: string; readonly cleanup: Step }[],
): void {
  if (pulumi.runtime.isDryRun()) {
    const outlooks = nodes.map(({ name, cleanup }) => ({ name, isRegistered: isKnown(cleanup.command.logging) }));
    const leftOut = pulumi
      .all([pulumi.output(outlooks), isKnown(rollout.logging), isKnown(rollout.stdout)])
      .apply(([all, isRegistered, staysAsItIs]) =>
        isRegistered && !staysAsItIs ? all.filter((node) => !node.isRegistered).map(({ name }) => name) : [],
      );
    refuse(mesh, leftOut, (names) => `The mesh's rollout runs, but the steps of ${names} are left out.`);
    return;
  }
  const outcomes = pulumi.output(nodes.map(({ name, cleanup }) => ({ name, hasRun: cleanup.command.stdout })));
  const unreached = pulumi
    .all([outcomes, rollout.stdout as pulumi.Output<string | undefined>])
    .apply(([all, stdout = ""]) => {
      const reached = fingerprintsIn(stdout);
      return all.filter(({ name, hasRun }) => hasRun && !reached.has(name)).map(({ name }) => name);
    });
  refuse(mesh, unreached, (names) => `The mesh's rollout is left out, so there is no pod network yet on ${names}.`);
}
