// NetworkPolicy and GlobalNetworkPolicy, in Calico's own terms.
//
// They have two judges. Felix drops a policy that it cannot read, and says so only in its log. Calico's API and
// calicoctl refuse more, but do not see what is written to crd.projectcalico.org.
import { z } from "zod";
import { flag, matching } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import { checkPorts, checkRuleForApi, type PolicyRule, policyRuleShape } from "./policy-rule";
import { anySelector } from "./selector";

export interface PolicySpec {
  readonly tier?: string;
  readonly order?: number;
  readonly selector?: string;
  readonly serviceAccountSelector?: string;
  readonly types?: readonly string[];
  readonly ingress?: readonly PolicyRule[];
  readonly egress?: readonly PolicyRule[];
  readonly performanceHints?: readonly string[];
  /** These four are of a GlobalNetworkPolicy alone. */
  readonly namespaceSelector?: string;
  readonly preDNAT?: boolean;
  readonly doNotTrack?: boolean;
  readonly applyOnForward?: boolean;
}

export const directions = ["ingress", "egress"] as const;
export type Direction = (typeof directions)[number];

export const policyShape = object({
  tier: z.string().optional(),
  order: z.number().optional(),
  selector: anySelector.optional(),
  serviceAccountSelector: anySelector.optional(),
  types: z.array(matching(/^(in|e)gress$/i, "is not a type. Use Ingress or Egress.")).optional(),
  ingress: z.array(policyRuleShape).optional(),
  egress: z.array(policyRuleShape).optional(),
  performanceHints: z
    .array(z.enum(["AssumeNeededOnEveryNode"]))
    .refine((hints) => new Set(hints).size === hints.length, "names a hint twice. Name each once.")
    .optional(),
});

export const globalPolicyShape = object({
  ...policyShape.fields,
  namespaceSelector: anySelector.optional(),
  preDNAT: flag.optional(),
  doNotTrack: flag.optional(),
  applyOnForward: flag.optional(),
});

/** Each rule, with a view of the report from there. */
export const rulesOf = (policy: PolicySpec, report: Report) =>
  directions.flatMap((direction) =>
    (policy[direction] ?? []).map((rule, position) => ({ rule, direction, here: report.at(direction, position) })),
  );

/** What Felix drops. */
export function checkPolicy(policy: PolicySpec, report: Report, namesNeedProtocol = false): void {
  for (const { rule, here } of rulesOf(policy, report)) checkPorts(rule, here, namesNeedProtocol);
}

function checkHostOptions({ preDNAT, doNotTrack, applyOnForward, egress, types }: PolicySpec, report: Report): void {
  const preDnat = report.nameOf("preDNAT");
  if (preDNAT && doNotTrack) report.problem(["doNotTrack"], `cannot go with ${preDnat}. Keep one.`);
  if (preDNAT && (egress?.length || types?.includes("Egress"))) {
    report.problem(["preDNAT"], "is for ingress alone. Move the egress rules and type to another policy.");
  }
  if ((preDNAT === true || doNotTrack === true) && !applyOnForward) {
    const state = applyOnForward === undefined ? "is missing" : "is false";
    report.problem(["applyOnForward"], `${state}, but ${preDNAT ? preDnat : "doNotTrack"} needs it. Set it to true.`);
  }
}

/** What Calico's API refuses besides. */
export function checkPolicyForApi(policy: PolicySpec, report: Report, isGlobal: boolean): void {
  if (isGlobal) checkHostOptions(policy, report);
  for (const { rule, direction, here } of rulesOf(policy, report)) {
    checkRuleForApi(rule, here);
    const [near, far] =
      direction === "ingress" ? (["destination", "source"] as const) : (["source", "destination"] as const);
    if (rule[near]?.services) {
      here.problem([near, "services"], `cannot be the ${near} of an ${direction} rule. Select its pods instead.`);
    }
    if (isGlobal && rule[far]?.services && !rule[far].services.namespace) {
      here.problem([far, "services", "namespace"], "is needed in a global policy. Set it.");
    }
    if (direction === "egress" && rule.http) here.problem(["http"], "works only for ingress. Leave it out.");
  }
}
