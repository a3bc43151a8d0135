// No pod may get a router's address, and a gateway must reach the plugin that is to use it.
import { contains, parseAddress, parseCidr } from "../../core/addresses";
import { quoted, type Report } from "../../core/report";
import type { MultusAttachmentArgs, MultusIpamArgs } from "../args";
import { movesRoutes } from "../spec/attachment";
import { poolOf, rangesOf } from "../plan/ranges";

/** @param variants The attachment's IPAM as each node has it. */
export function checkRouterIsKept(text: string | undefined, variants: readonly MultusIpamArgs[], report: Report): void {
  const router = parseAddress(text);
  if (text === undefined || !router) return;
  const pool = variants.flatMap((ipam) => rangesOf(ipam).flatMap((range) => poolOf(range, Boolean(ipam.hostLocal))));
  if (!pool.some((run) => contains(run, router))) return;
  report.problem(
    [],
    `${quoted(text)} is a router, but a pod could be given that address. ` +
      "Make it the range's gateway, or leave it out of the range.",
  );
}

/** sbr takes its default route from the gateway, and with several ranges whereabouts reports none. */
function checkSbrHasGateway(attachment: MultusAttachmentArgs, report: Report): void {
  const { ipam, sbr } = attachment;
  const ranges = rangesOf(ipam);
  if (!movesRoutes(attachment) || sbr?.gateways?.length || !ipam?.whereabouts || ranges.length < 2) return;
  const routed = (ipam.routes ?? []).map(({ dst }) => parseCidr(dst)?.family);
  const gateways = ranges.flatMap(({ gateway }) => parseAddress(gateway) ?? []);
  if (gateways.every(({ family }) => routed.includes(family))) return;
  report.warn(
    [],
    "gets no gateway from a whereabouts with several ranges, so replies beyond the subnet would leave by eth0. " +
      "Add ipam.routes to 0.0.0.0/1 and 128.0.0.0/1 (::/1 and 8000::/1), or set sbr.gateways.",
  );
}

export function checkRouters(
  attachment: MultusAttachmentArgs,
  variants: readonly MultusIpamArgs[],
  report: Report,
): void {
  for (const [position, { gw }] of (attachment.ipam?.routes ?? []).entries())
    checkRouterIsKept(gw, variants, report.at("ipam", "routes", position, "gw"));
  for (const [position, gateway] of (attachment.sbr?.gateways ?? []).entries())
    checkRouterIsKept(gateway, variants, report.at("sbr", "gateways", position));
  checkSbrHasGateway(attachment, report.at("sbr"));
}
