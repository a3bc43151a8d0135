import { checkHosts } from "../../core/hosts";
import { type Checked, Report } from "../../core/report";
import { checkShape } from "../../core/shape";
import type { ContivNetworkArgs } from "../args";
import { checkApiProxy } from "./api-proxy";
import { checkBgp } from "./bgp";
import { checkGroups, checkTenants } from "./groups";
import { checkNetworks } from "./networks";
import { checkNodes } from "./nodes";
import { checkEndOfLife, checkSettings } from "./settings";
import { contivShape } from "../args/component";
import { type ContivSpec, toSpec } from "../spec";

/** Finds all that netmaster would refuse or die of, and all that is legal but risky. */
export function checkContiv(given: ContivNetworkArgs): Checked<ContivSpec> {
  const report = new Report();
  const args = checkShape(contivShape, given, report);
  if (!args) return { report };

  const spec = toSpec(args);
  checkEndOfLife(args, spec, report);
  checkSettings(spec, report);
  checkHosts(args.nodes, args.ssh, report);
  checkNodes(args, spec, report);
  checkTenants(spec, report);
  checkNetworks(spec, report);
  checkGroups(spec, report);
  checkBgp(spec, report);
  checkApiProxy(args, report);
  return report.ok ? { report, spec } : { report };
}
