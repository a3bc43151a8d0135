// What the rules and the plan both ask of an attachment. All of it tolerates malformed text.
import { createHash } from "node:crypto";
import { overlay, sortedEntries } from "../../core/records";
import type { MultusAttachmentArgs, MultusAttachmentNodeArgs, MultusMasterArgs } from "../args";
import { networkNameOf } from "./names";
import { asAttachment, hasCapability } from "./raw";

/** A `raw` attachment as the typed one that it amounts to, and any other as it is. */
export const effective = (given: MultusAttachmentArgs): MultusAttachmentArgs =>
  given.raw ? { ...asAttachment(given.raw.config, given.raw.resourceName), nodes: given.nodes } : given;

/** The attachment as one node has it. */
export function onNode(attachment: MultusAttachmentArgs, node: MultusAttachmentNodeArgs): MultusAttachmentArgs {
  const { macvlan, ipvlan, vlan, hostDevice, ipam } = attachment;
  const { master, hostLocal } = node;
  return {
    ...attachment,
    ...(master !== undefined && {
      macvlan: macvlan && { ...macvlan, master },
      ipvlan: ipvlan && { ...ipvlan, master },
      vlan: vlan && { ...vlan, master },
      hostDevice: hostDevice && { ...hostDevice, device: master },
    }),
    ...(hostLocal && ipam?.hostLocal && { ipam: { ...ipam, hostLocal: overlay(ipam.hostLocal, hostLocal) } }),
  };
}

/** An attachment on one node, or on every node. */
export interface Placement {
  readonly name: string;
  /** The `name` of its CNI configuration. */
  readonly network: string;
  readonly isRaw: boolean;
  readonly isAdopted: boolean;
  /** Undefined for every node. */
  readonly node?: string;
  readonly attachment: MultusAttachmentArgs;
}

export function placementsOf(name: string, given: MultusAttachmentArgs): Placement[] {
  const attachment = effective(given);
  const nodes = sortedEntries(attachment.nodes);
  const common = {
    name,
    network: networkNameOf(name, given),
    isRaw: given.raw !== undefined,
    isAdopted: given.adopt === true,
  };
  if (nodes.length === 0) return [{ ...common, attachment }];
  return nodes.map(([node, own]) => ({ ...common, node, attachment: onNode(attachment, own) }));
}

export const canMeet = (a: Placement, b: Placement): boolean =>
  a.node === undefined || b.node === undefined || a.node === b.node;

/** Two adopted attachments clash in the cluster already, so a refusal would prevent nothing but their take-over. */
export const clashSeverity = (a: Placement, b: Placement): "warn" | "problem" =>
  a.isAdopted && b.isAdopted ? "warn" : "problem";

/** Whether each node has a configuration of its own, as a file. */
export const differsByNode = (attachment: MultusAttachmentArgs): boolean =>
  Object.values(attachment.nodes ?? {}).some((node) => node.master !== undefined || node.hostLocal !== undefined);

export const masterOptions = ({ macvlan, ipvlan, vlan }: MultusAttachmentArgs): MultusMasterArgs | undefined =>
  macvlan ?? ipvlan ?? vlan;

/** `eno2.30`, or a stable shorter name where that would pass the kernel's limit of 15 characters. */
export function vlanLinkName(master: string, vlanId: number): string {
  const usual = `${master}.${vlanId}`;
  return usual.length <= 15 ? usual : `vl${createHash("sha256").update(master).digest("hex").slice(0, 8)}.${vlanId}`;
}

/** The node's link that carries the pods: the master, or its VLAN link. Undefined for the default route's NIC. */
export const lowerLink = ({ master, vlanId }: MultusMasterArgs): string | undefined =>
  master !== undefined && vlanId !== undefined ? vlanLinkName(master, vlanId) : master;

/** Whether pods of several nodes meet on one link. */
export const sharesLink = (attachment: MultusAttachmentArgs): boolean =>
  Boolean(masterOptions(attachment) ?? attachment.sriov ?? attachment.hostDevice ?? attachment.bond);

/** Whether sbr takes the interface's routes out of the main table. Given a table, it only adds a rule. */
export const movesRoutes = ({ sbr }: MultusAttachmentArgs): boolean => sbr !== undefined && sbr.table === undefined;

export function resourceNameOf(attachment: MultusAttachmentArgs): string | undefined {
  const { bridge, hostDevice, sriov, ovs, macvtap, raw } = attachment;
  return (masterOptions(attachment) ?? bridge ?? hostDevice ?? sriov ?? ovs ?? macvtap ?? raw)?.resourceName;
}

/** The node's NICs that a bond moves into the pod. */
export const bondedNics = ({ bond }: MultusAttachmentArgs): string[] =>
  bond && !bond.linksInContainer ? bond.links.filter(Boolean) : [];

/** The pod's own interfaces that the link is built on. */
export function innerLinks(attachment: MultusAttachmentArgs): string[] {
  const { master, linkInContainer } = masterOptions(attachment) ?? {};
  if (attachment.bond?.linksInContainer) return attachment.bond.links.filter(Boolean);
  return linkInContainer && master !== undefined ? [master] : [];
}

/** What a pod's annotation may ask for: `ips` and `mac`. */
export function capabilitiesOf(attachment: MultusAttachmentArgs): { ips: boolean; mac: boolean } {
  const { raw, ipam, macvlan, bridge, sriov, ovs, macvtap, tuning, ipvlan } = attachment;
  if (raw) {
    // Multus also passes both in CNI_ARGS, where the reference plugins take them with no capability.
    const { ips, mac } = capabilitiesOf(effective(attachment));
    return { ips: ips || hasCapability(raw.config, "ips"), mac: mac || hasCapability(raw.config, "mac") };
  }
  return {
    ips: Boolean(ipam?.static ?? ipam?.hostLocal),
    mac: !ipvlan && Boolean(macvlan ?? bridge ?? sriov ?? ovs ?? macvtap ?? tuning),
  };
}
