import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { planCalico } from "../../../packages/calico/plan";
import { checkCalico } from "../../../packages/calico/rules";
import { formatFinding, type Report } from "../../../packages/core/report";

export const base = { version: "3.32.1", podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" };
export const dualStack = { podCidrV6: "fd00:10::/56", serviceCidrV6: "fd00:96::/108" };
export const onlyV6 = { ...dualStack, podCidr: undefined, serviceCidr: undefined };
export const router = { address: "192.0.2.250", asNumber: 65000 };
export const host = { nodes: { m1: { host: "192.0.2.10" } } };
export const etcdFiles = { ca: "/ssl/ca.pem", cert: "/ssl/node-{node}.pem", key: "/ssl/node-{node}-key.pem" };
export const onEtcd = { ...host, etcd: { endpoints: ["https://192.0.2.10:2379"], files: etcdFiles } };

export const linesOf = ({ problems, warnings }: Report) => ({
  problems: problems.map(formatFinding),
  warnings: warnings.map(formatFinding),
});

/** What the check finds in the base args with these keys replaced, each as `path: message`. */
export const findings = (changes: object) => linesOf(checkCalico({ ...base, ...changes }).report);

export const planOf = (changes: Partial<CalicoNetworkArgs> = {}) => planCalico({ ...base, ...changes });
