import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { entryOf, lookUp, mapRecord, sortedEntries } from "../../core/records";
import type { Context } from "../../core/resources/component";
import { unknownWith } from "../../core/resources/outputs";
import type { Dependency } from "../../core/resources/step";
import { hostProgramDigest } from "../plan/scripts";
import { noticesIn, writeJob } from "../rollout/job";
import type { KubenetSpec } from "../spec";
import { refuseHalfAtomicRollout } from "./half-rollout";
import type { Deployment, KubenetNode } from "./node";
import { rolloutProgram } from "./rollout-program";

/** Has one Command change all hosts together. Returns the last thing that each node waits for. */
export function rollOutAtomically(
  context: Context<unknown, KubenetSpec>,
  nodes: Record<string, KubenetNode>,
  deployment: Deployment,
): Record<string, Dependency> {
  const { name, parent, spec } = context;
  const { hub, roster, presharedKey } = deployment;
  const { interpreter, create } = rolloutProgram(context);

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
      interpreter,
      create: unknownWith(job, create),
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
