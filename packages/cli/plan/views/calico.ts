import { planFromSpec } from "../../../calico/plan";
import type { CalicoSpec } from "../../../calico/spec";
import { mapRecord } from "../../../core/records";
import type { Views } from "../../components";

export { checkCalico as check } from "../../../calico/rules";
export { calicoShape as shape } from "../../../calico/args/shape";

export const viewsOf = (spec: CalicoSpec): Views => ({
  tables: () => ({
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
          to: peer.peerIP ?? peer.peerSelector,
          asNumber: peer.asNumber,
        },
      ]),
    ),
    nodes: mapRecord(spec.nodes, ({ address, asNumber = spec.bgp.asNumber, routeReflectorClusterId }) => ({
      address,
      asNumber,
      routeReflectorClusterId,
    })),
  }),
});
