// How a pair with several relays learns which of them work. host/program/relays.sh is the pair's side.
//
// WireGuard hands a peer's packets to one relay only, so the others cannot be tried with the peer's own address. Instead,
// a relay passes a ping for the network address of its pod subnet on to the node whose index is that ping's payload size.
// Nothing else answers at that address, so a relay that has lost these rules counts as dead.
import { addressAt } from "../../core/addresses";
import { entryOf, sortedEntries } from "../../core/records";
import type { KubenetPlan } from ".";
import { encryptedPart, type KubenetPath } from "./paths";
import type { Slices } from "./slices";

const pingHeaderBytes = 28;

/** The relays of a path in order of preference, also if they only stand by for a zone. */
export function relaysOf(path: KubenetPath): string[] {
  const { relay, standby = [] } = encryptedPart(path) ?? {};
  return relay === undefined ? [] : [relay, ...standby];
}

/** Only a node behind NAT has paths through a relay. */
const relayedEnds = ({ spec, nodes }: KubenetPlan) =>
  sortedEntries(nodes)
    .filter(([name]) => entryOf(spec.nodes, name).behindNat)
    .flatMap(([name, { peers }]) => Object.values(peers).map((path) => ({ name, path, relays: relaysOf(path) })));

/** By relay, the nodes that have it as one of several. */
export function relayClients(plan: KubenetPlan): Map<string, Set<string>> {
  const clients = new Map<string, Set<string>>();
  for (const { name, relays } of relayedEnds(plan).filter((end) => end.relays.length > 1)) {
    for (const relay of relays) clients.set(relay, (clients.get(relay) ?? new Set<string>()).add(name));
  }
  return clients;
}

/** The relays that a pair may leave and come back to, from another relay or from a zone. */
export const partTimeRelays = (plan: KubenetPlan): Set<string> =>
  new Set(relayedEnds(plan).flatMap(({ path, relays }) => (relays.length > 1 || path.fallback ? relays : [])));

/** A relay's rules for those pings, spelled as `iptables -S` prints them. */
export function relayRules(
  { spec, nodes }: KubenetPlan,
  relay: string,
  clients: Iterable<string>,
  v4: Slices,
): { dnat: string[]; nat: string[] } {
  const address = addressAt(v4.subnet(entryOf(spec.nodes, relay)), 0);
  return {
    dnat: [...clients].map((name) => {
      const client = entryOf(spec.nodes, name);
      const hasItsSize = `-m length --length ${pingHeaderBytes + client.index}`;
      return `-d ${address}/32 -p icmp ${hasItsSize} -j DNAT --to-destination ${v4.probeAddress(client)}`;
    }),
    // The answer must come back this way, whichever relay the pair is on.
    nat: [`-p icmp -m conntrack --ctorigdst ${address} -j SNAT --to-source ${entryOf(nodes, relay).tunnelAddress}`],
  };
}
