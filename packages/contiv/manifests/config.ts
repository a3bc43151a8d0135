import { joinHostPort } from "../../core/addresses";
import { allow, coreGroup, type PolicyRule, read } from "../../core/manifests/rbac";
import type { ContivLogLevel } from "../args";
import type { ContivSpec } from "../spec";

export const namespace = "kube-system";
export const configName = "contiv-config";
export const loopback = "127.0.0.1";

/** Every node has etcd here: a member on the control plane, and a proxy elsewhere. */
export const localEtcd = ({ ports }: ContivSpec): string => `http://${loopback}:${ports.etcdClient}`;

const ovsLevels: Record<ContivLogLevel, string> = { debug: "dbg", info: "info", warn: "warn", error: "err" };

/** The ConfigMap's key `contiv_k8s_config`. */
export function kubernetesAccess(spec: ContivSpec, apiServerHost: string): string {
  const kubernetes = {
    K8S_API_SERVER: `https://${joinHostPort(apiServerHost, spec.apiServerPort)}`,
    K8S_CA: "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt",
    // Left empty, the pod's own account is used.
    K8S_KEY: "",
    K8S_CERT: "",
    K8S_TOKEN: "",
    SVC_SUBNET: spec.serviceCidr,
  };
  return JSON.stringify(kubernetes, null, 2);
}

/** The rest of the ConfigMap. */
export function settingsOf(spec: ContivSpec) {
  const cni = { cniVersion: spec.cniVersion, name: "contiv-net", type: "contivk8s" };
  return {
    contiv_fwdmode: spec.forwardMode,
    contiv_netmode: spec.netMode,
    contiv_etcd: localEtcd(spec),
    contiv_netmaster_loglevel: spec.logLevels.netmaster,
    contiv_netplugin_loglevel: spec.logLevels.netplugin,
    contiv_ovsdb_server_extra_flags: `--verbose=${ovsLevels[spec.logLevels.ovsdbServer]}`,
    contiv_ovs_vswitchd_extra_flags: `--verbose=${ovsLevels[spec.logLevels.ovsVswitchd]}`,
    contiv_cni_config: JSON.stringify(cni, null, 2),
  };
}

export type Setting = keyof ReturnType<typeof settingsOf>;

// Neither program writes to Kubernetes.
const readTopology = allow(read, coreGroup, ["pods", "nodes", "namespaces"]);
const readPolicies = allow(read, "networking.k8s.io", ["networkpolicies"]);

export const netmasterRules: PolicyRule[] = [readTopology, readPolicies];
export const netpluginRules: PolicyRule[] = [...netmasterRules, allow(read, coreGroup, ["services", "endpoints"])];
