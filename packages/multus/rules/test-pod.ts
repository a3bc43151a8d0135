import { lookUp } from "../../core/records";
import { listWords, quoted, type Report } from "../../core/report";
import type { MultusAttachmentsArgs } from "../args";
import type { MultusSpec } from "../spec";
import { checkDefaultRouteWorks, checkPodNetworks, nodesWithAll } from "./pod-networks";

export function checkTestPod(args: MultusAttachmentsArgs, spec: MultusSpec, report: Report): void {
  const { testPod, attachments } = spec;
  if (!testPod) return;
  checkPodNetworks(testPod.networks, attachments, report.at("networks"));
  checkDefaultRouteWorks(testPod.networks, args.version, report.at("networks"));
  const names = testPod.networks.filter(Boolean).map(({ name }) => name);
  const nodes = nodesWithAll(names, attachments);
  if (testPod.node !== undefined && nodes?.length && !nodes.includes(testPod.node)) {
    report.problem(["node"], `${quoted(testPod.node)} lacks one of the pod's networks. Use ${listWords(nodes, "or")}.`);
  }
  const allowed = [testPod.namespace, ...spec.globalNamespaces];
  for (const name of spec.namespaceIsolation ? names : []) {
    const namespace = lookUp(attachments, name)?.namespace;
    if (namespace === undefined || allowed.includes(namespace)) continue;
    report.problem(
      ["namespace"],
      `is isolated from ${name}, which is in ${namespace}. Use that namespace, or add it to globalNamespaces.`,
    );
  }
}
