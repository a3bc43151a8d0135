// Compares Calico's objects, as they are live, with what the args ask for.
import { isDeepStrictEqual } from "node:util";
import { canonicalCidr } from "../../../core/addresses";
import type { Path, Report } from "../../../core/report";
import { type CalicoObject, encapsulationOf } from "../../plan/objects";
import { type CalicoNodePlan, nodeAnnotations } from "../../plan";
import { defaultAsNumber } from "../upstream/bgp";
import { felixSpelling } from "../upstream/felix";
import { blockSizeOf, type IpPoolSpec } from "../upstream/pool";

/** Manages the fields that the component sets on others' objects. Two patches under one name would undo each other. */
export const fieldManager = "pulumi-podnet-calico";

/** The fields that one manager has set, as a tree of keys like `f:env` and `k:{"name":"IP"}`. */
export interface ManagedFields {
  readonly [key: string]: ManagedFields | undefined;
}

export interface LiveObject<Spec> {
  readonly metadata?: {
    readonly annotations?: Readonly<Record<string, string | undefined>>;
    readonly managedFields?: readonly { readonly manager?: string; readonly fieldsV1?: ManagedFields }[];
  };
  readonly spec?: Spec;
}

/** Once an object has been taken over, the args are free to change it. */
export const isTakenOver = ({ metadata }: LiveObject<unknown>): boolean =>
  metadata?.managedFields?.some(({ manager }) => manager === fieldManager) ?? false;

/** What cannot change in a pool that has given out addresses. */
export interface PoolLayout {
  readonly cidr: string;
  readonly blockSize: number;
}

export const layoutOf = (pool: IpPoolSpec): PoolLayout => ({
  cidr: canonicalCidr(pool.cidr),
  blockSize: blockSizeOf(pool),
});

const migration = [
  "To migrate:",
  "1. Put the old value back, add a second pool that does not overlap it, and run `up`.",
  "2. Set `disabled: true` on the old pool, and run `up`.",
  "3. Recreate its pods, and check that `kubectl get pods -A -o wide` shows none of its addresses.",
  "4. Remove the old pool. For a new block size on the same range, now migrate back in the same way.",
].join("\n      ");

export function checkPoolLayout(name: string, live: PoolLayout, wanted: PoolLayout, report: Report): void {
  const field = (["cidr", "blockSize"] as const).find((key) => live[key] !== wanted[key]);
  if (!field) return;
  const change = `cannot change from ${live[field]} to ${wanted[field]}, as that would cut off the pool's pods.`;
  report.problem(["pools", name, field], `${change} ${migration}`);
}

const asItIs = "Take it over as it is, and change it in a later `up`.";

export function checkAdoptedPool(
  { name, spec }: CalicoObject<IpPoolSpec>,
  live: LiveObject<IpPoolSpec>,
  report: Report,
): void {
  const liveSpec: IpPoolSpec = live.spec ?? { cidr: "" };
  checkPoolLayout(name, layoutOf(liveSpec), layoutOf(spec), report);
  if (isTakenOver(live)) return;
  const [was, wanted] = [encapsulationOf(liveSpec), encapsulationOf(spec)];
  if (was !== wanted)
    report.problem(["pools", name, "encapsulation"], `is ${wanted}, but the live pool has ${was}. ${asItIs}`);
  const { ipipMode, vxlanMode, cidr, blockSize, ...rest } = spec;
  checkAdoptedObject({ kind: "IPPool", name, spec: rest, path: ["pools", name] }, live, report);
}

type Fields = Readonly<Record<string, unknown>>;

/** What Calico assumes for a field that an object lacks, by kind. */
const impliedFields: Readonly<Record<string, Fields>> = {
  IPPool: { natOutgoing: false, disabled: false, disableBGPExport: false, nodeSelector: "all()" },
  BGPPeer: { sourceAddress: "UseNodeIP", nodeSelector: "all()", filters: [], keepOriginalNextHop: false },
  BGPConfiguration: { asNumber: defaultAsNumber, nodeToNodeMeshEnabled: true, listenPort: 179 },
  FelixConfiguration: { bpfEnabled: false, wireguardEnabled: false, wireguardEnabledV6: false },
  IPAMConfig: { maxBlocksPerHost: 0 },
};

