import { z } from "zod";
import { addressBits, type Family, parseCidr } from "../../../core/addresses";
import { cidr, integer, ipAddress, nonEmptyText, port, textRule } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import { suggest } from "../../../core/suggest";
import {
  clusterRoutesMode,
  duration,
  interfacePattern,
  logLevel,
  orZero,
  routePriority,
  storedAsNumber,
} from "./fields";
import { type PasswordRef, passwordRefShape } from "./peer";

/** What Calico uses where no AS number is set. */
export const defaultAsNumber = 64512;

type Networks = readonly { readonly cidr: string }[];

export interface BgpConfigurationSpec {
  readonly logSeverityScreen?: string;
  readonly asNumber?: number;
  readonly nodeToNodeMeshEnabled?: boolean;
  readonly nodeMeshPassword?: PasswordRef;
  readonly nodeMeshMaxRestartTime?: string;
  readonly listenPort?: number;
  readonly bindMode?: "None" | "NodeIP";
  readonly serviceClusterIPs?: Networks;
  readonly serviceExternalIPs?: Networks;
  readonly serviceLoadBalancerIPs?: Networks;
  readonly serviceLoadBalancerAggregation?: "Enabled" | "Disabled";
  readonly communities?: readonly { readonly name: string; readonly value: string }[];
  readonly prefixAdvertisements?: readonly { readonly cidr: string; readonly communities: readonly string[] }[];
  readonly ignoredInterfaces?: readonly string[];
  readonly localWorkloadPeeringIPV4?: string;
  readonly localWorkloadPeeringIPV6?: string;
}

function isCommunity(text: string): boolean {
  const parts = text.split(":");
  const limit = parts.length === 2 ? 2 ** 16 : 2 ** 32;
  return /^\d+(:\d+){1,2}$/.test(text) && parts.every((part) => Number(part) < limit);
}

const noCommunity = "is not a community. Write aa:nn with 16-bit numbers, or aa:nn:mm with 32-bit ones.";

export const community = textRule((text) => (isCommunity(text) ? undefined : noCommunity));

export const ignoredInterface = interfacePattern.refine(
  (name) => name !== "*",
  "would hide every interface. Name some.",
);

const networks = z.array(object({ cidr: cidr() })).optional();
const toggle = z.enum(["Enabled", "Disabled"]).optional();

export const bgpConfigurationShape = object({
  logSeverityScreen: logLevel.optional(),
  asNumber: storedAsNumber.optional(),
  nodeToNodeMeshEnabled: z.boolean().optional(),
  nodeMeshPassword: passwordRefShape.optional(),
  nodeMeshMaxRestartTime: duration.optional(),
  listenPort: orZero(port),
  bindMode: z.enum(["None", "NodeIP"]).optional(),
  serviceClusterIPs: networks,
  serviceExternalIPs: networks,
  serviceLoadBalancerIPs: networks,
  serviceLoadBalancerAggregation: toggle,
  communities: z.array(object({ name: nonEmptyText, value: community })).optional(),
  prefixAdvertisements: z.array(object({ cidr: cidr(), communities: z.array(z.string()) })).optional(),
  ignoredInterfaces: z.array(ignoredInterface).optional(),
  localWorkloadPeeringIPV4: ipAddress(4).optional(),
  localWorkloadPeeringIPV6: ipAddress(6).optional(),
  ipv4NormalRoutePriority: routePriority.optional(),
  ipv6NormalRoutePriority: routePriority.optional(),
  programClusterRoutes: clusterRoutesMode.optional(),
});

const meshFields = ["nodeMeshPassword", "nodeMeshMaxRestartTime"] as const;
const serviceFields = ["serviceClusterIPs", "serviceExternalIPs", "serviceLoadBalancerIPs"] as const;
const clusterWideFields = ["asNumber", "nodeToNodeMeshEnabled", ...serviceFields, ...meshFields] as const;

/** A suggestion compares a name with every other. */
const maxSuggested = 100;

