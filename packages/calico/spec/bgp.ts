import { mapRecord, overlay, sortedRecord, withoutUndefined } from "../../core/records";
import { plainText } from "../../core/shape";
import type { CalicoAdvertiseArgs, CalicoBgpArgs, CalicoFilterArgs, CalicoNetworkArgs, CalicoPeerArgs } from "../args";

export interface CalicoPeerSpec extends Omit<CalicoPeerArgs, "address" | "password"> {
  readonly objectName: string;
  readonly adopt: boolean;
  /** True for a router. Its `address` is absent while another resource has yet to produce it. */
  readonly hasAddress: boolean;
  readonly address?: string;
  readonly hasPassword: boolean;
}

export function peerSpecs(peers: Record<string, CalicoPeerArgs> | undefined, args: CalicoNetworkArgs, node?: string) {
  return mapRecord(peers, ({ address, password, ...peer }, key): CalicoPeerSpec => {
    const adopt = peer.adopt ?? args.adopt ?? false;
    const known = plainText(address);
    const ownName = node === undefined ? key : `${node}-${key}`;
    const kubesprayName = known === undefined ? ownName : `${node ?? "global"}-${known.replaceAll(":", "-")}`;
    return withoutUndefined({
      ...peer,
      objectName: peer.objectName ?? (args.adopt && adopt ? kubesprayName : ownName),
      adopt,
      hasAddress: address !== undefined,
      address: known,
      hasPassword: password !== undefined,
    });
  });
}

const hasEntries = (record: object | undefined): boolean => Object.keys(record ?? {}).length > 0;

/** Whether anything but the node mesh carries routes. */
const hasPeerings = ({ bgp, nodes }: CalicoNetworkArgs): boolean =>
  hasEntries(bgp?.peers) ||
  Object.values(nodes ?? {}).some((node) => hasEntries(node.peers) || node.routeReflectorClusterId !== undefined);

export interface CalicoBgpSpec extends Omit<CalicoBgpArgs, "nodeMeshPassword"> {
  /** Absent if it is left as the cluster has it. */
  readonly nodeMesh?: boolean;
  readonly hasNodeMeshPassword: boolean;
  readonly peers: Record<string, CalicoPeerSpec>;
  readonly peerWithAllReflectors: boolean;
  readonly filters: Record<string, Required<CalicoFilterArgs>>;
  readonly advertise: CalicoAdvertiseArgs;
}

export function bgpSpec(args: CalicoNetworkArgs): CalicoBgpSpec {
  const { bgp = {}, install = true, adopt = false } = args;
  const { nodeMeshPassword, ...plain } = bgp;
  return withoutUndefined({
    ...plain,
    nodeMesh: bgp.nodeMesh ?? (install ? !hasPeerings(args) : undefined),
    hasNodeMeshPassword: nodeMeshPassword !== undefined,
    peers: peerSpecs(bgp.peers, args),
    peerWithAllReflectors: bgp.peerWithAllReflectors ?? true,
    filters: mapRecord(bgp.filters, (filter) =>
      overlay<Required<CalicoFilterArgs>>({ import: [], export: [], adopt }, filter),
    ),
    advertise: withoutUndefined(bgp.advertise ?? {}),
    communities: bgp.communities && sortedRecord(bgp.communities),
  });
}

/** Whether the args ask for something that only BIRD does, pools aside. */
export function usesBgp(args: CalicoNetworkArgs): boolean {
  const { clusterIps = false, externalIps, loadBalancerIps } = args.bgp?.advertise ?? {};
  return hasPeerings(args) || clusterIps || hasEntries(externalIps) || hasEntries(loadBalancerIps);
}
