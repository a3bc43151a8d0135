import { cidrOf, contains, joinHostPort } from "../../core/addresses";
import { entryOf, lookUp } from "../../core/records";
import { foreignRoutes } from "./firewall";
import type { KubenetPlan } from ".";
import { externalPresharedKey } from "./preshared-keys";
import type { Roster } from "./roster";
import { meshRanges } from "./slices";

/** An external peer's wg-quick file. Empty while its relay has never been online. */
export function wgQuickConfig(plan: KubenetPlan, roster: Roster, name: string, meshKey: string | undefined): string {
  const { spec } = plan;
  const peer = entryOf(plan.externalPeers, name);
  const relay = lookUp(roster, peer.relay);
  if (!relay?.endpoint) return "";

  const ranges = [...meshRanges(spec), spec.serviceCidr, spec.serviceCidrV6, ...foreignRoutes(spec, name)].filter(
    (range) => range !== undefined,
  );
  const widest = ranges.filter(
    (range) => !ranges.some((other) => other !== range && contains(cidrOf(other), cidrOf(range))),
  );
  const addresses = [`${peer.tunnelAddress}/32`, ...(peer.tunnelAddressV6 ? [`${peer.tunnelAddressV6}/128`] : [])];
  return [
    "[Interface]",
    "PrivateKey = <private key>",
    `Address = ${addresses.join(", ")}`,
    `MTU = ${spec.mtu}`,
    "",
    `# ${peer.relay}`,
    "[Peer]",
    `PublicKey = ${relay.publicKey}`,
    ...(meshKey ? [`PresharedKey = ${externalPresharedKey(meshKey, peer.index)}`] : []),
    `Endpoint = ${joinHostPort(relay.endpoint, entryOf(spec.nodes, peer.relay).endpointPort)}`,
    `AllowedIPs = ${widest.join(", ")}`,
    `PersistentKeepalive = ${spec.keepaliveSeconds}`,
    "",
  ].join("\n");
}
