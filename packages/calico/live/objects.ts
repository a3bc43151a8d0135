// Compares Calico's objects, as they are live, with what the args ask for.
import { isDeepStrictEqual } from "node:util";
import { formatCidr, parseCidr } from "../../core/addresses";
import type { Path, Report } from "../../core/report";
import { encapsulationOf } from "../objects";
import type { CalicoObject } from "../plan";
import { defaultBlockSize, type IpPoolSpec } from "../upstream/pool";

/** Manages the fields that the component sets on others' objects. Two patches under one name would undo each other. */
export const fieldManager = "pulumi-podnet-calico";

/** The fields that one manager has set, as a tree of keys like `f:env` and `k:{"name":"IP"}`. */
export interface ManagedFields {
  readonly [key: string]: ManagedFields | undefined;
}

export interface LiveObject<Spec> {
  readonly metadata?: {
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

export function layoutOf({ cidr, blockSize }: IpPoolSpec): PoolLayout {
  const range = parseCidr(cidr);
  return { cidr: range ? formatCidr(range) : cidr, blockSize: blockSize ?? defaultBlockSize(range?.family) };
}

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
  // Calico leaves out what is false.
  const { natOutgoing = false, disabled = false, disableBGPExport = false } = liveSpec;
  const stated = { ...liveSpec, natOutgoing, disabled, disableBGPExport };
  checkAdoptedObject({ kind: "IPPool", name, spec: rest }, { spec: stated }, report);
}

/** The fields whose change, in the middle of a take-over, would cut traffic or strip its encryption. */
const vitalFields: Readonly<Record<string, Path>> = {
  "BGPConfiguration.asNumber": ["bgp", "asNumber"],
  "BGPConfiguration.nodeToNodeMeshEnabled": ["bgp", "nodeMesh"],
  "FelixConfiguration.bpfEnabled": ["ebpf"],
  "FelixConfiguration.wireguardEnabled": ["wireguard"],
};

/** A patch previews as a create, with no diff against what is there. These findings stand in for that diff. */
export function checkAdoptedObject(
  { kind, name, spec }: Omit<CalicoObject<object>, "adopt">,
  live: LiveObject<object>,
  report: Report,
): void {
  if (isTakenOver(live)) return;
  const liveFields = new Map<string, unknown>(Object.entries(live.spec ?? {}));
  for (const [field, wanted] of Object.entries(spec)) {
    const was = liveFields.get(field);
    if (was === undefined || isDeepStrictEqual(was, wanted)) continue;
    const change = `changes ${field} of the ${kind} ${name} from ${JSON.stringify(was)} to ${JSON.stringify(wanted)}.`;
    const arg = vitalFields[`${kind}.${field}`];
    if (arg) report.problem(arg, `${change} ${asItIs}`);
    else report.warn(["adopt"], change);
  }
}
