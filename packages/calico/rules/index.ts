import { checkHosts } from "../../core/host-rules";
import type { Checked, Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import type { CalicoNetworkArgs } from "../args";
import { calicoShape } from "../args/component";
import { type CalicoSpec, toSpec } from "../spec";
import { checkBgp, warnOfLargeAsNumbers } from "./bgp";
import { checkInstall } from "./install";
import { checkNetwork } from "./network";
import { checkPolicies } from "./policies";

function rules(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  checkNetwork(args, spec, report);
  checkBgp(args, spec, report);
  checkInstall(args, spec, report);
  checkPolicies(args, spec, report);
  checkHosts(args.nodes, args.ssh, report);
  if (report.ok) warnOfLargeAsNumbers(spec, report);
}

/** Finds every problem of the args at once. Calico itself ignores a bad object, and says so only in a log. */
export const checkCalico = (args: CalicoNetworkArgs): Checked<CalicoSpec> =>
  checkArgs(args, { shape: calicoShape, toSpec, rules });
