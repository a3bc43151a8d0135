// The calico-node DaemonSet.
import type { Input } from "@pulumi/pulumi";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import * as pods from "../../core/manifests/pods";
import { rollingUpdate } from "../../core/manifests/rollouts";
import { mapRecord, withoutUndefined } from "../../core/records";
import { splitFelixSettings } from "../plan/felix";
import type { CalicoSpec } from "../spec";
import { cniConfig, cniFileName } from "./cni";
import { accounts } from "./rbac";
import { typhaName } from "./typha";
import * as wire from "./wiring";

const { env, fromConfigMap, fromField, hostMount, mountsOf, privileged } = pods;

export const nodeName = "calico-node";

/**
 * The ConfigMap's data, by the name of the variable that each entry fills. These are the variables that Kubespray takes
 * from a ConfigMap too: a patch can point one at another ConfigMap, but cannot turn it into a plain value.
 */
export const configData = (spec: CalicoSpec, etcdEndpoints?: Input<string>): Record<string, Input<string>> =>
  withoutUndefined({
    CNI_NETWORK_CONFIG: cniConfig(spec),
    CALICO_NETWORKING_BACKEND: spec.backend,
    FELIX_TYPHAK8SSERVICENAME: spec.typha && typhaName,
    ETCD_ENDPOINTS: etcdEndpoints,
    ...wire.etcdFileVariables(spec),
  }) as Record<string, Input<string>>;

const configured = (wiring: wire.Wiring, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, fromConfigMap(wiring.configMap, name)]));

const ownNode = fromField("spec.nodeName");

function addressVariables({ podCidr, podCidrV6, addressDetection, addressDetectionV6 }: CalicoSpec) {
  return {
    ...(podCidr === undefined
      ? { IP: "none", CALICO_ROUTER_ID: "hash" }
      : { IP: "autodetect", IP_AUTODETECTION_METHOD: pods.literal(addressDetection) }),
    ...(podCidrV6 !== undefined && { IP6: "autodetect", IP6_AUTODETECTION_METHOD: pods.literal(addressDetectionV6) }),
  };
}

function typhaVariables(spec: CalicoSpec, wiring: wire.Wiring) {
  if (!spec.typha) return {};
  const { ca, cert, key } = wire.typhaIdentity(spec, wiring, "client");
  return {
    ...configured(wiring, "FELIX_TYPHAK8SSERVICENAME"),
    FELIX_TYPHAK8SNAMESPACE: spec.namespace,
    FELIX_TYPHACN: spec.typha.tls?.serverName,
    FELIX_TYPHACAFILE: ca,
    FELIX_TYPHACERTFILE: cert,
    FELIX_TYPHAKEYFILE: key,
  };
}

export function nodeVariables(spec: CalicoSpec, wiring: wire.Wiring): pods.EnvVar[] {
  return env({
    DATASTORE_TYPE: spec.etcd ? "etcdv3" : "kubernetes",
    ...(spec.etcd && configured(wiring, "ETCD_ENDPOINTS", ...Object.keys(wire.etcdFileVariables(spec)))),
    WAIT_FOR_DATASTORE: true,
    NODENAME: ownNode,
    CALICO_K8S_NODE_REF: ownNode,
    NAMESPACE: spec.namespace,
    ...configured(wiring, "CALICO_NETWORKING_BACKEND"),
    CLUSTER_TYPE: spec.backend === "bird" ? "k8s,bgp" : "k8s",
    // Otherwise a node that finds no pool of a family makes one up.
    NO_DEFAULT_POOLS: true,
    USE_POD_CIDR: spec.ipam?.hostLocal ? true : undefined,
    CALICO_DISABLE_FILE_LOGGING: true,
    CALICO_MANAGE_CNI: true,
    ...addressVariables(spec),
    ...wire.apiServerVariables(spec, wiring),
    ...typhaVariables(spec, wiring),
    ...splitFelixSettings(spec).env,
    ...mapRecord(spec.nodeAgent.env, pods.literal),
  });
}

function hostPaths({ cni }: CalicoSpec) {
  const type = "DirectoryOrCreate";
  return {
    cniBin: hostMount("cni-bin-dir", cni.binDir, { at: "/host/opt/cni/bin", type }),
    cniConfig: hostMount("cni-net-dir", cni.configDir, { at: "/host/etc/cni/net.d", type }),
    cniLog: hostMount("cni-log-dir", "/var/log/calico/cni", { type, readOnly: true }),
    hostLocal: hostMount("host-local-net-dir", "/var/lib/cni/networks", { type }),
    modules: hostMount("lib-modules", "/lib/modules", { readOnly: true }),
    xtablesLock: hostMount("xtables-lock", "/run/xtables.lock", { type: "FileOrCreate" }),
    run: hostMount("var-run-calico", "/var/run/calico", { type }),
    state: hostMount("var-lib-calico", "/var/lib/calico", { type }),
    policySync: hostMount("policysync", "/var/run/nodeagent", { type }),
    sysFs: hostMount("sys-fs", "/sys/fs", { type, propagation: "Bidirectional" }),
    bpfFs: hostMount("bpffs", "/sys/fs/bpf", { type: "Directory" }),
    proc: hostMount("nodeproc", "/proc", { at: "/nodeproc", readOnly: true }),
    security: hostMount("sys-kernel-security", "/sys/kernel/security", { readOnly: true }),
  };
}

