// The rules about which routes BGP carries: filters, advertised services and communities.
import { parseCidr } from "../../core/addresses";
import { sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import type { CalicoFilterRuleArgs } from "../args";
import { filterRule } from "../plan/objects";
import type { CalicoSpec } from "../spec";
import { podPoolFinder } from "./network";
import { filterRuleFault } from "./upstream/bgp";

const operationKeys = ["addCommunities", "prependAsPath", "setPriority"] as const;
const keysSince332 = ["peerType", "community", "asPathPrefix", "priority", ...operationKeys] as const;
const maxOperations = 10;

function checkFilterRule(rule: CalicoFilterRuleArgs, { release }: CalicoSpec, report: Report): void {
  const written = filterRule(rule);
  const fault = filterRuleFault(written);
  if (fault && report.isSound("cidr")) report.problem([], fault);
  const family = parseCidr(rule.cidr)?.family;
  if (family && family !== (rule.ipVersion ?? family) && report.isSound("ipVersion")) {
    report.problem(["ipVersion"], `contradicts cidr, which is IPv${family}. Leave it out.`);
  }
  if ((written.operations?.length ?? 0) > maxOperations) {
    report.problem([], `changes a route in more than ${maxOperations} ways. Add fewer communities.`);
  }
  const isGiven = (key: keyof CalicoFilterRuleArgs): boolean => rule[key] !== undefined;
  for (const key of release === "3.31" ? keysSince332.filter(isGiven) : []) {
    report.problem([key], "needs Calico 3.32. Raise version, or leave this out.");
  }
  for (const key of rule.action === "reject" ? operationKeys.filter(isGiven) : []) {
    report.problem([key], 'would change a route that is rejected. Set action to "accept", or leave this out.');
  }
}

function checkServices(spec: CalicoSpec, report: Report): void {
  const { advertise } = spec.bgp;
  const lacksRange = (["serviceCidr", "serviceCidrV6"] as const).every((key) => !spec[key] && report.root.isSound(key));
  if (advertise.clusterIps && lacksRange) {
    report.problem(["clusterIps"], "needs the range to advertise. Set serviceCidr or serviceCidrV6.");
  }
  const poolAt = podPoolFinder(spec);
  for (const key of ["externalIps", "loadBalancerIps"] as const) {
    for (const [position, text] of (advertise[key] ?? []).entries()) {
      const range = parseCidr(text);
      const name = range && poolAt(range)?.name;
      if (name === undefined) continue;
      const risk = "so a pod and a service can get the same address";
      report.warn([key, position], `${text} overlaps the pool ${name}, ${risk}. Keep pods and services apart.`);
    }
  }
}

export function checkRoutes(spec: CalicoSpec, report: Report): void {
  for (const [name, filter] of sortedEntries(spec.bgp.filters)) {
    for (const direction of ["import", "export"] as const) {
      for (const [position, rule] of filter[direction].entries()) {
        checkFilterRule(rule, spec, report.at("bgp", "filters", name, direction, position));
      }
    }
  }
  checkServices(spec, report.at("bgp", "advertise"));
  if (spec.install && spec.backend !== "bird" && spec.bgp.prefixAdvertisements?.length) {
    report.warn(["bgp", "prefixAdvertisements"], "tag no route, as nothing here runs BGP. Add a peer to send them to.");
  }
}