function checkCommunities({ communities = [], prefixAdvertisements = [] }: BgpConfigurationSpec, report: Report): void {
  if (communities.length > 0 && prefixAdvertisements.length === 0 && report.isSound("prefixAdvertisements")) {
    report.problem(["communities"], "are used by nothing. Add prefixAdvertisements, or leave them out.");
  }
  const names = communities.map(({ name }) => name);
  const known = new Set(names);
  for (const [entry, prefix] of prefixAdvertisements.entries()) {
    for (const [position, used] of prefix.communities.entries()) {
      if (isCommunity(used) || known.has(used) || !report.isSound("communities", used)) continue;
      const cure = names.length > 0 && names.length <= maxSuggested ? suggest(used, names) : "Define it there.";
      const fault = used.includes(":") ? noCommunity : `is not a name in communities. ${cure}`;
      report.problem(["prefixAdvertisements", entry, "communities", position], `${JSON.stringify(used)} ${fault}`);
    }
  }
}

export function checkBgpConfiguration(config: BgpConfigurationSpec, report: Report, name = "default"): void {
  for (const field of name === "default" ? [] : clusterWideFields) {
    if (config[field] !== undefined)
      report.problem([field], "counts only in the BGPConfiguration `default`. Move it there.");
  }
  for (const field of config.nodeToNodeMeshEnabled === false ? meshFields : []) {
    const cure = `Set ${report.nameOf("nodeToNodeMeshEnabled")} to true, or leave this out.`;
    if (config[field] !== undefined) report.problem([field], `is for the node mesh, which is off. ${cure}`);
  }
  checkCommunities(config, report);
}

export interface BgpFilterRule {
  readonly action: "Accept" | "Reject";
  readonly cidr?: string;
  readonly matchOperator?: "In" | "NotIn" | "Equal" | "NotEqual";
  readonly prefixLength?: { readonly min?: number; readonly max?: number };
  readonly interface?: string;
  readonly source?: "RemotePeers";
  readonly peerType?: "eBGP" | "iBGP";
  readonly communities?: { readonly values: readonly string[] };
  readonly asPathPrefix?: readonly number[];
  readonly priority?: number;
  readonly operations?: readonly BgpFilterOperation[];
}

/** It has one of these keys. */
export interface BgpFilterOperation {
  readonly addCommunity?: { readonly value: string };
  readonly prependASPath?: { readonly prefix: readonly number[] };
  readonly setPriority?: { readonly value: number };
}

const filterLists = ["importV4", "exportV4", "importV6", "exportV6"] as const;

export type BgpFilterSpec = Partial<Record<(typeof filterLists)[number], readonly BgpFilterRule[]>>;

// Loose, as 3.32 has more ways to match and to change a route.
const filterRules = (family: Family) =>
  z
    .array(
      z.looseObject({
        action: z.enum(["Accept", "Reject"]),
        cidr: cidr(family).optional(),
        matchOperator: z.enum(["In", "NotIn", "Equal", "NotEqual"]).optional(),
        prefixLength: object({ min: integer(0, 128).optional(), max: integer(0, 128).optional() }).optional(),
        interface: interfacePattern.optional(),
        source: z.enum(["RemotePeers"]).optional(),
      }),
    )
    .optional();

export const bgpFilterShape = object({
  importV4: filterRules(4),
  exportV4: filterRules(4),
  importV6: filterRules(6),
  exportV6: filterRules(6),
});

/** What is wrong with one rule of a filter. */
export function filterRuleFault({ cidr: text, matchOperator, prefixLength }: BgpFilterRule): string | undefined {
  if (text === undefined) {
    return (matchOperator ?? prefixLength) ? "has nothing to compare a route with. Set cidr." : undefined;
  }
  if (matchOperator === undefined) return "does not say how to compare with its cidr. Set matchOperator.";
  const range = parseCidr(text);
  if (!range) return undefined;
  const longest = addressBits(range.family);
  const { min = 0, max = longest } = prefixLength ?? {};
  if (min <= max && max <= longest && max >= range.prefixLength) return undefined;
  return `has prefix lengths that no route in ${text} has. Use ${range.prefixLength} to ${longest}, the shorter first.`;
}

export function checkBgpFilter(filter: BgpFilterSpec, report: Report): void {
  for (const list of filterLists) {
    for (const [position, rule] of (filter[list] ?? []).entries()) {
      const fault = filterRuleFault(rule);
      if (fault) report.problem([list, position], fault);
    }
  }
}
