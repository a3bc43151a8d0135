// What `verify` asks of the running network in every `up`. None of it runs in a preview.
import * as pulumi from "@pulumi/pulumi";
import type { Family } from "../../core/addresses";
import { digest } from "../../core/checksum";
import type { ClusterApi } from "../../core/cluster/api";
import type { LiveNode } from "../../core/cluster/objects";
import { listWords } from "../../core/report";
import { checkLive, requireSameCluster } from "../../core/resources/cluster-api";
import { ifKnown } from "../../core/resources/outputs";
import { type Dependency, whenDone } from "../../core/resources/step";
import { probePolicy } from "../manifests/probe";
import { encapsulationOf } from "../plan/objects";
import { declaredPeers } from "../plan/peers";
import { agentPath, calicoPath, readAgent, readMembers } from "../rollout/cluster";
import { checkPackets } from "../rollout/packets";
import { readPools } from "../rollout/pools";
import { askNodes, overSsh, throughTheApi } from "../rollout/sessions";
import {
  checkMeshCanGo,
  checkOldPeersCanGo,
  checkSessions,
  downSessions,
  lackWithoutMesh,
  wantedSessions,
} from "../rules/live/sessions";
import type { BgpConfigurationSpec } from "../rules/upstream/bgp";
import { familyOf, needsBird } from "../spec";
import type { Context } from "./context";
import type { Datastore } from "./datastore";
import type { PreparedHost } from "./hosts";
import { routerAddress } from "./inputs";

type Hosts = ReadonlyMap<string, PreparedHost>;

/** For the names of objects. Without the component's name, they outlast a rename of it. */
const stackMark = (): string => digest(`${pulumi.getProject()}/${pulumi.getStack()}`);

/** In seconds. `rolloutTimeoutSeconds` can only shorten a wait. */
const patience = ({ spec }: Context, most: number, least = 0): number =>
  Math.max(least, Math.min(most, spec.rolloutTimeoutSeconds));

/** Known once all is done that a check comes after, and never in a preview. */
const inUpAfter = ({ guards }: Context, after: readonly Dependency[]): pulumi.Output<unknown> =>
  pulumi.runtime.isDryRun() ? pulumi.output(pulumi.unknown) : pulumi.all([whenDone(after), ...guards]);

async function sessionsOf(
  context: Context,
  { api, hosts, nodes }: { api: ClusterApi; hosts: Hosts; nodes: readonly LiveNode[] },
  isSettled: Parameters<typeof askNodes>[2],
  seconds: number,
) {
  const { spec } = context;
  const addresses = declaredPeers(spec).map(
    ({ path, peer }) => [peer.objectName, routerAddress(context, path)] as const,
  );
  const logins = spec.etcd ? [...hosts].map(([node, { host }]) => [node, host.access] as const) : [];
  const [routers = {}] = await ifKnown(pulumi.output(Object.fromEntries(addresses)));
  const [accesses = {}] = await ifKnown(pulumi.output(Object.fromEntries(logins)));
  const ask = spec.etcd
    ? overSsh(accesses, spec.calicoctl.binDir)
    : throughTheApi(api, digest(stackMark() + context.name));
  return askNodes(ask, wantedSessions(spec, routers, nodes), isSettled, seconds);
}

async function mayRunMesh({ spec }: Context, api: ClusterApi): Promise<boolean> {
  if (spec.install && (await readAgent(api, spec))?.backend !== "bird") return false;
  if (spec.etcd) return true;
  const live = await api.get<{ spec?: BgpConfigurationSpec }>(calicoPath("BGPConfiguration", "default"));
  return live?.spec?.nodeToNodeMeshEnabled !== false;
}

/** The families in which pods get their routes from BIRD. With `install: false`, the cluster has more pools than the args. */
async function routedFamilies({ spec }: Context, api: ClusterApi): Promise<Family[]> {
  if (!spec.install && spec.etcd) return [4, 6];
  const routed = spec.install
    ? Object.values(spec.pools).filter(needsBird)
    : (await readPools(api))
        .map((pool) => pool.spec)
        .filter((pool) => !encapsulationOf(pool).startsWith("vxlan") && !pool.allowedUses?.includes("LoadBalancer"));
  return ([4, 6] as const).filter((family) => routed.some((pool) => familyOf(pool) === family));
}

