import type { ContivNetworkArgs } from "../../../packages/contiv/args";
import { checkContiv } from "../../../packages/contiv/rules";
import { formatFinding } from "../../../packages/core/report";

export const master = (address: string) => ({ host: address, address, controlPlane: true });

export const base: ContivNetworkArgs = {
  version: "1.2.1",
  acceptEndOfLife: true,
  containerRuntime: "docker",
  podCidr: "10.233.64.0/18",
  serviceCidr: "10.233.0.0/18",
  apiServer: { host: "192.0.2.10", port: 6443 },
  nodes: { m1: master("192.0.2.10"), w1: { host: "192.0.2.21" } },
};

/** What the check finds in the base args with these keys replaced, each as `path: message`. */
export function findings(changes: object): { problems: string[]; warnings: string[] } {
  const { report } = checkContiv({ ...base, ...changes });
  return { problems: report.problems.map(formatFinding), warnings: report.warnings.map(formatFinding) };
}
