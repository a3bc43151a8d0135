// The rules for `policies`, `networkSets`, `tiers` and `reservations`.
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { formatPath, quoted, type Report } from "../../core/report";
import { checkExactlyOne } from "../../core/rules";
import type { CalicoNetworkArgs } from "../args";
import { storedName } from "../plan/policies";
import { policyObject } from "../plan/policy-objects";
import type { CalicoPolicySpec, CalicoSpec } from "../spec";
import { warnOfCutOffs } from "./cut-offs";
import { overlapFinder } from "./ranges";
import { namespaceLabel } from "./upstream/nets";
import { checkPolicy, checkPolicyForApi, directions, type PolicySpec, rulesOf } from "./upstream/policy";
import { parseNet } from "./upstream/policy-fields";
import { checkPolicyLimits } from "./upstream/policy-limits";
import { sides } from "./upstream/policy-rule";
import { builtInTiers } from "./upstream/tier";

/** The start of the names of the tier and the policies that let `verify` through. */
const reservedPrefix = "podnet-verify";
const reserved = `starts with ${reservedPrefix}, which verify uses. Choose another.`;

function checkName(policy: CalicoPolicySpec, isGiven: boolean, spec: CalicoSpec, report: Report): void {
  const { objectName, tier, namespace } = policy;
  const refuse = (fault: string) =>
    report.problem(isGiven ? ["objectName"] : [], `the name ${quoted(objectName)} ${fault}`);
  const parts = objectName.split(".");
  const isConverted = namespace !== undefined && /^(knp|ossg)\.default\./.test(objectName);

  if (tier.startsWith(reservedPrefix)) report.problem(["tier"], `${quoted(tier)} ${reserved}`);
  else if (objectName.startsWith(reservedPrefix)) refuse(reserved);
  else if (storedName(policy, spec).length > 253) refuse("has over 253 characters with its tier. Shorten it.");
  else if (isConverted) return;
  else if (parts.length > 2) refuse("has more than one dot, which Calico refuses. Use hyphens.");
  else if (spec.release === "3.31" && (parts.length === 2 ? parts[0] : "default") !== tier) {
    refuse(`must start with its tier in Calico 3.31. Use ${tier}.${parts.at(-1) ?? ""}.`);
  }
}

function checkScope(policy: CalicoPolicySpec, report: Report): void {
  if (policy.namespace === undefined) return;
  const field = (["namespaceSelector", "preDnat", "doNotTrack", "applyOnForward"] as const).find((key) => policy[key]);
  if (field) report.problem([field], "is only for a global policy. Leave out either this or namespace.");
}

function warnOfIdleParts(policy: CalicoPolicySpec, spec: CalicoSpec, report: Report): void {
  const { tier, types } = policy;
  if (!Object.hasOwn(builtInTiers(spec.release), tier) && !lookUp(spec.tiers, tier)) {
    const outcome = spec.etcd ? "calicoctl refuses the policy" : "Calico ignores the policy";
    report.warn(["tier"], `${quoted(tier)} is not in tiers. Unless the cluster has it, ${outcome}. Add it to tiers.`);
  }
  for (const direction of directions.filter((each) => policy[each].length > 0 && !types.includes(each))) {
    report.warn([direction], `is ignored, as types lacks ${direction}. Add it there, or leave types out.`);
  }
}

/** What is legal, and makes a rule match more than it seems to. */
function warnOfWideRules(policy: PolicySpec, { etcd }: CalicoSpec, report: Report): void {
  for (const { rule, here } of rulesOf(policy, report)) {
    for (const side of sides) {
      const { nets, ports, serviceAccounts, services } = rule[side] ?? {};
      const lists = [
        [["nets"], nets],
        [["ports"], ports],
        [["serviceAccounts", "names"], serviceAccounts?.names],
      ] as const;
      for (const [path] of lists.filter(([, list]) => list?.length === 0)) {
        here.warn([side, ...path], "is empty, which matches everything. Leave it out, or else the rule.");
      }
      if (services && etcd) here.warn([side, "services"], "is not supported with etcd. Select the Service's pods.");
    }
  }
}

