// Compares the args with the Calico that runs, in every preview after the first `up`, and before any change.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { canonicalCidr } from "../../core/addresses";
import { digest } from "../../core/checksum";
import { type ClusterApi, insist } from "../../core/cluster/api";
import type { LiveMetadata } from "../../core/cluster/objects";
import { lookUp } from "../../core/records";
import { Report } from "../../core/report";
import { checkLive } from "../../core/resources/cluster-api";
import { ownerKey } from "../../core/resources/cluster-owner";
import { childOptions, urnOf } from "../../core/resources/component";
import type { Dependency } from "../../core/resources/step";
import { type CalicoObject, encapsulationOf } from "../plan/objects";
import { readAgent, readMembers } from "../rollout/cluster";
import { readHolders, readPools } from "../rollout/pools";
import { warnOfFewBlocks } from "../rules/blocks";
import { checkBirdCanStart, checkDowngrade } from "../rules/live/agent-changes";
import { isTakenOver } from "../rules/live/objects";
import { checkPoolChanges, type Running, type RunningPool } from "../rules/live/pool-changes";
import type { IpPoolSpec } from "../rules/upstream/pool";
import type { Context } from "./context";

type Pools = Running["pools"];

const system = "kube-system";

function runningPool(pool: IpPoolSpec, isOwn: boolean): RunningPool {
  const servesTunnels = !pool.disabled && (!pool.allowedUses?.length || pool.allowedUses.includes("Tunnel"));
  return { cidr: canonicalCidr(pool.cidr), encapsulation: encapsulationOf(pool), servesTunnels, isOwn };
}

/** Without an installation or etcd, a stack may have no rights beyond its own objects. Those name it as their owner. */
const keepsRecord = ({ spec }: Context): boolean => spec.install || spec.etcd !== undefined;

const recordPrefix = async ({ parent }: Context) => `calico.pulumi-podnet/pool-${digest(await urnOf(parent))}-`;

/**
 * A program can read neither its stack's state nor, in a preview, etcd. So the cluster keeps a note of each pool. Pulumi
 * deletes it along with the pool, so it outlasts an `up` that fails before its deletes.
 */
export function recordPool(context: Context, pool: CalicoObject<IpPoolSpec>, written: Dependency, isRetained: boolean) {
  if (!keepsRecord(context)) return;
  const note = JSON.stringify([pool.name, runningPool(pool.spec, !pool.adopt && !isRetained)]);
  // By force, since a stack that was lost may have left its notes under the same URN.
  const annotations = recordPrefix(context).then((prefix) => ({
    [prefix + digest(pool.name)]: note,
    "pulumi.com/patchForce": "true",
  }));
  new k8s.core.v1.NamespacePatch(
    `${context.name}/note-of-pool/${pool.name}`,
    { metadata: { name: system, annotations } },
    { ...childOptions(context, [written]), retainOnDelete: false, protect: false },
  );
}

async function recordedPools(context: Context, api: ClusterApi): Promise<Pools> {
  const namespace = await api.get<{ metadata: LiveMetadata }>(`/api/v1/namespaces/${system}`);
  const prefix = await recordPrefix(context);
  const notes = Object.entries(namespace?.metadata.annotations ?? {}).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(notes.map(([, note]) => JSON.parse(note) as [string, RunningPool]));
}

async function runningPools(context: Context, api: ClusterApi, areRetained: boolean): Promise<Pools> {
  const recorded = keepsRecord(context) ? await recordedPools(context, api) : undefined;
  if (recorded && context.spec.etcd) return recorded;
  const urn = await urnOf(context.parent);
  return Object.fromEntries(
    (await readPools(api)).map((pool) => {
      const { name, annotations } = pool.metadata;
      const isMarked = annotations?.[ownerKey] === urn && !isTakenOver(pool) && !areRetained;
      return [name, runningPool(pool.spec, lookUp(recorded, name)?.isOwn ?? isMarked)];
    }),
  );
}

function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => (value ??= read());
}

/** The args' own rules have warned already if the nodes that they name are too many. */
async function countNodes({ spec }: Context, api: ClusterApi, report: Report): Promise<void> {
  const named = new Report();
  warnOfFewBlocks(spec, Object.keys(spec.nodes).length, named);
  if (named.warnings.length === 0) warnOfFewBlocks(spec, (await readMembers(api, spec)).nodes.length, report);
}

const whyHolders = "This change to the pools depends on who has their addresses. Let this user list pods and Services.";

/** @param deployed Unknown for as long as the cluster may not exist. */
export function guardChanges(context: Context, deployed: pulumi.Output<string>, areRetained: boolean) {
  const { spec } = context;
  return checkLive(context, {
    what: "the comparison with the Calico that runs",
    after: deployed,
    async run(api, report) {
      const pools = await runningPools(context, api, areRetained);
      const running = {
        pools,
        agent: once(() => readAgent(api, spec)),
        holders: once(() => insist(readHolders(api), whyHolders)),
      };
      await checkPoolChanges(running, spec, report);
      if (!spec.install) return;
      const agent = await running.agent();
      // The steps of a refused pool start BIRD in a way that does not stall.
      if (agent && report.ok) checkBirdCanStart(agent, spec, report);
      if (agent) checkDowngrade(agent, spec, report);
      await countNodes(context, api, report);
    },
  });
}
