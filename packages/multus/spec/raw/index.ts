// Reads a hand-written CNI configuration as Multus and the plugins read it.
import { z } from "zod";
import { flag, matching } from "../../../core/fields";
import { isRecord, lookUp } from "../../../core/records";
import { Report } from "../../../core/report";
import type { MultusAttachmentArgs } from "../../args";
import { attachmentShape } from "../../args/attachment";
import { listOf } from "../json";
import { chainedReaders } from "./chained";
import { binaryName, dns, text, texts } from "./fields";
import { type RawIpam, readIpam } from "./ipam";
import { linkReaders } from "./links";
import type { PluginReader } from "./reader";
import { Section } from "./section";

type Json = Record<string, unknown>;

export const rawLimits = { bytes: 64 * 1024, depth: 32 };

/** A file saved on Windows may start with a byte order mark. */
export const parseConfig = (config: string): unknown => JSON.parse(config.replace(/^\uFEFF/, ""));

/** Multus takes a configuration with a type for one plugin, even if it also has `plugins`, and any other for a list. */
export const isOnePlugin = (config: Json): boolean => new Section(config, new Report()).has("type");

export const pluginsIn = (config: Json): Json[] =>
  isOnePlugin(config) ? [config] : listOf(config.plugins).filter(isRecord);

export interface RawPlugin {
  readonly type: string;
  readonly section: Section;
  readonly capabilities: Readonly<Record<string, boolean | null>>;
  readonly ipam?: RawIpam;
  /** Its options as typed args, where those can say them. */
  readonly typed: MultusAttachmentArgs;
}

export interface RawConfig {
  readonly top: Section;
  readonly cniVersion?: string;
  /** More versions, which only a list can offer. */
  readonly cniVersions?: readonly string[];
  readonly plugins: readonly RawPlugin[];
}

const readers: Record<string, PluginReader> = { ...linkReaders, ...chainedReaders };

/** The keys of a configuration as a whole. */
const identity = {
  cniVersion: text,
  name: matching(/^[a-z0-9][\w.-]*$/i, "is not a network's name. Use letters, digits, dots, hyphens and underscores."),
};

/** An MTU of 0 means the default. A link that the typed args cannot say is left to its plugin. */
function asTyped(draft: ReturnType<PluginReader>): MultusAttachmentArgs {
  const entries = Object.entries(draft).map(([key, options]) => [
    key,
    "mtu" in options && options.mtu === 0 ? { ...options, mtu: undefined } : options,
  ]);
  const typed = Object.fromEntries(entries) as MultusAttachmentArgs;
  return attachmentShape.safeParse(typed).success ? typed : {};
}

function readPlugin(section: Section, position: number, resourceName: string | undefined): RawPlugin | undefined {
  const common = section.read({ type: binaryName, capabilities: z.record(text, flag.nullable()), dns });
  const { type, capabilities = {} } = common;
  section.allow(...Object.keys(identity), "args", "runtimeConfig");
  if (!section.has("type")) section.problem("type", "is required. Give the name of the plugin's binary.");
  if (type === undefined) return undefined;

  const given = section.section("ipam");
  // flannel fills its ipam in from the node's subnet file.
  const ipam = given && type !== "flannel" ? readIpam(given, { type, section }) : undefined;
  const reader = lookUp(readers, type);
  const setting = { isFirst: position === 0, hasIpam: given?.has("type") ?? false, capabilities, resourceName };
  const typed = asTyped(reader?.(section, setting) ?? {});
  if (reader) section.warnOfIgnored(type);
  return { type, section, capabilities, ipam, typed };
}

const isDeeperThan = (depth: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner)));

/** A common slip, for which the parser gives no position if it ends a list. */
const trailingCommaIn = (config: string): number | undefined =>
  [...config.matchAll(/"(?:[^"\\]|\\.)*"?|,(?=\s*\])/g)].find(([token]) => token === ",")?.index;

export function parseWithinLimits(config: string, report = new Report()): unknown {
  const cure = "Check that it is a CNI configuration.";
  if (Buffer.byteLength(config) > rawLimits.bytes) {
    report.problem([], `is longer than the limit of ${rawLimits.bytes / 1024} KiB. ${cure}`);
    return undefined;
  }
  try {
    const parsed = parseConfig(config);
    if (!isDeeperThan(rawLimits.depth, parsed)) return parsed;
    report.problem([], `is nested deeper than the limit of ${rawLimits.depth} levels. ${cure}`);
  } catch (error) {
    // The parser's message may quote the text, and a plugin's options may hold a credential.
    const position = /(?<= at position )\d+/.exec(String(error))?.[0] ?? trailingCommaIn(config);
    const where = position === undefined ? "" : ` at position ${position}`;
    report.problem([], `is not valid JSON${where}. Correct it, or build it with JSON.stringify.`);
  }
  return undefined;
}

/** Reports what a plugin refuses or ignores. Undefined if the text is no CNI configuration at all. */
export function readConfig(config: string, resourceName?: string, report = new Report()): RawConfig | undefined {
  const json = parseWithinLimits(config, report);
  if (json === undefined) return undefined;
  const given = isRecord(json) ? json : {};
  const [top, isList] = [new Section(given, report), !isOnePlugin(given)];
  const { cniVersion } = top.read(identity);
  const sections = isList ? top.sections("plugins") : [top];
  if (sections.length === 0) {
    report.problem([], 'names no plugin. Give an object with a "type", or with a list of "plugins".');
    return undefined;
  }
  const cniVersions = isList ? top.get("cniVersions", texts) : undefined;
  if (isList) {
    top.allow("disableCheck", "disableGC", "loadOnlyInlinedPlugins");
    top.warnOfIgnored("a list of plugins");
  }
  const plugins = sections.flatMap((section, position) => readPlugin(section, position, resourceName) ?? []);
  return { top, cniVersion, cniVersions, plugins };
}

const pluginsOf = (config: string, resourceName?: string) => readConfig(config, resourceName)?.plugins ?? [];

/** What the rules that compare attachments, and the checks of the nodes, can know of a configuration. */
export function asAttachment(config: string, resourceName?: string): MultusAttachmentArgs {
  return pluginsOf(config, resourceName).reduce<MultusAttachmentArgs>(
    (earlier, { typed, ipam }) => ({ ...typed, ...earlier, ipam: earlier.ipam ?? ipam?.addressing?.typed }),
    {},
  );
}

export const hasCapability = (config: string, name: string): boolean =>
  pluginsOf(config).some(({ capabilities }) => capabilities[name] === true);

/** Every plugin that the configuration runs. */
export const binariesIn = (config: string): string[] =>
  pluginsOf(config).flatMap(({ type, ipam }) => (ipam ? [type, ipam.type] : [type]));