function checkOnePolicy(policy: CalicoPolicySpec, spec: CalicoSpec, place: Report): void {
  const report = place.withNames({ preDNAT: "preDnat" }).withoutEchoes();
  const object = policyObject(policy);
  checkScope(policy, report);
  checkPolicy(object, report, spec.release === "3.31");
  checkPolicyForApi(object, report, report.lacks(policy, "namespace"));
  checkPolicyLimits(object, spec.release, report);
  for (const { rule, here } of rulesOf(object, report)) {
    rule.http?.paths?.forEach((path, at) => checkExactlyOne(path, ["exact", "prefix"], here.at("http", "paths", at)));
  }
  if (report.isSound("tier") && report.isSound("types")) warnOfIdleParts(policy, spec, report);
  warnOfWideRules(object, spec, report);
}

function checkDistinct<Entry extends { readonly namespace?: string }>(
  arg: string,
  entries: Record<string, Entry> | undefined,
  nameOf: (entry: Entry) => string,
  report: Report,
): void {
  const sound = sortedEntries(entries).filter(([key]) => report.isSound(arg, key, "namespace"));
  for (const [[first], ...others] of duplicates(sound, ([, entry]) => `${entry.namespace ?? ""}/${nameOf(entry)}`)) {
    for (const [key, entry] of others) {
      report.problem(
        [arg, key],
        `is named ${nameOf(entry)}, like ${formatPath([arg, first])}. Set another objectName.`,
      );
    }
  }
}

function checkTiers({ tiers = {}, release }: CalicoSpec, report: Report): void {
  for (const name of Object.keys(tiers)) {
    if (name.startsWith(reservedPrefix)) report.problem([name], `this name ${reserved}`);
    if (Object.hasOwn(builtInTiers(release), name)) {
      report.problem([name], "is Calico's own, and cannot change. Leave it out: a policy can name it all the same.");
    }
  }
}

function warnOfIdleReservations({ reservations, pools, install, adopt, ipam }: CalicoSpec, report: Report): void {
  const poolAt = overlapFinder(sortedEntries(pools).map(([name, { cidr }]) => ({ name, cidr })));
  for (const [name, { cidrs }] of sortedEntries(reservations)) {
    if (ipam?.hostLocal) report.warn([name], "is not heeded by ipam.hostLocal. Leave out one of them.");
    // Otherwise the cluster may have pools that the args lack.
    if (!install || adopt) continue;
    cidrs.forEach((text, position) => {
      const net = parseNet(text);
      if (!net || poolAt(net)) return;
      report.warn([name, "cidrs", position], `${text} is in none of the pools, so it reserves nothing. Correct it.`);
    });
  }
}

export function checkPolicies(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  for (const [key, policy] of sortedEntries(spec.policies)) {
    const here = report.at("policies", key);
    const isNamed = args.policies?.[key]?.objectName !== undefined;
    if (here.isSound("tier") && here.isSound("objectName")) checkName(policy, isNamed, spec, here);
    checkOnePolicy(policy, spec, here);
  }
  checkDistinct("policies", spec.policies, (policy) => storedName(policy, { ...spec, etcd: undefined }), report);
  checkDistinct("networkSets", spec.networkSets, ({ objectName }) => objectName, report);
  for (const [key] of sortedEntries(spec.networkSets).filter(([, { labels }]) => namespaceLabel in labels)) {
    report.problem(["networkSets", key, "labels", namespaceLabel], "is Calico's own label. Set namespace instead.");
  }
  checkTiers(spec, report.at("tiers"));
  if (!report.ok) return;
  warnOfIdleReservations(spec, report.at("reservations"));
  warnOfCutOffs(spec, report.at("policies"));
}
