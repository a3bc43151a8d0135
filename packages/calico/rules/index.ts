import { checkHosts } from "../../core/hosts";
import { type Checked, Report } from "../../core/report";
import { checkShape } from "../../core/shape";
import type { CalicoNetworkArgs } from "../args";
import { declaredPeers } from "../plan/peers";
import { type CalicoSpec, toSpec } from "../spec";
import { checkBgp } from "./bgp";
import { checkInstall } from "./install";
import { checkNetwork } from "./network";
import { calicoShape } from "../args/component";

/** Upstream's CRDs declare an AS number as int32, which Kubernetes enforces from 1.36. */
function warnOfLargeAsNumbers(spec: CalicoSpec, report: Report): void {
  if (spec.etcd || spec.crds.source === "compact") return;
  for (const { path, peer } of [{ path: ["bgp"], peer: spec.bgp }, ...declaredPeers(spec)]) {
    if ((peer.asNumber ?? 0) < 2 ** 31) continue;
    const cure = "Use CRDs whose asNumber is not int32, such as the compact ones.";
    report.warn(
      [...path, "asNumber"],
      `is above 2147483647, which upstream's CRDs refuse from Kubernetes 1.36. ${cure}`,
    );
  }
}

/** Finds every problem of the args at once. Calico itself ignores a bad object, and says so only in a log. */
export function checkCalico(given: CalicoNetworkArgs): Checked<CalicoSpec> {
  const report = new Report();
  const args = checkShape(calicoShape, given, report);
  if (!args) return { report };
  const spec = toSpec(args);
  checkNetwork(args, spec, report);
  checkBgp(args, spec, report);
  checkInstall(args, spec, report);
  checkHosts(args.nodes, args.ssh, report);
  if (!report.ok) return { report };
  warnOfLargeAsNumbers(spec, report);
  return { report, spec };
}
