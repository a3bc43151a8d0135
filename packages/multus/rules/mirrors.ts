// The mirrors of an Open vSwitch bridge.
import { duplicates, pairsOf } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusAttachmentArgs } from "../args";
import { canMeet, type Placement } from "../spec/attachment";
import { freedUnderMirror, noDirection } from "../spec/raw/chained";

export function checkMirrors(attachment: MultusAttachmentArgs, report: Report): void {
  const { ovs, ovsMirrorProducer, ovsMirrorConsumer } = attachment;
  for (const key of ["ovsMirrorProducer", "ovsMirrorConsumer"] as const) {
    if (!attachment[key]) continue;
    if (report.lacks(attachment, "ovs")) report.problem([key], "works only with the link ovs. Use that, or remove it.");
    // Unlike the link, these plugins cannot find the bridge through a virtual function.
    else if (ovs && report.at("ovs").lacks(ovs, "bridge") && ovs.configurationPath === undefined)
      report.problem([key], "needs the bridge's name. Set ovs.bridge.");
  }
  if (attachment.ipam?.whereabouts && (ovsMirrorProducer ?? ovsMirrorConsumer))
    report.warn(["ipam", "whereabouts"], freedUnderMirror);
  const sources = report.at("ovsMirrorProducer", "mirrors");
  for (const [position, mirror] of (ovsMirrorProducer?.mirrors ?? []).entries()) {
    const isOff = (direction: "ingress" | "egress") => sources.isSound(position, direction) && !mirror[direction];
    if (isOff("ingress") && isOff("egress")) sources.problem([position], noDirection);
  }
  const consumed = ovsMirrorConsumer?.mirrors.filter(Boolean) ?? [];
  for (const [, { name }] of duplicates(consumed, (mirror) => mirror.name)) {
    report.problem(["ovsMirrorConsumer", "mirrors"], `has ${quoted(name)} twice. Keep one.`);
  }
}

/** The plugins find a mirror by its name alone, and Open vSwitch ignores a port of another bridge in it. */
export function checkMirrorNames(placements: readonly Placement[], report: Report): void {
  const uses = placements.flatMap((placement) => {
    const { ovs, ovsMirrorProducer, ovsMirrorConsumer } = placement.attachment;
    const mirrors = [ovsMirrorProducer, ovsMirrorConsumer].flatMap((plugin) => plugin?.mirrors ?? []).filter(Boolean);
    return ovs?.bridge ? mirrors.map(({ name }) => ({ ...placement, bridge: ovs.bridge, mirror: name })) : [];
  });
  for (const group of duplicates(uses, ({ mirror }) => mirror)) {
    if (group.every(({ bridge }) => bridge === group[0].bridge)) continue;
    for (const [a, b] of pairsOf(group)) {
      if (a.bridge === b.bridge || !canMeet(a, b)) continue;
      report.warn(
        [b.name, "ovs", "bridge"],
        `is not the bridge of ${a.name}, which also has the mirror ${quoted(a.mirror)}. On a node, a mirror works on one ` +
          "bridge only. Use the same bridge, or another name.",
      );
      break;
    }
  }
}
