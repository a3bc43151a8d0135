// The DaemonSets of Contiv's own programs.
import type { Input } from "@pulumi/pulumi";
import { checksum } from "../../core/checksum";
import {
  env,
  fromConfigMap,
  fromField,
  hostMount,
  type HostMount,
  mountsOf,
  privileged,
  volumesOf,
} from "../../core/manifests/pods";
import { readShell } from "../../core/scripts";
import type { ContivSpec } from "../spec";
import { configName, localEtcd, loopback, type Setting, settingsOf } from "./config";
import { container, type DaemonSet, daemonSet, type PlacedPod } from "./daemon-set";

const setting = (key: Setting) => fromConfigMap(configName, key);
const checksumOf = (spec: ContivSpec, keys: Setting[]): string => checksum(keys.map((key) => settingsOf(spec)[key]));

const varRun = hostMount("var-run", "/var/run");
const netpluginPort = 9090;

/** Both programs read /var/contiv/config/contiv.json. */
const kubernetesConfig: HostMount = {
  volume: {
    name: "config",
    configMap: { name: configName, items: [{ key: "contiv_k8s_config", path: "contiv.json" }] },
  },
  mount: { name: "config", mountPath: "/var/contiv/config", readOnly: true },
};

function sharedSettings(role: "netmaster" | "netplugin") {
  const prefix = `CONTIV_${role.toUpperCase()}`;
  const keys = {
    ETCD_ENDPOINTS: "contiv_etcd",
    FORWARD_MODE: "contiv_fwdmode",
    NET_MODE: "contiv_netmode",
    LOG_LEVEL: `contiv_${role}_loglevel`,
  } as const;
  return {
    variables: {
      CONTIV_ROLE: role,
      [`${prefix}_MODE`]: "kubernetes",
      ...Object.fromEntries(Object.entries(keys).map(([name, key]) => [`${prefix}_${name}`, setting(key)])),
    },
    keys: Object.values(keys),
  };
}

export function netmasterDaemonSet(spec: ContivSpec, access: Input<string>): DaemonSet {
  const { variables, keys } = sharedSettings("netmaster");
  const port = spec.ports.netmaster;
  const netmaster = {
    ...container("contiv-netmaster", spec.images.netplugin, port),
    env: env({
      ...variables,
      NODE_IP: fromField("status.podIP"),
      // It has no login, so it listens only where it must: for this host, and for the netplugins.
      CONTIV_NETMASTER_EXTERNAL_ADDRESS: `${loopback}:${port}`,
      CONTIV_NETMASTER_INTERNAL_ADDRESS: `$(NODE_IP):${port}`,
      // Set through the API alone, this would not outlast a restart.
      CONTIV_NETMASTER_INFRA: spec.fabricMode,
    }),
    volumeMounts: mountsOf(kubernetesConfig),
  };
  const pod: PlacedPod = { on: "controlPlane", containers: [netmaster], volumes: volumesOf(kubernetesConfig) };
  return daemonSet(
    "contiv-netmaster",
    spec,
    { ...pod, serviceAccountName: "contiv-netmaster" },
    { access, settings: checksumOf(spec, keys) },
  );
}

