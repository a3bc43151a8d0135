// The mirrors of an Open vSwitch bridge.
import { duplicates } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusAttachmentArgs } from "../args";
import { noDirection } from "../spec/raw/chained";

export function checkMirrors(attachment: MultusAttachmentArgs, report: Report): void {
  const { ovs, ovsMirrorProducer, ovsMirrorConsumer } = attachment;
  for (const key of ["ovsMirrorProducer", "ovsMirrorConsumer"] as const) {
    if (!attachment[key]) continue;
    if (report.lacks(attachment, "ovs")) report.problem([key], "works only with the link ovs. Use that, or remove it.");
    // Unlike the link, these plugins cannot find the bridge through a virtual function.
    else if (ovs && report.at("ovs").lacks(ovs, "bridge") && ovs.configurationPath === undefined)
      report.problem([key], "needs the bridge's name. Set ovs.bridge.");
  }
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
