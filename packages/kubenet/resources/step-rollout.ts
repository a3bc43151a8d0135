import * as pulumi from "@pulumi/pulumi";
import { digest } from "../../core/checksum";
import { entryOf, mapRecord, sortedEntries } from "../../core/records";
import type { Context } from "../../core/resources/component";
import { Hub } from "../../core/resources/hub";
import type { Dependency } from "../../core/resources/step";
import { withoutSudoPassword } from "../../core/sudo-password";
import type { KubenetSpec } from "../spec";
import { refuseHalfRollout } from "./half-rollout";
import type { Deployment, KubenetNode } from "./node";

/** Has every node apply, and then every node verify. Returns the last thing that each node waits for. */
export function rollOutInSteps(
  context: Context<unknown, KubenetSpec>,
  nodes: Record<string, KubenetNode>,
  deployment: Deployment,
): Record<string, Dependency> {
  const { name, parent, spec } = context;
  const applies = mapRecord(nodes, (node) => node.apply(deployment));
  const steps = Object.values(applies);
  // Whatever makes a node apply again makes all verify.
  const sent = pulumi
    .all(steps.map(({ command }) => command.stdin))
    .apply((all) => digest(withoutSudoPassword(all.join())));
  const text = pulumi.interpolate`${deployment.hub.attempt} ${pulumi.unsecret(sent)}`;
  const applied = new Hub(`${name}/applied`, text, { parent, dependsOn: steps.map(({ passed }) => passed) });
  const verifies = mapRecord(nodes, (node) => (spec.verify ? node.verify(applied) : undefined));

  const working = sortedEntries(spec.nodes)
    .filter(([, { host, leaveToAnsible }]) => !host.offline && !leaveToAnsible)
    .map(([node]) => ({
      name: node,
      deployed: entryOf(nodes, node).deployed,
      apply: entryOf(applies, node),
      verify: verifies[node],
    }));
  refuseHalfRollout(parent, working, { roster: deployment.hub, applied });
  return mapRecord(verifies, (verify) => verify?.passed ?? applied.resource);
}