const upgradesIpam = ({ etcd, ipam }: CalicoSpec): boolean => !etcd && !ipam?.hostLocal;

export function initContainers(spec: CalicoSpec, wiring: wire.Wiring): pods.Container[] {
  const paths = hostPaths(spec);
  const shared = { KUBERNETES_NODE_NAME: ownNode, ...wire.apiServerVariables(spec, wiring) };
  // Carries over the addresses of pods that host-local served before Calico came.
  const upgradeIpam = {
    name: "upgrade-ipam",
    image: spec.images.cni,
    command: ["/opt/cni/bin/calico-ipam", "-upgrade"],
    env: env({ ...shared, ...configured(wiring, "CALICO_NETWORKING_BACKEND") }),
    volumeMounts: mountsOf(paths.hostLocal, paths.cniBin),
  };
  const installCni = {
    name: "install-cni",
    image: spec.images.cni,
    command: ["/opt/cni/bin/install"],
    env: env({
      ...shared,
      ...configured(wiring, "CNI_NETWORK_CONFIG", ...(spec.etcd ? ["ETCD_ENDPOINTS"] : [])),
      CNI_CONF_NAME: cniFileName,
      CNI_NET_DIR: spec.cni.configDir,
      SLEEP: false,
    }),
    volumeMounts: mountsOf(paths.cniBin, paths.cniConfig, ...(spec.etcd?.files ? [] : wire.etcdMounts(spec, wiring))),
  };
  const mountBpf = {
    name: "mount-bpffs",
    image: spec.images.node,
    command: ["calico-node", "-init", "-best-effort"],
    volumeMounts: [...mountsOf(paths.sysFs, paths.proc), { ...paths.run.mount, mountPropagation: "Bidirectional" }],
  };
  const all = [...(upgradesIpam(spec) ? [upgradeIpam] : []), installCni, mountBpf];
  return all.map((container) => ({ ...container, ...privileged }));
}

function probe(spec: CalicoSpec, state: "live" | "ready") {
  const daemons = spec.backend !== "bird" ? [] : spec.podCidr === undefined ? ["bird6"] : ["bird"];
  const command = ["/bin/calico-node", ...["felix", ...daemons].map((daemon) => `-${daemon}-${state}`)];
  return { exec: { command }, periodSeconds: 10, timeoutSeconds: 10 };
}

/** @param emptied The variables that an adopted calico-node must lose. */
export function nodeDaemonSet(
  spec: CalicoSpec,
  wiring: wire.Wiring,
  emptied: readonly string[] = [],
): pods.DaemonSetSpec {
  const { cniBin, hostLocal, sysFs, proc, security, ...shared } = hostPaths(spec);
  const mounts = [
    ...Object.values(shared),
    ...(spec.release === "3.31" ? [security] : []),
    ...wire.etcdMounts(spec, wiring),
    ...wire.typhaIdentity(spec, wiring, "client").mounts,
  ];
  const { requests, limits, nodeSelector } = spec.nodeAgent;
  const container: pods.Container = {
    name: nodeName,
    image: spec.images.node,
    env: [...nodeVariables(spec, wiring), ...wire.emptyVariables(emptied)],
    resources: { requests, ...(Object.keys(limits).length > 0 && { limits }) },
    lifecycle: { preStop: { exec: { command: ["/bin/calico-node", "-shutdown"] } } },
    livenessProbe: { ...probe(spec, "live"), initialDelaySeconds: 10, failureThreshold: 6 },
    readinessProbe: probe(spec, "ready"),
    volumeMounts: mountsOf(...mounts),
    ...privileged,
  };
  // A dead node's pod is never ready, so it would use up the whole allowance and stop the rollout.
  const maxUnavailable = spec.maxUnavailable + Object.values(spec.nodes).filter((node) => node.offline).length;
  const metricsPort = Number(spec.felix.prometheusMetricsPort ?? 9091);
  return {
    selector: { matchLabels: selectorLabels(nodeName) },
    updateStrategy: rollingUpdate(maxUnavailable),
    template: {
      metadata: {
        labels: objectLabels("calico", nodeName),
        annotations: { ...wire.revisionAnnotation(spec), ...pods.scrapeAnnotations(spec, metricsPort) },
      },
      spec: {
        ...pods.nodeAgent,
        ...pods.pullSecretsOf(spec),
        nodeSelector: { ...pods.linuxOnly, ...nodeSelector },
        serviceAccountName: accounts.node,
        securityContext: pods.seccomp,
        // Packets flow without the agent, and the sooner its successor starts, the shorter BGP is silent.
        terminationGracePeriodSeconds: 0,
        initContainers: initContainers(spec, wiring),
        containers: [container],
        volumes: pods.volumesOf(...mounts, cniBin, sysFs, proc, ...(upgradesIpam(spec) ? [hostLocal] : [])),
      },
    },
  };
}
