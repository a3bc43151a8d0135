// Says what the probe pods have found, and what to open.
import { contains, type Family, parseAddress, parseCidr } from "../../../core/addresses";
import type { Report } from "../../../core/report";
import type { CalicoSpec } from "../../spec";

export interface Probe {
  readonly node: string;
  /** The node's own address. */
  readonly nodeAddress?: string;
  readonly addresses: readonly string[];
  /** What host/probe.sh has written. Absent if it passed. */
  readonly failures?: string;
}

/** Each probe sends to the next, and the last to the first. So all send and receive, and any split is crossed. */
export const ringOf = <Member>(members: readonly Member[]): [from: Member, to: Member][] =>
  members.length < 2 ? [] : members.map((from, position) => [from, members[(position + 1) % members.length] ?? from]);

const addressIn = ({ addresses }: Probe, family: Family): string | undefined =>
  addresses.find((address) => parseAddress(address)?.family === family);

/** The addresses that `from` can send to. */
export const targetsOf = (from: Probe, to: Probe): string[] =>
  ([4, 6] as const).flatMap((family) => (addressIn(from, family) && addressIn(to, family)) ?? []);

const portOf = (setting: unknown, otherwise: number): number => (typeof setting === "number" && setting) || otherwise;

/** What must pass between two nodes for packets to reach this address. */
function openingsFor(target: string, { pools, felix, wireguard, bgp, backend }: CalicoSpec): string {
  const address = parseAddress(target);
  if (wireguard) {
    const [setting, port] =
      address?.family === 6 ? ["wireguardListeningPortV6", 51821] : ["wireguardListeningPort", 51820];
    return `UDP ${portOf(felix[setting], port)} (WireGuard)`;
  }
  const { encapsulation = "none" } =
    Object.values(pools).find(({ cidr }) => {
      const range = parseCidr(cidr);
      return range && address && contains(range, address);
    }) ?? {};
  const direct = "packets with pods' own addresses";
  const vxlan = encapsulation.startsWith("vxlan");
  return [
    ...(vxlan ? [`UDP ${portOf(felix.vxlanPort, 4789)} (VXLAN)`] : []),
    ...(encapsulation.startsWith("ipip") ? ["IP protocol 4 (IPIP)"] : []),
    ...(["vxlan", "ipip"].includes(encapsulation) ? [] : [direct]),
    ...(!vxlan && backend === "bird" ? [`TCP ${bgp.listenPort ?? 179} (BGP)`] : []),
  ].join(" and ");
}

const failureLine = /^(lost|small|fragmented|unheard) ([46]) (\d+)$/gm;

const failuresOf = ({ failures = "" }: Probe) =>
  [...failures.matchAll(failureLine)].map(([, kind, family, mtu]) => ({ kind, family: Number(family), mtu }));

const named = ({ node, nodeAddress }: Probe): string => (nodeAddress ? `${node} (${nodeAddress})` : node);

const withoutMesh = "If the BGP peers do not pass the pods' routes on, set bgp.nodeMesh to true.";

function faultOf(from: Probe, to: Probe, family: Family, spec: CalicoSpec): string | undefined {
  const sent = failuresOf(from).find((failure) => failure.family === family && failure.kind !== "unheard");
  const isUnheard = failuresOf(to).some((failure) => failure.family === family && failure.kind === "unheard");
  if (!sent && !isUnheard) return undefined;

  const [source = "", target = ""] = [from, to].map((probe) => addressIn(probe, family));
  const way = `from ${source} on ${from.node} to ${target} on ${to.node}`;
  if (sent?.kind === "small" || sent?.kind === "fragmented") {
    const cure = `Set underlayMtu to what the way between ${named(from)} and ${named(to)} carries.`;
    return `small packets pass ${way}, but those of the pods' MTU, ${sent.mtu ?? ""} bytes, do not. ${cure}`;
  }
  const cure = `Let ${openingsFor(target, spec)} pass both ways between ${named(from)} and ${named(to)}.`;
  const mesh = spec.backend === "bird" && spec.bgp.nodeMesh === false ? ` ${withoutMesh}` : "";
  return `${isUnheard ? "no packet passes" : "no answer comes back to packets"} ${way}. ${cure}${mesh}`;
}

const shownFaults = 10;

/** @param probes In the order of their ring. */
export function checkProbes(probes: readonly Probe[], spec: CalicoSpec, report: Report): void {
  const faults = [
    ...probes
      .filter((probe) => probe.failures !== undefined && failuresOf(probe).length === 0)
      .map(({ node, failures = "" }) => `the probe pod on ${node} gave no result: ${failures.trim()}`),
    ...ringOf(probes).flatMap(([from, to]) =>
      ([4, 6] as const).flatMap((family) => faultOf(from, to, family, spec) ?? []),
    ),
  ];
  for (const fault of faults.slice(0, shownFaults)) report.problem(["verify"], fault);
  if (faults.length > shownFaults) report.problem(["verify"], `${faults.length - shownFaults} more probes failed.`);
}
