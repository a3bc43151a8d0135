import * as pulumi from "@pulumi/pulumi";
import { digest } from "../../core/checksum";
import { entryOf, mapRecord, sortedEntries } from "../../core/records";
import { listWords } from "../../core/report";
import type { Context } from "../../core/resources/component";
import { Hub } from "../../core/resources/hub";
import { isKnown } from "../../core/resources/memory";
import type { Dependency, Step } from "../../core/resources/step";
import type { KubenetSpec } from "../spec";
import type { Deployment, KubenetNode } from "./node";

/** Has every node apply, and then every node verify. Returns the last thing that each node waits for. */
export function rollOut(
  context: Context<unknown, KubenetSpec>,
  nodes: Record<string, KubenetNode>,
  deployment: Deployment,
): Record<string, Dependency> {
  const { name, parent, spec } = context;
  const applies = mapRecord(nodes, (node) => node.apply(deployment));
  const steps = Object.values(applies);
  // Whatever makes a node apply again makes all verify.
  const sent = pulumi.unsecret(
    pulumi.all(steps.map(({ command }) => command.stdin)).apply((all) => digest(all.join())),
  );
  const applied = new Hub(`${name}/applied`, sent, { parent, dependsOn: steps.map(({ passed }) => passed) });
  const verifies = mapRecord(nodes, (node) => (spec.verify ? node.verify(applied) : undefined));

  void refuseHalfRollout(context, { roster: deployment.hub, applies, sent, applied, verifies });
  return mapRecord(verifies, (verify) => verify?.passed ?? applied.resource);
}

interface Rollout {
  readonly roster: Hub;
  readonly applies: Record<string, Step>;
  /** What `applied` is given. */
  readonly sent: pulumi.Output<string>;
  readonly applied: Hub;
  readonly verifies: Record<string, Step | undefined>;
}

/**
 * `--target`, `--exclude` and `ignoreChanges` can let some hosts change while the steps that would tell of the damage
 * are left out. A step that is left out hands back its old inputs, which is how this sees it.
 */
async function refuseHalfRollout({ parent, spec }: Context<unknown, KubenetSpec>, rollout: Rollout): Promise<void> {
  const { roster, applies, sent, applied, verifies } = rollout;
  const behind = async (steps: Record<string, Step | undefined>, hub: Hub, isHubCurrent = true) => {
    const online = sortedEntries(steps).filter(([node]) => !entryOf(spec.nodes, node).host.offline);
    const current = await Promise.all(online.map(async ([, step]) => !step || (isHubCurrent && ranIn(step, hub))));
    return { all: !current.includes(true), nodes: online.filter((_, at) => !current[at]).map(([node]) => node) };
  };
  try {
    const { all, nodes } = spec.verify
      ? await behind(verifies, applied, await agree(applied.text, sent, (echoed, text) => echoed === text))
      : await behind(applies, roster);
    // With no verify step to go by, hosts that are all on the same old configuration are no fault.
    if (nodes.length === 0 || (all && !spec.verify)) return;
    await pulumi.log.error(
      `Hosts of this mesh change, but the ${spec.verify ? "verify" : "apply"} step of ${listWords(nodes)} is left out, so pairs may be cut. ` +
        "Run `pulumi up` on the whole mesh, without --target, --exclude or ignoreChanges. To spare a host, set offline on it.",
      parent,
    );
  } catch {
    // A step has failed, and has said so itself.
  }
}

const ranIn = ({ command }: Step, hub: Hub): Promise<boolean> =>
  agree(command.stdin, hub.attempt, (stdin, attempt) => stdin?.includes(`attempt='${attempt}'`) ?? true);

/** In a preview, what is yet to change is unknown: either both are, or neither is. */
async function agree<A, B>(a: pulumi.Output<A>, b: pulumi.Output<B>, test: (a: A, b: B) => boolean): Promise<boolean> {
  let agreed = true;
  if (await isKnown(a.apply((first) => b.apply((second) => (agreed = test(first, second)))).apply(() => true)))
    return agreed;
  return !(await isKnown(a));
}
