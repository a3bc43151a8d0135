import type { Tables } from "../../core/insights/tables";
import { mapRecord } from "../../core/records";
import { linkKeys } from "../args/links";
import { sourceKeys } from "../args/ipam";
import { effective, masterOptions, placementsOf } from "../spec/attachment";
import { rangesOf } from "../plan/ranges";
import type { MultusSpec } from "../spec";

export const tables = (spec: MultusSpec): Tables => ({
  attachments: mapRecord(spec.attachments, (given, name) => {
    const attachment = effective(given);
    const ranges = placementsOf(name, given).flatMap((placement) => rangesOf(placement.attachment.ipam));
    return {
      namespace: given.namespace,
      link: linkKeys.find((key) => given[key]),
      master: masterOptions(attachment)?.master ?? attachment.ovs?.bridge ?? attachment.bond?.links.join("+"),
      ipam: sourceKeys.find((key) => attachment.ipam?.[key]),
      subnets: [...new Set(ranges.flatMap(({ subnet }) => subnet ?? []))],
      nodes: Object.keys(given.nodes ?? {}),
    };
  }),
});
