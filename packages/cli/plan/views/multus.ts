import { mapRecord } from "../../../core/records";
import { effective, masterOptions, placementsOf } from "../../../multus/plan/attachment";
import { linkKeys, sourceKeys } from "../../../multus/args/attachment-shape";
import { rangesOf } from "../../../multus/plan/ranges";
import type { MultusSpec } from "../../../multus/spec";
import type { Views } from "../../components";

export { checkMultus as check } from "../../../multus/rules";
export { multusShape as shape } from "../../../multus/args/shape";

export const viewsOf = (spec: MultusSpec): Views => ({
  tables: () => ({
    attachments: mapRecord(spec.attachments, (given, name) => {
      const attachment = effective(given);
      const ranges = placementsOf(name, given).flatMap((placement) => rangesOf(placement.attachment.ipam));
      return {
        namespace: given.namespace,
        link: linkKeys.find((key) => given[key]),
        master: masterOptions(attachment)?.master,
        ipam: sourceKeys.find((key) => attachment.ipam?.[key]),
        subnets: [...new Set(ranges.flatMap(({ subnet }) => subnet ?? []))],
        nodes: Object.keys(given.nodes ?? {}),
      };
    }),
  }),
});
