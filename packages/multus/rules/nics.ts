// What two attachments cannot both do with one NIC.
import { duplicates, pairsOf } from "../../core/records";
import type { Report } from "../../core/report";
import { bondedNics, canMeet, clashSeverity, lowerLink, masterOptions, type Placement } from "../spec/attachment";

interface Use extends Placement {
  readonly nic: string;
  /** `trunk` is the NIC under a VLAN link. */
  readonly as: "macvlan" | "passthru" | "l2" | "l3" | "l3s" | "podVlan" | "trunk" | "moved" | "bridge" | "ovs";
}

function usesOf(placement: Placement): Use[] {
  const { macvlan, ipvlan, hostDevice, bond, bridge, ovs } = placement.attachment;
  if (hostDevice?.device !== undefined) return [{ ...placement, nic: hostDevice.device, as: "moved" }];
  if (bond) return bondedNics(placement.attachment).map((nic) => ({ ...placement, nic, as: "moved" }));
  if (bridge) return [{ ...placement, nic: bridge.bridge, as: "bridge" }];
  if (ovs?.bridge !== undefined) return [{ ...placement, nic: ovs.bridge, as: "ovs" }];
  const link = masterOptions(placement.attachment);
  if (!link || link.linkInContainer) return [];
  const macvlanUse = macvlan?.mode === "passthru" ? "passthru" : "macvlan";
  const as = macvlan ? macvlanUse : ipvlan ? (ipvlan.mode ?? "l2") : "podVlan";
  const use: Use = { ...placement, nic: lowerLink(link) ?? "the default route's NIC", as };
  return link.vlanId === undefined || link.master === undefined
    ? [use]
    : [use, { ...use, nic: link.master, as: "trunk" }];
}

function clash(a: Use["as"], b: Use["as"]): string | undefined {
  const either = (use: Use["as"]) => a === use || b === use;
  if (a === b && a !== "passthru") return undefined;
  if (either("moved")) return "hostDevice or bond takes it away from the node. Use another NIC.";
  if (either("bridge") && either("ovs")) return "a bridge is Linux's or Open vSwitch's, never both. Rename one.";
  if (either("trunk") || either("bridge") || either("ovs")) return undefined;
  if (either("podVlan")) return "the vlan plugin needs that VLAN for itself. Use macvlan with vlanId for both.";
  if (either("passthru")) return "a passthru macvlan needs it for itself. Use another mode or another NIC.";
  if (either("macvlan"))
    return 'a NIC serves macvlan or ipvlan, never both ("device or resource busy"). Use one kind, or another NIC.';
  return "all ipvlans of a NIC have one mode. Give both the same.";
}

export function checkNics(placements: readonly Placement[], report: Report): void {
  const reported = new Set<string>();
  for (const group of duplicates(placements.flatMap(usesOf), (use) => use.nic)) {
    const kinds = [...new Set(group.map((use) => use.as))];
    if (kinds.length === 1 && kinds[0] !== "passthru") continue;
    for (const [a, b] of pairsOf(group)) {
      const severity = clashSeverity(a, b);
      const key = `${severity} ${b.name}`;
      const reason = a.name !== b.name && canMeet(a, b) && !reported.has(key) && clash(a.as, b.as);
      if (!reason) continue;
      reported.add(key);
      const node = a.node ?? b.node;
      report[severity]([b.name], `shares ${b.nic}${node ? ` on ${node}` : ""} with ${a.name}, but ${reason}`);
    }
  }
}
