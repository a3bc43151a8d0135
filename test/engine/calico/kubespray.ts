// Objects with the names, and the kinds of leftovers, of a Kubespray installation.
const namespace = "kube-system";
const labelsOf = (app: string) => ({ "k8s-app": app });

const fromConfig = (name: string, key: string) => ({
  name,
  valueFrom: { configMapKeyRef: { name: "calico-config", key } },
});

const calico = (kind: string, name: string, spec: object) => ({
  apiVersion: "crd.projectcalico.org/v1",
  kind,
  metadata: { name },
  spec,
});

const workload = <Pod>(kind: string, name: string, pod: Pod, more: object = {}) => ({
  apiVersion: "apps/v1",
  kind,
  metadata: { name, namespace, managedFields: undefined },
  spec: {
    ...more,
    selector: { matchLabels: labelsOf(name) },
    template: { metadata: { labels: labelsOf(name) }, spec: pod },
  },
});

/** What its defaults come to. */
const defaultVariables = {
  DATASTORE_TYPE: "kubernetes",
  CALICO_IPV4POOL_IPIP: "Off",
  IP: "autodetect",
  IP_AUTODETECTION_METHOD: "can-reach=$(NODEIP)",
  FELIX_CHAININSERTMODE: "Insert",
  FELIX_DEFAULTENDPOINTTOHOSTACTION: "RETURN",
  FELIX_HEALTHENABLED: "true",
  FELIX_HEALTHHOST: "localhost",
  FELIX_IGNORELOOSERPF: "False",
  FELIX_IPTABLESBACKEND: "Auto",
  FELIX_IPTABLESLOCKTIMEOUTSECS: "10",
  FELIX_IPV6SUPPORT: "False",
  FELIX_LOGSEVERITYSCREEN: "info",
  FELIX_NFTABLESMODE: "Disabled",
  FELIX_PROMETHEUSGOMETRICSENABLED: "True",
  FELIX_PROMETHEUSMETRICSENABLED: "False",
  FELIX_PROMETHEUSMETRICSPORT: "9091",
  FELIX_PROMETHEUSPROCESSMETRICSENABLED: "True",
  FELIX_USAGEREPORTINGENABLED: "False",
  FELIX_VXLANPORT: "4789",
  FELIX_VXLANVNI: "4096",
};

export interface AgentOptions {
  version?: string;
  env?: Record<string, string>;
  /** Variables that a field of the pod fills. */
  fields?: Record<string, string>;
}

export function kubesprayAgent({ version = "3.31.7", env, fields }: AgentOptions = {}) {
  const image = (name: string) => `example.com/calico/${name}:v${version}`;
  const fromFields = Object.entries({ NODEIP: "status.hostIP", NODENAME: "spec.nodeName", ...fields });
  const variables = [
    fromConfig("CALICO_NETWORKING_BACKEND", "calico_backend"),
    ...fromFields.map(([name, fieldPath]) => ({ name, valueFrom: { fieldRef: { fieldPath } } })),
    ...Object.entries({ ...defaultVariables, ...env }).map(([name, value]) => ({ name, value })),
  ];
  const volumeMounts = [{ name: "cni-net-dir", mountPath: "/host/etc/cni/net.d" }];
  return workload("DaemonSet", "calico-node", {
    hostNetwork: true,
    serviceAccountName: "calico-node",
    initContainers: [
      ...(env?.USE_POD_CIDR ? [] : [{ name: "upgrade-ipam", image: image("cni") }]),
      { name: "install-cni", image: image("cni"), env: [fromConfig("CNI_NETWORK_CONFIG", "cni_network_config")] },
      { name: "mount-bpffs", image: image("node") },
    ],
    containers: [{ name: "calico-node", image: image("node"), env: variables, volumeMounts }],
    volumes: [{ name: "cni-net-dir", hostPath: { path: "/etc/cni/net.d" } }],
  });
}

const controllers = {
  name: "calico-kube-controllers",
  image: "example.com/calico/kube-controllers:v3.31.7",
  env: [{ name: "LOG_LEVEL", value: "info" }],
};
const config = { calico_backend: "bird", cni_network_config: '{ "name": "cni0" }' };
const pool = { cidr: "10.233.64.0/18", blockSize: 24, ipipMode: "Always", vxlanMode: "Never", natOutgoing: true };

export const kubesprayObjects = [
  { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "calico-node", namespace } },
  { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: controllers.name, namespace } },
  { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "calico-config", namespace }, data: config },
  { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "calico-node" }, rules: [] },
  kubesprayAgent({ env: { FELIX_CHAININSERTMODE: "Append" } }),
  workload("Deployment", controllers.name, { containers: [controllers] }, { strategy: { type: "Recreate" } }),
  calico("IPPool", "default-pool", pool),
  calico("BGPPeer", "global-192.0.2.250", { peerIP: "192.0.2.250", asNumber: 65000 }),
  calico("BGPConfiguration", "default", { asNumber: 64512, nodeToNodeMeshEnabled: false }),
  calico("FelixConfiguration", "default", { ipipEnabled: true, vxlanEnabled: false, wireguardEnabled: false }),
  calico("IPAMConfig", "default", { strictAffinity: false, autoAllocateBlocks: true }),
];
