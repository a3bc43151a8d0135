import { checkHosts } from "../../core/hosts";
import { type Checked, Report, specOrThrow } from "../../core/report";
import { checkShape } from "../../core/shape";
import type { CalicoNetworkArgs } from "../args/component";
import { toSpec } from "../spec";
import { type CalicoPlan, planFromSpec } from "../plan";
import { checkBgp } from "./bgp";
import { checkInstall } from "./install";
import { checkNetwork } from "./network";
import { calicoShape } from "../args/shape";
import type { CalicoSpec } from "../spec/types";

/** Upstream's CRDs declare an AS number as int32, which Kubernetes enforces from 1.36. */
function warnOfLargeAsNumbers({ bgpConfiguration, peers, spec }: CalicoPlan, report: Report): void {
  if (spec.etcd || spec.crds.source === "compact") return;
  for (const { path, spec: fields } of [{ path: ["bgp"], spec: bgpConfiguration?.spec }, ...peers]) {
    if (!path || (fields?.asNumber ?? 0) < 2 ** 31) continue;
    const cure = "Use CRDs whose asNumber is not int32, such as the compact ones.";
    report.warn(
      [...path, "asNumber"],
      `is above 2147483647, which upstream's CRDs refuse from Kubernetes 1.36. ${cure}`,
    );
  }
}

/** Finds every problem of the args at once. Calico itself ignores a bad object, and says so only in a log. */
export function checkCalico(written: CalicoNetworkArgs): Checked<CalicoSpec> {
  const report = new Report();
  const args = checkShape(calicoShape, written, report);
  if (!args) return { report };
  const spec = toSpec(args);
  checkNetwork(args, spec, report);
  checkBgp(args, spec, report);
  checkInstall(args, spec, report);
  checkHosts(args.nodes, args.ssh, report);
  if (!report.ok) return { report };
  warnOfLargeAsNumbers(planFromSpec(spec), report);
  return { report, spec };
}

/**
 * Checks the args and plans Calico's configuration, with no Pulumi and no cluster.
 * @throws InvalidArgsError
 */
export const planCalico = (args: CalicoNetworkArgs): CalicoPlan =>
  planFromSpec(specOrThrow("CalicoNetwork", checkCalico(args)));