export function netpluginDaemonSet(spec: ContivSpec, access: Input<string>): DaemonSet {
  const { variables, keys } = sharedSettings("netplugin");
  const targets = [
    hostMount("bin", spec.netctl.binDir, { at: "/host/bin", type: "DirectoryOrCreate" }),
    hostMount("cni-bin", spec.cniBinDir, { at: "/host/cni-bin", type: "DirectoryOrCreate" }),
    hostMount("cni-config", spec.cniConfigDir, { at: "/host/cni-config", type: "DirectoryOrCreate" }),
  ];
  const install = {
    ...container("contiv-cni", spec.images.netplugin),
    ...privileged,
    command: ["sh", "-ec", readShell("contiv/host/install-pod.sh")],
    env: env({ CONTIV_CNI_CONFIG: setting("contiv_cni_config") }),
    volumeMounts: mountsOf(...targets),
  };
  // containerd and CRI-O mount pods' namespaces under /var/run/netns, long after this pod has started.
  const run = spec.ownBuild ? hostMount("var-run", "/var/run", { propagation: "HostToContainer" }) : varRun;
  const netplugin = {
    ...container("contiv-netplugin", spec.images.netplugin, netpluginPort),
    ...privileged,
    env: env({
      ...variables,
      // A BGP neighbour is keyed by this name.
      CONTIV_NETPLUGIN_HOST: fromField("spec.nodeName"),
      CONTIV_NETPLUGIN_CONTROL_IP: fromField("status.podIP"),
      CONTIV_NETPLUGIN_VTEP_IP: fromField("status.podIP"),
      CONTIV_NETPLUGIN_VLAN_UPLINKS: spec.vlanInterface,
      CONTIV_NETPLUGIN_VXLAN_PORT: spec.ports.vxlan,
    }),
    resources: { requests: { cpu: "250m" } },
    volumeMounts: mountsOf(run, kubernetesConfig),
  };
  const pod = {
    hostPID: true,
    serviceAccountName: "contiv-netplugin",
    initContainers: [install],
    containers: [netplugin],
    volumes: volumesOf(run, kubernetesConfig, ...targets),
  };
  return daemonSet("contiv-netplugin", spec, pod, {
    access,
    settings: checksumOf(spec, [...keys, "contiv_cni_config"]),
  });
}

export function ovsDaemonSet(spec: ContivSpec): DaemonSet {
  const database = hostMount("etc-openvswitch", "/etc/openvswitch", { type: "DirectoryOrCreate" });
  const modules = hostMount("lib-modules", "/lib/modules", { readOnly: true });
  const server = {
    ...container("contiv-ovsdb-server", spec.images.ovs),
    command: ["/scripts/start-ovsdb-server.sh"],
    env: env({ OVSDBSERVER_EXTRA_FLAGS: setting("contiv_ovsdb_server_extra_flags") }),
    volumeMounts: mountsOf(database, varRun),
  };
  const vswitchd = {
    ...container("contiv-ovs-vswitchd", spec.images.ovs),
    ...privileged,
    command: ["/scripts/start-ovs-vswitchd.sh"],
    env: env({ OVSVSWITCHD_EXTRA_FLAGS: setting("contiv_ovs_vswitchd_extra_flags") }),
    volumeMounts: mountsOf(database, varRun, modules),
  };
  const pod = { hostPID: true, containers: [server, vswitchd], volumes: volumesOf(database, varRun, modules) };
  const settings = checksumOf(spec, ["contiv_ovsdb_server_extra_flags", "contiv_ovs_vswitchd_extra_flags"]);
  return daemonSet("contiv-ovs", spec, pod, { settings });
}

export function apiProxyDaemonSet(spec: ContivSpec, image: string, certificate: Input<string>): DaemonSet {
  const files = hostMount("var-contiv", "/var/contiv", { readOnly: true });
  const proxy = {
    ...container("contiv-api-proxy", image, spec.ports.apiProxy),
    args: [
      `--listen-address=0.0.0.0:${spec.ports.apiProxy}`,
      "--tls-key-file=/var/contiv/auth_proxy_key.pem",
      "--tls-certificate=/var/contiv/auth_proxy_cert.pem",
      "--data-store-driver=etcd",
      `--data-store-address=${localEtcd(spec)}`,
      `--netmaster-address=${loopback}:${spec.ports.netmaster}`,
    ],
    // The check would stop the proxy whenever netmaster is late, or is a build with no release number.
    env: env({ NO_NETMASTER_STARTUP_CHECK: true }),
    volumeMounts: mountsOf(files),
  };
  const pod: PlacedPod = { on: "controlPlane", containers: [proxy], volumes: volumesOf(files) };
  return daemonSet("contiv-api-proxy", spec, pod, { certificate });
}
