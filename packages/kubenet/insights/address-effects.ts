// Several settings decide an address together, so a change to one of them is judged by the addresses that move.
import { formatCidr } from "../../core/addresses";
import { type Effect, type EffectTable, harmless, podsRestart } from "../../core/insights/effects";
import { entryOf, lookUp } from "../../core/records";
import { type Slices, slicesOf } from "../plan/slices";
import type { KubenetNodeSpec, KubenetSpec } from "../spec";

type AddressOf = (slices: Slices, node: KubenetNodeSpec) => string;

const subnet: AddressOf = (slices, node) => formatCidr(slices.subnet(node));
const tunnelAddress: AddressOf = (slices, { index }) => slices.tunnelAddress(index);

export function addressSettings(before: KubenetSpec, after: KubenetSpec): EffectTable {
  const [oldFamilies, newFamilies] = [slicesOf(before), slicesOf(after)];
  const staying = Object.keys(after.nodes).filter((name) => lookUp(before.nodes, name));
  const moves = (addressOf: AddressOf, names: readonly string[]): boolean =>
    oldFamilies.some((old, position) => {
      const now = newFamilies[position];
      const differs = (name: string) =>
        now && addressOf(old, entryOf(before.nodes, name)) !== addressOf(now, entryOf(after.nodes, name));
      return names.some(differs);
    });

  const ofTunnels = moves(tunnelAddress, staying)
    ? "The tunnel addresses change, so kubelets and external peers that use them need the new ones."
    : harmless;
  function ofNode(name: string): Effect {
    if (moves(subnet, [name])) return "Its pods must be restarted.";
    return moves(tunnelAddress, [name])
      ? "Its tunnel address changes, so a kubelet that uses it needs the new one."
      : harmless;
  }
  return [
    ["nodePrefixLength", moves(subnet, staying) ? podsRestart : harmless],
    ["tunnelCidr|tunnelCidrV6", ofTunnels],
    ["nodes * index|podCidr|podCidrV6", ({ path: [, name = ""] }) => ofNode(name)],
  ];
}
