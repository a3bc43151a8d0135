import { formatFinding } from "../../../packages/core/report";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../../../packages/multus/args";
import { checkMultus } from "../../../packages/multus/rules";

export const hosts = { w1: { host: "192.0.2.1" }, w2: { host: "192.0.2.2" }, w3: { host: "192.0.2.3" } };

export const withAttachments = (attachments: Record<string, MultusAttachmentArgs>): MultusAttachmentsArgs => ({
  version: "4.3.0",
  nodes: hosts,
  attachments,
});

/** Takes anything, as a program in JavaScript or a config file can give it. */
export function findings(args: object): { problems: string[]; warnings: string[] } {
  const { report } = checkMultus(args);
  return { problems: report.problems.map(formatFinding), warnings: report.warnings.map(formatFinding) };
}

export const findingsOf = (attachments: object) => findings({ ...withAttachments({}), attachments });

export const macvlan = { master: "eno2" };
export const cluster = (range = "10.56.0.0/24", rest: object = {}) => ({ whereabouts: { range, ...rest } });
export const local = (subnet = "10.56.0.0/24", rest: object = {}) => ({ hostLocal: { subnet, ...rest } });
export const slice = (first: number, last: number) => ({
  hostLocal: { rangeStart: `10.56.0.${first}`, rangeEnd: `10.56.0.${last}` },
});
export const raw = (config: object) => ({ config: JSON.stringify({ cniVersion: "0.4.0", ...config }) });
