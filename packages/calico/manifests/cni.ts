import type { CalicoSpec } from "../spec";
import { hostCertDir, hostCertNames } from "./wiring";

export const cniFileName = "10-calico.conflist";

function datastoreSettings({ etcd }: CalicoSpec): object {
  if (!etcd) return { datastore_type: "kubernetes" };
  const onHost = (name: string) => `${hostCertDir}/${name}`;
  return {
    datastore_type: "etcdv3",
    etcd_endpoints: "__ETCD_ENDPOINTS__",
    etcd_ca_cert_file: etcd.files ? onHost(hostCertNames.ca) : "__ETCD_CA_CERT_FILE__",
    etcd_cert_file: etcd.files ? onHost(hostCertNames.cert) : "__ETCD_CERT_FILE__",
    etcd_key_file: etcd.files ? onHost(hostCertNames.key) : "__ETCD_KEY_FILE__",
  };
}

function ipamSettings({ ipam, podCidr, podCidrV6 }: CalicoSpec): object {
  const [hasV4, hasV6] = [podCidr !== undefined, podCidrV6 !== undefined];
  if (!ipam?.hostLocal) return { type: "calico-ipam", assign_ipv4: String(hasV4), assign_ipv6: String(hasV6) };
  const subnets = [...(hasV4 ? ["usePodCidr"] : []), ...(hasV6 ? ["usePodCidrIPv6"] : [])];
  return { type: "host-local", ranges: subnets.map((subnet) => [{ subnet }]) };
}

/** The CNI list. Calico's installer fills in the words between double underscores on each node. */
export function cniConfig(spec: CalicoSpec): string {
  const { networkName, logFile, allowIpForwarding, floatingIps, ipAddrsNoIpam, bandwidth } = spec.cni;
  const calico = {
    type: "calico",
    nodename: "__KUBERNETES_NODE_NAME__",
    ...datastoreSettings(spec),
    // With 0, the plugin takes the MTU that Felix has detected.
    mtu: spec.podMtu ?? 0,
    ipam: ipamSettings(spec),
    policy: { type: "k8s" },
    kubernetes: { kubeconfig: "__KUBECONFIG_FILEPATH__" },
    container_settings: { allow_ip_forwarding: allowIpForwarding },
    feature_control: { floating_ips: floatingIps, ip_addrs_no_ipam: ipAddrsNoIpam },
    log_level: "info",
    log_file_path: logFile,
  };
  const plugins = [
    calico,
    { type: "portmap", snat: true, capabilities: { portMappings: true } },
    ...(bandwidth ? [{ type: "bandwidth", capabilities: { bandwidth: true } }] : []),
  ];
  // Every runtime and plugin speaks 0.3.1, and Kubespray's running pods were set up with it.
  return JSON.stringify({ name: networkName, cniVersion: "0.3.1", plugins }, null, 2);
}
