// How a pair with several relays learns which of them work. host/program/relays.sh is the pair's side.
//
// WireGuard hands a peer's packets to one relay only, so the others cannot be tried with the peer's own address. Instead,
// a relay passes a marked ping for its own tunnel address on to the node whose index is that ping's payload size.
import { entryOf, sortedEntries } from "../../core/records";
import type { KubenetPlan } from ".";
import { encryptedPart, type KubenetPath } from "./paths";
import type { Slices } from "./slices";

/** A value of DSCP that is set aside for local use. */
const isMarked = "-p icmp -m dscp --dscp 0x07";
const pingHeaderBytes = 28;

/** The largest payload of a ping. */
export const maxIndexWithRelays = 65535 - pingHeaderBytes;

/** The relays of a path in order of preference, also if they only stand by for a zone. */
export function relaysOf(path: KubenetPath): string[] {
  const { relay, standby = [] } = encryptedPart(path) ?? {};
  return relay === undefined ? [] : [relay, ...standby];
}

/** By relay, the nodes that have it as one of several. */
export function relayClients({ spec, nodes }: KubenetPlan): Map<string, Set<string>> {
  const clients = new Map<string, Set<string>>();
  for (const [name, { peers }] of sortedEntries(nodes)) {
    if (!entryOf(spec.nodes, name).behindNat) continue;
    for (const relays of Object.values(peers).map(relaysOf)) {
      for (const relay of relays.length > 1 ? relays : [])
        clients.set(relay, (clients.get(relay) ?? new Set<string>()).add(name));
    }
  }
  return clients;
}

/** A relay's rules for those pings, spelled as `iptables -S` prints them. */
export function relayRules(
  { spec, nodes }: KubenetPlan,
  relay: string,
  clients: Iterable<string>,
  v4: Slices,
): { dnat: string[]; nat: string[] } {
  const { tunnelAddress } = entryOf(nodes, relay);
  return {
    dnat: [...clients].map((name) => {
      const client = entryOf(spec.nodes, name);
      const hasItsSize = `-m length --length ${pingHeaderBytes + client.index}`;
      return `-d ${tunnelAddress}/32 ${isMarked} ${hasItsSize} -j DNAT --to-destination ${v4.probeAddress(client)}`;
    }),
    // The answer must come back this way, whichever relay the pair is on.
    nat: [`${isMarked} -m conntrack --ctstate DNAT -j SNAT --to-source ${tunnelAddress}`],
  };
}
