import { compareText, withoutUndefined } from "../../core/records";
import type { MultusAttachmentArgs, MultusOvsArgs } from "../args";
import { bondedNics, lowerLink, masterOptions } from "../spec/attachment";
import { dhcpSocket, referencePlugins } from "./distributions";

/** Something that a node must have for an attachment to work. host/needs.sh tests each kind. */
export interface MultusNeed {
  /** What `subject` is. A trunk is the NIC under a VLAN link; a private bridge must have no NIC in it. */
  readonly kind:
    | "plugin"
    | "option"
    | "master"
    | "trunk"
    | "vlan"
    | "device"
    | "private-bridge"
    | "ovs-bridge"
    | "ovs-database"
    | "dhcp"
    | "file"
    | "module"
    | "ipv6";
  /** A name or a path. `-` is the NIC of the default route; for IPv6, it is the kernel as a whole. */
  readonly subject: string;
  /** The least MTU of a master or a trunk, `master:id` of a VLAN link, or the name of a plugin's option. */
  readonly detail?: string;
}

/** Options that came after release 1.0 of the plugins. An older plugin ignores them without a word. */
const newerOptions = {
  bridge: [
    "disableContainerInterface",
    "enabledad",
    "ipMasqBackend",
    "macspoofchk",
    "portIsolation",
    "preserveDefaultVlan",
    "vlanTrunk",
  ],
  dhcp: ["priority", "provide", "request"],
  ipvlan: ["linkInContainer"],
  macvlan: ["bcqueuelen", "linkInContainer"],
  ptp: ["ipMasqBackend"],
  sbr: ["addSourceHints", "gateways", "table"],
  tuning: ["txQLen"],
  vlan: ["linkInContainer"],
};

function optionNeeds(attachment: MultusAttachmentArgs): MultusNeed[] {
  const plugins = { ...attachment, dhcp: attachment.ipam?.dhcp };
  return Object.entries(newerOptions).flatMap(([subject, options]) =>
    Object.keys(withoutUndefined(plugins[subject as keyof typeof newerOptions] ?? {}))
      .filter((key) => options.includes(key))
      .map((detail) => ({ kind: "option", subject, detail })),
  );
}

function linkNeeds(attachment: MultusAttachmentArgs): MultusNeed[] {
  const link = masterOptions(attachment);
  if (!link || link.linkInContainer) return [];
  const { master = "-", vlanId } = link;
  const mtu = String(Math.max(link.mtu ?? 0, attachment.tuning?.mtu ?? 0));
  if (vlanId === undefined) return [{ kind: "master", subject: master, detail: mtu }];
  const trunk: MultusNeed = { kind: "trunk", subject: master, detail: mtu };
  if (attachment.vlan) return [trunk];
  const subject = lowerLink(link) ?? master;
  return [trunk, { kind: "vlan", subject, detail: `${master}:${vlanId}` }, { kind: "master", subject, detail: mtu }];
}

/** A route's metric passes through the source of addresses, and then through the link's plugin. */
const metricNeeds = ({ ipam }: MultusAttachmentArgs, binaries: readonly string[]): MultusNeed[] =>
  !ipam?.dhcp && ipam?.routes?.some(({ priority }) => priority)
    ? binaries.slice(0, 2).map((subject) => ({ kind: "option", subject, detail: "priority" }))
    : [];

/** Undefined where it is not known, or not a file. */
function ovsSocket({ socketFile, configurationPath }: MultusOvsArgs): string | undefined {
  if (socketFile === undefined) return configurationPath === undefined ? "/var/run/openvswitch/db.sock" : undefined;
  return /^(?:unix:)?(\/.*)/.exec(socketFile)?.[1];
}

/** @param binaries The plugins that its configuration runs. */
export function needsOf(
  attachment: MultusAttachmentArgs,
  binaries: readonly string[],
  hasOwnRange: boolean,
): MultusNeed[] {
  const { hostDevice, bridge, ovs, flannel, ipam } = attachment;
  const device =
    hostDevice?.device ?? hostDevice?.hwaddr?.toLowerCase() ?? hostDevice?.kernelpath ?? hostDevice?.pciBusID;
  const when = (kind: MultusNeed["kind"], subject: string | undefined) =>
    subject === undefined ? [] : [{ kind, subject }];
  return [
    ...[...binaries, ...(flannel ? ["bridge", "host-local"] : [])].flatMap((binary) => when("plugin", binary)),
    ...optionNeeds(attachment),
    ...metricNeeds(attachment, binaries),
    ...linkNeeds(attachment),
    ...[device, ...bondedNics(attachment)].flatMap((nic) => when("device", nic)),
    ...when("ovs-bridge", ovs?.bridge),
    ...when("ovs-database", ovs && ovsSocket(ovs)),
    // With a NIC in it, the bridge is a link that nodes share, and the preview cannot see that.
    ...when("private-bridge", ipam?.hostLocal && !hasOwnRange ? bridge?.bridge : undefined),
    ...when("dhcp", ipam?.dhcp && (ipam.dhcp.daemonSocketPath ?? dhcpSocket)),
    ...when("file", flannel && (flannel.subnetFile ?? "/run/flannel/subnet.env")),
  ];
}

/** Whether a DaemonSet brings it, which may start later than the step or the pod that looks for it. */
export const arrivesLate = ({ kind, subject }: MultusNeed): boolean =>
  kind === "file" || (kind === "plugin" && !referencePlugins.includes(subject));

/** A need, with who has it. */
export interface MultusPlannedNeed extends MultusNeed {
  /** One of the attachments that need it, to name in an error. */
  readonly attachment: string;
  /** Absent if every node needs it. */
  readonly nodes?: string[];
}

const keyOf = ({ kind, subject, detail = "-" }: MultusNeed): string => `${kind} ${subject} ${detail}`;

/** Each need once, sorted, so that another attachment of the same kind changes nothing on any node. */
export function mergeNeeds(needs: readonly MultusPlannedNeed[]): MultusPlannedNeed[] {
  const merged = new Map<string, MultusPlannedNeed>();
  const everywhere = new Set(needs.filter(({ nodes }) => !nodes).map(keyOf));
  for (const need of needs) {
    if (need.nodes && everywhere.has(keyOf(need))) continue;
    // Limited needs stay apart by attachment, so that an error names one that the node has.
    const key = need.nodes ? `${keyOf(need)} ${need.attachment}` : keyOf(need);
    const earlier = merged.get(key);
    if (earlier) earlier.nodes?.push(...(need.nodes ?? []).filter((node) => earlier.nodes?.at(-1) !== node));
    else merged.set(key, { ...need, ...(need.nodes && { nodes: [...need.nodes] }) });
  }
  return [...merged].sort(([a], [b]) => compareText(a, b)).map(([, need]) => need);
}

/** The table that host/needs.sh reads: kind, subject, detail, attachment and nodes. */
export const needsTable = (needs: readonly MultusPlannedNeed[]): string =>
  needs.map((need) => `${keyOf(need)} ${need.attachment} ${need.nodes?.join() ?? ""}`.trimEnd()).join("\n");