/** What a field means to Calico, which reads an empty text as a missing one, and Felix's choices in any letter case. */
function valueOf(kind: string, field: string, value: unknown): unknown {
  if (value === undefined || value === null || value === "") return impliedFields[kind]?.[field];
  // The args have no order for them, and nothing depends on it.
  if (field === "communities" && Array.isArray(value)) return new Set(value);
  return kind === "FelixConfiguration" ? felixSpelling(value, field) : value;
}

/**
 * The fields whose change, in the middle of a take-over, would cut traffic or strip its encryption. Each has its arg,
 * below the object's `path` if it has one.
 */
const vitalFields: Readonly<Record<string, Path>> = {
  "IPPool.natOutgoing": ["natOutgoing"],
  "IPPool.disableBGPExport": ["disableBgpExport"],
  "BGPPeer.peerIP": ["address"],
  "BGPPeer.asNumber": ["asNumber"],
  "BGPPeer.localASNumber": ["localAsNumber"],
  "BGPPeer.localWorkloadSelector": ["localWorkloadSelector"],
  "BGPPeer.node": ["objectName"],
  "BGPPeer.nodeSelector": ["nodeSelector"],
  "BGPPeer.peerSelector": ["peerSelector"],
  "BGPPeer.sourceAddress": ["sourceAddress"],
  "BGPConfiguration.asNumber": ["bgp", "asNumber"],
  "BGPConfiguration.nodeToNodeMeshEnabled": ["bgp", "nodeMesh"],
  "BGPConfiguration.listenPort": ["bgp", "listenPort"],
  "BGPConfiguration.serviceClusterIPs": ["bgp", "advertise", "clusterIps"],
  "BGPConfiguration.serviceExternalIPs": ["bgp", "advertise", "externalIps"],
  "BGPConfiguration.serviceLoadBalancerIPs": ["bgp", "advertise", "loadBalancerIps"],
  "FelixConfiguration.bpfEnabled": ["ebpf"],
  "FelixConfiguration.wireguardEnabled": ["wireguard"],
};

/** To advertise more networks cuts nothing. */
function onlyAddsNetworks(was: unknown, wanted: unknown): boolean {
  if (!Array.isArray(was) || !Array.isArray(wanted)) return false;
  const networksOf = (list: { cidr?: string }[]) => list.map(({ cidr = "" }) => canonicalCidr(cidr));
  const kept = networksOf(wanted as object[]);
  return networksOf(was as object[]).every((network) => kept.includes(network));
}

/** A patch previews as a create, with no diff against what is there. These findings stand in for that diff. */
export function checkAdoptedObject(
  { kind, name, spec, path = [] }: Omit<CalicoObject<object>, "adopt"> & { readonly path?: Path },
  live: LiveObject<object>,
  report: Report,
): void {
  if (isTakenOver(live)) return;
  const stated: Fields = { ...live.spec };
  for (const [field, wanted] of Object.entries(spec)) {
    const [was, is] = [stated[field], wanted].map((value) => valueOf(kind, field, value));
    if (was === undefined || isDeepStrictEqual(was, is)) continue;
    const change = `changes ${field} of the ${kind} ${name} from ${JSON.stringify(was)} to ${JSON.stringify(wanted)}.`;
    const arg = vitalFields[`${kind}.${field}`];
    if (arg && !onlyAddsNetworks(was, wanted)) report.problem([...path, ...arg], `${change} ${asItIs}`);
    else report.warn(["adopt"], change);
  }
}

/** A Node that lacks a setting passes, as it may have joined after the take-over. */
export function checkAdoptedNode(name: string, plan: CalicoNodePlan, live: LiveObject<unknown>, report: Report): void {
  if (isTakenOver(live)) return;
  for (const [arg, annotation] of Object.entries(nodeAnnotations)) {
    const [was, wanted] = [live.metadata?.annotations?.[annotation], plan.annotations[annotation]];
    if (wanted === undefined || was === wanted) continue;
    if (was) report.problem(["nodes", name, arg], `is ${wanted}, but the live Node has ${was}. ${asItIs}`);
    else report.warn(["nodes", name, arg], `is ${wanted}, and the live Node has none. Its BGP sessions may restart.`);
  }
}
