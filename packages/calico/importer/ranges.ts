// The pods' and the services' ranges, which the args need and no object of Calico's holds.
import { z } from "zod";
import { type Cidr, contains, formatCidr, parseCidr, sizeOf, subnetAt } from "../../core/addresses";
import type { ImportWishes, Manifests } from "../../core/importer";
import { textOf, withoutUndefined } from "../../core/records";
import { valueAt } from "../../core/shape";
import type { CalicoNetworkArgs } from "../args";
import { families } from "../rules/network";
import { parsePeerIp } from "../rules/upstream/peer";
import type { Installation } from "./installation";
import type { Source } from "./sources";

export type Ranges = Pick<CalicoNetworkArgs, "podCidr" | "podCidrV6" | "serviceCidr" | "serviceCidrV6">;

const cidrsIn = (texts: readonly unknown[]): Cidr[] => texts.flatMap((text) => parseCidr(textOf(text)?.trim()) ?? []);

/** The network around pools that lie side by side. Around distant ones it would hold the machines too. */
function rangeOf(pools: readonly Cidr[]): Cidr | undefined {
  const [widest] = pools.toSorted((a, b) => a.prefixLength - b.prefixLength);
  if (!widest) return undefined;
  const total = pools.reduce((sum, pool) => sum + sizeOf(pool), 0n);
  for (let length = widest.prefixLength; length >= 0; length--) {
    const range = subnetAt(widest, length, 0);
    if (sizeOf(range) > 2n * total) break;
    if (pools.every((pool) => contains(range, pool))) return range;
  }
  return widest;
}

const serviceShape = z.object({ spec: z.object({ cidrs: z.array(z.string()) }) });

/** What BGP advertises comes first, as `advertise.clusterIps` must give the same. */
function serviceRanges(sources: readonly Source[], manifests: Manifests): Cidr[] {
  const stated = manifests
    .take("networking.k8s.io", "ServiceCIDR", ({ name }) => name === "kubernetes")
    .flatMap((range) => manifests.read(range, serviceShape)?.spec.cidrs ?? []);
  const configuration = sources.find(({ kind, name }) => kind === "BGPConfiguration" && name === "default");
  const advertised = configuration?.spec.serviceClusterIPs;
  return cidrsIn(Array.isArray(advertised) ? advertised.map((entry) => valueAt(entry, ["cidr"])) : stated);
}

/** Undefined once it has said what to give. */
export function rangesOf(
  sources: readonly Source[],
  { poolRanges }: Installation,
  { given }: ImportWishes,
  manifests: Manifests,
): Ranges | undefined {
  const pools = sources
    .filter(({ kind, spec }) => kind === "IPPool" && [spec.allowedUses ?? "Workload"].flat().includes("Workload"))
    .map(({ spec }) => spec);
  const enabled = cidrsIn(pools.filter(({ disabled }) => disabled !== true).map(({ cidr }) => cidr));
  const candidates = [enabled, cidrsIn(poolRanges), cidrsIn(pools.map(({ cidr }) => cidr))];
  const podRanges = candidates.find(({ length }) => length > 0) ?? [];
  const services = serviceRanges(sources, manifests);
  const routers = sources.flatMap(({ spec }) => parsePeerIp(textOf(spec.peerIP)) ?? []);

  const ranges: Record<string, string | undefined> = {};
  for (const { family, pods, services: servicesKey } of families) {
    const guess = rangeOf(podRanges.filter((range) => range.family === family));
    ranges[pods] = textOf(given[pods]) ?? (guess && formatCidr(guess));
    if (ranges[pods] === undefined) {
      if (podRanges.length > 0 && [...routers, ...services].some((range) => range.family === family)) {
        const cure = `Give it with --set calico.${pods}=RANGE, or the IPv${family} peers and services are left out.`;
        manifests.assumed.push(`calico.${pods}: no pool tells it. ${cure}`);
      }
      continue;
    }
    if (given[pods] === undefined) {
      const cure = `If the cluster's range is wider, --set calico.${pods}=RANGE.`;
      manifests.assumed.push(`calico.${pods}: ${ranges[pods]} is taken from the pools. ${cure}`);
    }
    const service = services.find((range) => range.family === family);
    ranges[servicesKey] = textOf(given[servicesKey]) ?? (service && formatCidr(service));
  }
  if ((ranges.podCidr ?? ranges.podCidrV6) !== undefined) return withoutUndefined(ranges);
  const cure = "Give it with --set calico.podCidr=RANGE, or add ippools to what kubectl gets.";
  manifests.problems.push(`calico.podCidr: no pool among the objects tells the pods' range. ${cure}`);
  return undefined;
}
