import { checkHosts } from "../../core/host-rules";
import { isRecord } from "../../core/records";
import { type Checked, Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import { valueAt } from "../../core/shape";
import type { KubenetMeshArgs } from "../args";
import { kubenetShape } from "../args/component";
import { type KubenetSpec, toSpec } from "../spec";
import { checkEndpoints, endpointsIn } from "./endpoints";
import { checkIndexes } from "./indexes";
import { checkRanges } from "./ranges";
import { checkSettings } from "./settings";
import { checkSubnets } from "./subnets";
import { checkTopology } from "./topology";

/** Every node holds a line for every other, so a mesh grows with the square of this. */
export const maxNodes = 1000;

/** Comes before all else, which would take long on such args. */
function checkSize(args: unknown): Report {
  const report = new Report();
  for (const key of ["nodes", "zones", "externalPeers"]) {
    const entries = valueAt(args, [key]);
    const count = isRecord(entries) ? Object.keys(entries).length : 0;
    if (count > maxNodes)
      report.problem([key], `has ${count} entries, and the limit is ${maxNodes}. Split the cluster.`);
  }
  return report;
}

/** Finds every problem of the args that can be found without a host. */
export function checkKubenet(given: KubenetMeshArgs): Checked<KubenetSpec> {
  const size = checkSize(given);
  if (!size.ok) return { report: size };

  function rules(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
    if (Object.keys(given.nodes).length === 0) report.problem(["nodes"], "is empty. Add a node.");
    checkHosts(args.nodes, args.ssh, report);
    checkIndexes(spec, report);
    checkSubnets(spec, report);
    checkRanges(spec, report);
    checkTopology(args, spec, report);
    checkEndpoints(spec, endpointsIn(args), report);
    checkSettings(args, spec, report);
  }
  return checkArgs(given, { shape: kubenetShape, toSpec, rules });
}