/** A guard for the BGPConfiguration that turns the node mesh off: it passes once the other sessions are up. */
export function guardMesh(context: Context, hosts: Hosts, peerings: readonly Dependency[]) {
  const { spec } = context;
  if (!spec.verify || spec.bgp.nodeMesh !== false) return undefined;
  const prepared = spec.etcd ? [...hosts.values()].map((host) => host.prepared) : [];
  return checkLive(context, {
    what: "the check of the BGP sessions that replace the node mesh",
    after: inUpAfter(context, [...peerings, ...prepared]),
    async run(api, report) {
      const routed = await routedFamilies(context, api);
      if (routed.length === 0 || !(await mayRunMesh(context, api))) return;
      const { nodes } = await readMembers(api, spec);
      const answers = await sessionsOf(
        context,
        { api, hosts, nodes },
        (sessions, wanted) => lackWithoutMesh(sessions, wanted, routed) === undefined,
        patience(context, 60),
      );
      checkMeshCanGo(answers, routed, spec, report);
    },
  });
}

function verifySessions(context: Context, hosts: Hosts, after: pulumi.Output<unknown>) {
  const { spec, plan } = context;
  if (spec.install ? spec.backend !== "bird" : plan.peers.length === 0) return after;
  // A router that is down for good should not cost every `up` a minute, unless it is required.
  const isRequired = declaredPeers(spec).some(({ peer }) => peer.required);
  const seconds = patience(context, isRequired ? 60 : 20);
  return checkLive(context, {
    what: "the check of the BGP sessions",
    after,
    isRequired,
    async run(api, report) {
      const { nodes } = await readMembers(api, spec);
      const answers = await sessionsOf(
        context,
        { api, hosts, nodes },
        (sessions, wanted) => downSessions(sessions, wanted).length === 0,
        seconds,
      );
      checkSessions(answers, spec, report);
      checkOldPeersCanGo(answers, await routedFamilies(context, api), spec, report);
    },
  });
}

const beforeDeletes =
  "runs before Pulumi deletes anything. If this `up` removes what breaks the network, run it once with verify: false.";

function verifyPackets(context: Context, agent: pulumi.CustomResource, after: pulumi.Output<unknown>) {
  const { spec } = context;
  // Beside an offline node nothing has waited for calico-node, which may still be pulling its image.
  const hasOfflineNode = Object.values(spec.nodes).some(({ offline }) => offline);
  return checkLive(context, {
    what: "the check of packets between pods",
    after: after.apply(() => (agent as unknown as { metadata: pulumi.Output<{ uid?: string }> }).metadata),
    async run(api, report, { uid }) {
      await requireSameCluster(api, agentPath(spec), uid);
      const { nodes, silent } = await readMembers(api, spec);
      if (silent.length > 0) {
        const cure = "Delete a node that is gone, or list it in `nodes` with `offline: true`.";
        report.warn(["verify"], `leaves out ${listWords(silent)}, whose kubelet does not report. ${cure}`);
      }
      const objects = spec.etcd ? [] : probePolicy(spec, stackMark());
      const startSeconds = patience(context, hasOfflineNode ? Infinity : 120, 20);
      await checkPackets(api, spec, { nodes, objects, startSeconds, sendSeconds: patience(context, 45, 10) }, report);
      if (!report.ok) report.warn(["verify"], beforeDeletes);
    },
  });
}

/** Only calicoctl can write to etcd, so there the probes' policy is a resource, and stays between two `up`s. */
function keepProbePolicy(context: Context, store: Datastore): Dependency[] {
  if (!context.spec.etcd || !context.spec.install) return [];
  const [tier, policy] = probePolicy(context.spec, stackMark());
  return [store.put(context, policy, "own", [store.put(context, tier, "own")])];
}

export interface Verified {
  readonly store: Datastore;
  readonly hosts: Hosts;
  /** The calico-node DaemonSet, if the component installs it. */
  readonly agent: pulumi.CustomResource | undefined;
  readonly after: readonly Dependency[];
}

/** The sessions come first: their warnings often explain why no packet passes. */
export function verify(context: Context, { store, hosts, agent, after }: Verified): pulumi.Output<unknown> | undefined {
  if (!context.spec.verify) return undefined;
  const all = [...after, ...keepProbePolicy(context, store)];
  if (pulumi.runtime.isDryRun()) return undefined;
  const sessions = verifySessions(context, hosts, inUpAfter(context, all));
  return agent ? verifyPackets(context, agent, sessions) : sessions;
}
