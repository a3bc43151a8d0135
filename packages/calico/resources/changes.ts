// Compares the args with the Calico that runs, in every preview after the first `up`, and before any change.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { digest } from "../../core/checksum";
import type { ClusterApi } from "../../core/cluster/api";
import type { LiveMetadata } from "../../core/cluster/objects";
import { lookUp, sortedEntries } from "../../core/records";
import { Report } from "../../core/report";
import { checkLive } from "../../core/resources/cluster-api";
import { ownerKey } from "../../core/resources/cluster-owner";
import { childOptions, urnOf } from "../../core/resources/component";
import type { Dependency } from "../../core/resources/step";
import { encapsulationOf } from "../plan/objects";
import { readAgent, readMembers } from "../rollout/cluster";
import { type LivePool, readHolders, readPools } from "../rollout/pools";
import { warnOfFewBlocks } from "../rules/blocks";
import { checkBirdCanStart, checkBirdComesFirst, checkDowngrade, checkRemovedPools } from "../rules/live/changes";
import { isTakenOver } from "../rules/live/objects";
import { needsBird } from "../spec";
import type { Context } from "./context";

type Ranges = Record<string, string>;

const system = "kube-system";

/** Without an installation or etcd, a stack may have no rights beyond its own objects. Those name it as their owner. */
const keepsRecord = ({ spec }: Context): boolean => spec.install || spec.etcd !== undefined;

const recordKey = async ({ parent }: Context) => `calico.pulumi-podnet/pools-${digest(await urnOf(parent))}`;

/** A program cannot read its stack's state. So the cluster notes which pools Pulumi deletes once they leave the args. */
export function recordPools(context: Context, pools: readonly Dependency[], areRetained: boolean): void {
  const own = sortedEntries(context.spec.pools).filter(([, { adopt }]) => !adopt);
  if (!keepsRecord(context) || own.length === 0 || areRetained) return;
  const ranges = JSON.stringify(Object.fromEntries(own.map(([name, { cidr }]) => [name, cidr])));
  new k8s.core.v1.NamespacePatch(
    `${context.name}/pools`,
    { metadata: { name: system, annotations: recordKey(context).then((key) => ({ [key]: ranges })) } },
    { ...childOptions(context, pools), retainOnDelete: false, protect: false },
  );
}

async function ownPools(context: Context, api: ClusterApi, pools: readonly LivePool[]): Promise<Ranges> {
  if (keepsRecord(context)) {
    const namespace = await api.get<{ metadata: LiveMetadata }>(`/api/v1/namespaces/${system}`);
    return JSON.parse(lookUp(namespace?.metadata.annotations, await recordKey(context)) ?? "{}") as Ranges;
  }
  const urn = await urnOf(context.parent);
  const own = pools.filter((pool) => pool.metadata.annotations?.[ownerKey] === urn && !isTakenOver(pool));
  return Object.fromEntries(own.map(({ metadata, spec }) => [metadata.name, spec.cidr]));
}

async function checkChanges(context: Context, areRetained: boolean, api: ClusterApi, report: Report): Promise<void> {
  const { spec } = context;
  const pools = spec.etcd ? [] : await readPools(api);
  const own = areRetained ? {} : await ownPools(context, api, pools);
  const removed = sortedEntries(own).filter(([name]) => !lookUp(spec.pools, name));
  if (removed.length > 0) checkRemovedPools(Object.fromEntries(removed), await readHolders(api), spec, report);

  const leavingVxlan = pools.flatMap(({ metadata: { name }, spec: live }) => {
    const wanted = lookUp(spec.pools, name);
    return wanted && needsBird(wanted) && encapsulationOf(live).startsWith("vxlan") ? [name] : [];
  });
  const agent = spec.install || leavingVxlan.length > 0 ? await readAgent(api, spec) : undefined;
  if (!agent) return;
  checkBirdComesFirst(agent, leavingVxlan, spec, report);
  if (!spec.install) return;
  if (report.ok) checkBirdCanStart(agent, spec, report);
  checkDowngrade(agent, spec, report);
}

/** @param deployed Unknown for as long as the cluster may not exist. */
export function guardChanges(context: Context, deployed: pulumi.Output<string>, areRetained: boolean) {
  return checkLive(context, {
    what: "the comparison with the Calico that runs",
    after: deployed,
    run: async (api, report) => {
      await checkChanges(context, areRetained, api, report);
      if (context.spec.install) await countNodes(context, api, report);
    },
  });
}

/** The args' own rules have warned already if the nodes that they name are too many. */
async function countNodes({ spec }: Context, api: ClusterApi, report: Report): Promise<void> {
  const named = new Report();
  warnOfFewBlocks(spec, Object.keys(spec.nodes).length, named);
  if (named.warnings.length === 0) warnOfFewBlocks(spec, (await readMembers(api, spec)).nodes.length, report);
}
