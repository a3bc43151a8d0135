import { checkHosts } from "../../core/hosts";
import { isRecord } from "../../core/records";
import { type Checked, Report } from "../../core/report";
import { checkShape, valueAt } from "../../core/shape";
import type { KubenetMeshArgs } from "../args";
import { checkEndpoints, endpointsIn } from "./endpoints";
import { checkIndexes } from "./indexes";
import { checkRanges } from "./ranges";
import { checkSettings } from "./settings";
import { checkTopology } from "./topology";
import { kubenetShape } from "../args/component";
import { type KubenetSpec, toSpec } from "../spec";

/** Every node holds a line for every other, so a mesh grows with the square of this. */
export const maxNodes = 1000;

function checkSize(args: unknown, report: Report): void {
  for (const key of ["nodes", "zones", "externalPeers"]) {
    const entries = valueAt(args, [key]);
    const count = isRecord(entries) ? Object.keys(entries).length : 0;
    if (count > maxNodes)
      report.problem([key], `has ${count} entries, and the limit is ${maxNodes}. Split the cluster.`);
  }
}

/** Finds every problem of the args that can be found without a host. */
export function checkKubenet(given: KubenetMeshArgs): Checked<KubenetSpec> {
  const report = new Report();
  checkSize(given, report);
  const args = report.ok ? checkShape(kubenetShape, given, report) : undefined;
  if (!args) return { report };

  const spec = toSpec(args);
  if (Object.keys(given.nodes).length === 0) report.problem(["nodes"], "is empty. Add a node.");
  checkHosts(args.nodes, args.ssh, report);
  checkIndexes(spec, report);
  checkRanges(spec, report);
  checkTopology(spec, report);
  checkEndpoints(spec, endpointsIn(args), report);
  checkSettings(args, spec, report);
  return report.ok ? { report, spec } : { report };
}
