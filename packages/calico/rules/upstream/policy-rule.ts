// One rule of a policy, in Calico's own terms.
import { z } from "zod";
import { integer, matching } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import { numberOrText } from "./fields";
import {
  hasPorts,
  isPort,
  net,
  notAPort,
  notAProtocol,
  parseNet,
  parsePortRange,
  parseProtocol,
} from "./policy-fields";
import { anySelector } from "./selector";

/** One end of a connection. */
export interface EntityRule {
  readonly nets?: readonly string[];
  readonly notNets?: readonly string[];
  readonly selector?: string;
  readonly notSelector?: string;
  readonly namespaceSelector?: string;
  readonly ports?: readonly (string | number)[];
  readonly notPorts?: readonly (string | number)[];
  readonly serviceAccounts?: { readonly names?: readonly string[]; readonly selector?: string };
  readonly services?: { readonly name?: string; readonly namespace?: string };
}

export interface PolicyRule {
  readonly action?: string;
  readonly ipVersion?: number;
  readonly protocol?: string | number;
  readonly notProtocol?: string | number;
  readonly icmp?: { readonly type?: number; readonly code?: number };
  readonly notICMP?: PolicyRule["icmp"];
  readonly source?: EntityRule;
  readonly destination?: EntityRule;
  readonly http?: {
    readonly methods?: readonly string[];
    readonly paths?: readonly { readonly exact?: string; readonly prefix?: string }[];
  };
  readonly metadata?: { readonly annotations?: Readonly<Record<string, string>> };
}

export const sides = ["source", "destination"] as const;

export const ipVersion = z.number().refine((value) => value === 4 || value === 6, "is no IP version. Use 4 or 6.");
export const icmpType = integer(0, 254);
export const icmpCode = integer(0, 255);

const protocol = numberOrText((text) => parseProtocol(text) !== undefined, notAProtocol).optional();
const icmp = object({ type: icmpType.optional(), code: icmpCode.optional() }).optional();
// No container's port has a name without a letter, so 80-90 would be a range that matches nothing.
const ports = z.array(numberOrText((text) => isPort(text, /^(?=.*[a-z])[\w.-]{1,128}$/i), notAPort)).optional();

const entity = object({
  nets: z.array(net).optional(),
  notNets: z.array(net).optional(),
  selector: anySelector.optional(),
  notSelector: anySelector.optional(),
  namespaceSelector: anySelector.optional(),
  ports,
  notPorts: ports,
  serviceAccounts: object({ names: z.array(z.string()).optional(), selector: anySelector.optional() }).optional(),
  services: object({ name: z.string().optional(), namespace: z.string().optional() }).optional(),
}).optional();

/** What Felix can read, which is more than Calico's API lets in. */
export const policyRuleShape = object({
  action: matching(/^(allow|deny|log|pass)$/i, "is not an action. Use Allow, Deny, Log or Pass.").optional(),
  ipVersion: ipVersion.optional(),
  protocol,
  notProtocol: protocol,
  icmp,
  notICMP: icmp,
  source: entity,
  destination: entity,
  http: object({
    methods: z.array(z.string()).optional(),
    paths: z.array(object({ exact: z.string().optional(), prefix: z.string().optional() })).optional(),
  }).optional(),
});

/**
 * Felix drops the whole policy for this.
 * @param namesNeedProtocol Before 3.32, a port's name does not imply its protocol.
 */
export function checkPorts(rule: PolicyRule, report: Report, namesNeedProtocol = false): void {
  const { protocol } = rule;
  if (!report.isSound("protocol") || (protocol !== undefined && hasPorts(protocol))) return;
  for (const side of sides) {
    for (const field of ["ports", "notPorts"] as const) {
      const needy = rule[side]?.[field]?.some(
        (port, position) =>
          report.isSound(side, field, position) &&
          (protocol !== undefined || namesNeedProtocol || parsePortRange(port)),
      );
      if (!needy) continue;
      const cause = protocol === undefined ? "need a protocol" : `do not exist in the protocol ${protocol}`;
      report.problem([side, field], `${cause}. Set the rule's protocol to TCP, UDP or SCTP.`);
    }
  }
}

const icmpFamilies = new Map<unknown, number>([
  ["ICMP", 4],
  ["ICMPv6", 6],
]);

function checkIcmp(rule: PolicyRule, report: Report): void {
  if (rule.icmp && report.isSound("protocol") && !icmpFamilies.has(rule.protocol)) {
    report.problem(["icmp"], "needs its protocol by name. Set the rule's protocol to ICMP or ICMPv6.");
  }
  for (const field of ["protocol", "notProtocol"] as const) {
    const family = icmpFamilies.get(rule[field]);
    if (family && rule.ipVersion !== undefined && rule.ipVersion !== family) {
      report.problem(["ipVersion"], `is ${rule.ipVersion}, but ${rule[field]} is of IPv${family}. Leave it out.`);
    }
  }
}

function checkNets(rule: PolicyRule, report: Report): void {
  let family = report.isSound("ipVersion") ? rule.ipVersion : undefined;
  for (const side of sides) {
    for (const field of ["nets", "notNets"] as const) {
      const nets = (rule[side]?.[field] ?? []).flatMap((text) => parseNet(text) ?? []);
      family ??= nets[0]?.family;
      if (nets.some((each) => each.family !== family)) {
        report.problem([side, field], "mix IPv4 and IPv6 in one rule. Write a rule for each family.");
      }
      if (field === "notNets" && nets.some(({ prefixLength }) => prefixLength === 0)) {
        report.problem([side, field], "exclude every address, so the rule matches nothing. Remove the rule.");
      }
    }
  }
}

function checkServices(rule: PolicyRule, report: Report): void {
  for (const side of sides) {
    const { services, ports, notPorts, ...others } = rule[side] ?? {};
    if (!services) continue;
    // A Service has ports of its own only as a destination.
    const rivals = { ...others, ...(side === "destination" && { ports, notPorts }) };
    for (const [field, value] of Object.entries<unknown>(rivals)) {
      if (Array.isArray(value) ? value.length > 0 : value) {
        report.problem([side, field], "cannot go with services. Give it a rule of its own.");
      }
    }
  }
}

function checkHttp({ http, action, protocol }: PolicyRule, report: Report): void {
  if (!http) return;
  if (action !== "Allow" && report.isSound("action")) {
    report.problem(["http"], "works only in a rule that allows. List what is allowed instead.");
  }
  if (protocol !== undefined && protocol !== "TCP") {
    report.problem(["protocol"], "cannot go with http. Use TCP, or leave it out.");
  }
}

/** What Calico's API refuses besides. */
export function checkRuleForApi(rule: PolicyRule, report: Report): void {
  for (const check of [checkIcmp, checkNets, checkServices, checkHttp]) check(rule, report);
}
