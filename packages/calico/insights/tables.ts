import type { Tables } from "../../core/insights/tables";
import { mapRecord } from "../../core/records";
import { planFromSpec } from "../plan";
import type { CalicoSpec } from "../spec";

/** Each is there only if the args have such entries. */
const policyTables = ({ reservations, tiers, networkSets, policies }: CalicoSpec): Tables => ({
  ...(reservations && { reservations: mapRecord(reservations, ({ cidrs }) => ({ cidrs })) }),
  ...(tiers && { tiers: mapRecord(tiers, ({ order, defaultAction }) => ({ order, defaultAction })) }),
  ...(networkSets && {
    networkSets: mapRecord(networkSets, ({ namespace, labels, nets }) => ({ namespace, labels, nets })),
  }),
  ...(policies && {
    policies: mapRecord(policies, ({ objectName, namespace, tier, order, selector = "all()", types }) => ({
      objectName,
      namespace,
      tier,
      order,
      selector,
      types,
    })),
  }),
});

export const tables = (spec: CalicoSpec): Tables => ({
  pools: mapRecord(spec.pools, ({ cidr, blockSize, encapsulation, natOutgoing, disabled, nodeSelector }) => ({
    cidr,
    blockSize,
    encapsulation,
    natOutgoing,
    nodeSelector,
    disabled,
  })),
  peers: Object.fromEntries(
    planFromSpec(spec).peers.map(({ name, spec: peer }) => [
      name,
      {
        from: peer.node ?? peer.nodeSelector ?? "all()",
        to: peer.peerIP ?? peer.peerSelector ?? peer.localWorkloadSelector,
        asNumber: peer.asNumber,
      },
    ]),
  ),
  nodes: mapRecord(spec.nodes, ({ address, asNumber = spec.bgp.asNumber, routeReflectorClusterId }) => ({
    address,
    asNumber,
    routeReflectorClusterId,
  })),
  ...policyTables(spec),
});
