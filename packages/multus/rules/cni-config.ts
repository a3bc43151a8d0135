import { isRecord } from "../../core/records";
import { quoted, Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import { MultusCniVersion } from "../args";
import { movesRoutes, sharesLink } from "../spec/attachment";
import { referencePlugins } from "../plan/distributions";
import { parseConfig, pluginsIn, readConfig } from "../spec/raw";
import { checkRanges, checkRoutes, checkSource } from "./ipam";
import { checkLinks } from "./links";
import { checkRouters } from "./routers";

export const sharedHostLocal =
  "keeps its record on each node, so pods on two nodes of this link would get the same address. " +
  "Use ipam.whereabouts, or list the attachment's nodes and give each a hostLocal range of its own.";

const cniVersions: unknown[] = ["0.3.0", ...Object.values(MultusCniVersion)];

function checkType(type: unknown, what: string, report: Report): void {
  if (typeof type !== "string" || !/^\w[\w.-]*$/.test(type)) {
    report.problem([], `has ${what} with no valid type. Give the name of the plugin's binary.`);
    return;
  }
  const known = [...referencePlugins, "whereabouts", "sriov", "flannel"];
  const advice = suggest(type, known);
  if (!known.includes(type) && type.length > 4 && advice.startsWith("Did"))
    report.warn([], `has the unknown type ${quoted(type)}. ${advice}`);
}

/** The plugins, unless the text is no CNI configuration at all. */
function checkStructure(text: string, report: Report): Record<string, unknown>[] | undefined {
  let config: unknown;
  try {
    config = parseConfig(text);
  } catch (error) {
    // The parser's message may quote the text, and a plugin's options may hold a credential.
    const [where] = / at position \d+/.exec(String(error)) ?? [""];
    report.problem([], `is not valid JSON${where}. Correct it, or build it with JSON.stringify.`);
    return undefined;
  }
  if (!isRecord(config) || pluginsIn(config).length === 0) {
    report.problem([], 'names no plugin. Give an object with a "type", or with a list of "plugins".');
    return undefined;
  }
  if (!cniVersions.includes(config.cniVersion))
    report.problem([], 'needs a "cniVersion" from 0.3.0 to 1.1.0. Give "0.4.0" if in doubt.');
  const plugins = pluginsIn(config);
  for (const { type, ipam } of plugins) {
    checkType(type, "a plugin", report);
    if (isRecord(ipam) && Object.keys(ipam).length > 0) checkType(ipam.type, "an ipam", report);
  }
  return plugins;
}

export interface CniConfigContext {
  /** The object's annotation `k8s.v1.cni.cncf.io/resourceName`. */
  readonly resourceName?: string;
  /** Whether its pods all run on one node, which makes host-local safe. */
  readonly onOneNode?: boolean;
}

/** Checks the `spec.config` of a NetworkAttachmentDefinition by the rules of a typed attachment. */
export function checkCniConfig(text: string, report: Report, { resourceName, onOneNode }: CniConfigContext = {}): void {
  const plugins = checkStructure(text, report);
  if (!plugins) return;
  const { attachment, report: inner } = readConfig(text, resourceName);
  const hasIpam = plugins.some(({ ipam }) => isRecord(ipam) && ipam.type !== undefined);
  checkLinks(attachment, hasIpam, inner);
  const { ipam } = attachment;
  if (ipam) {
    checkRanges(ipam, inner.at("ipam"));
    checkSource(ipam, movesRoutes(attachment), inner.at("ipam"));
    checkRoutes(ipam, [ipam], movesRoutes(attachment), inner.at("ipam"));
    checkRouters(attachment, [ipam], inner);
    if (ipam.hostLocal && sharesLink(attachment) && !onOneNode) inner.problem(["ipam", "hostLocal"], sharedHostLocal);
  }
  for (const { path, message } of inner.problems) {
    // A newer plugin may know the key, and `raw` is the way to reach it.
    if (message.startsWith("is not a known key"))
      report.warn([], `${path} ${message} A plugin ignores what it does not know.`);
    else report.problem([], `${path} ${message}`);
  }
  for (const { path, message } of inner.warnings) report.warn([], `${path} ${message}`);
}

/** For a hand-written NetworkAttachmentDefinition. */
export function checkAttachmentConfig(text: string, context?: CniConfigContext): Report {
  const report = new Report();
  checkCniConfig(text, report.at("spec", "config"), context);
  return report;
}
