import type { CustomKind } from "../../core/manifests/crds";
import {
  type Container,
  env,
  type EnvVar,
  fromField,
  hostMount,
  mountsOf,
  nodeAgent,
  type PodSpec,
  privileged,
  volumesOf,
} from "../../core/manifests/pods";
import { allow, coreGroup, type PolicyRule, read } from "../../core/manifests/rbac";
import { readShell } from "../../core/scripts";
import { nodeConfigDir } from "../plan/distributions";
import { distributions } from "../spec/distributions";
import { stableJson } from "../spec/json";
import type { MultusInstallSpec, MultusSpec } from "../spec";

export const attachmentKind = {
  group: "k8s.cni.cncf.io",
  kind: "NetworkAttachmentDefinition",
  plural: "network-attachment-definitions",
  singular: "network-attachment-definition",
  shortNames: ["nad", "net-attach-def"],
  scope: "Namespaced",
  properties: { spec: { type: "object", properties: { config: { type: "string" } } } },
} satisfies CustomKind;

export const reportEvents = allow(["create", "patch", "update"], coreGroup, ["events"]);

export function multusRules({ flavor }: MultusInstallSpec): PolicyRule[] {
  const look = flavor === "thick" ? read : (["get"] as const);
  return [
    allow(look, attachmentKind.group, [attachmentKind.plural]),
    allow(look, coreGroup, ["pods"]),
    allow(["update"], coreGroup, ["pods/status"]),
    reportEvents,
  ];
}

/** Enough to write root's files on the node, and no more. */
export const plainRoot = {
  securityContext: {
    runAsUser: 0,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"], add: ["DAC_OVERRIDE"] },
    seLinuxOptions: { type: "spc_t" },
  },
} satisfies Partial<Container>;

/** No limits: after a reboot every pod of the node starts at once, and a tight one kills the agent just then. */
export const agentContainer = {
  resources: { requests: { cpu: "10m", memory: "32Mi" } },
  terminationMessagePolicy: "FallbackToLogsOnError",
} satisfies Partial<Container>;

const configMount = (spec: MultusSpec) =>
  hostMount("cni-config", spec.cniConfigDir, { at: "/host/etc/cni/net.d", type: "DirectoryOrCreate" });

/** The binary is swapped in by rename, which `cp` would not do. */
const installer = (flavor: string, image: string, binDir: string): Container => ({
  name: "install",
  image,
  command: ["/usr/src/multus-cni/bin/install_multus", "--type", flavor, "--dest-dir", binDir],
  ...agentContainer,
  ...plainRoot,
});

function thinPod(spec: MultusSpec, multus: MultusInstallSpec, image: string, apiServer: EnvVar[]): PodSpec {
  const config = configMount(spec);
  const bin = hostMount("cni-bin", spec.cniBinDir, { at: "/host/opt/cni/bin", type: "DirectoryOrCreate" });
  // With no --cni-version it takes the primary network's; any other would be fatal.
  const args = [
    "--multus-conf-file=auto",
    // Also what turns on the loop that renews the token and follows the primary network's file.
    "--cleanup-config-on-exit=true",
    "--skip-multus-binary-copy=true",
    `--multus-kubeconfig-file-host=${spec.cniConfigDir}/multus.d/multus.kubeconfig`,
    `--additional-bin-dir=${spec.cniBinDir}`,
    `--multus-log-level=${multus.logLevel}`,
    ...(multus.primaryConfigFile ? [`--multus-master-cni-file-name=${multus.primaryConfigFile}`] : []),
    ...(spec.namespaceIsolation
      ? ["--namespace-isolation=true", `--global-namespaces=${spec.globalNamespaces.join()}`]
      : []),
  ];
  return {
    ...nodeAgent,
    initContainers: [{ ...installer("thin", image, "/host/opt/cni/bin"), volumeMounts: mountsOf(bin) }],
    containers: [
      {
        name: "multus",
        image,
        command: ["/thin_entrypoint"],
        args,
        env: apiServer,
        ...agentContainer,
        ...plainRoot,
        volumeMounts: mountsOf(config, bin),
      },
    ],
    volumes: volumesOf(config, bin),
  };
}

function thickPod(spec: MultusSpec, multus: MultusInstallSpec, image: string, apiServer: EnvVar[]): PodSpec {
  const type = "DirectoryOrCreate";
  const propagation = "HostToContainer";
  // The daemon runs plugins inside the node's root, so their folder has one path in both.
  const bin = hostMount("cni-bin", spec.cniBinDir, { type });
  const mounts = [
    configMount(spec),
    bin,
    hostMount("node-configs", nodeConfigDir, { type, readOnly: true }),
    hostMount("root", "/", { at: "/hostroot", propagation }),
    hostMount("run", "/run", { at: "/host/run" }),
    hostMount("netns", "/run/netns", { type, propagation }),
    hostMount("device-info", "/run/k8s.cni.cncf.io", { type }),
    hostMount("cache", "/var/lib/cni/multus", { type }),
    hostMount("kubelet", "/var/lib/kubelet", { type, propagation }),
  ];
  const settings = stableJson({
    // From 0.4.0 on, the daemon refuses a primary network of an older version.
    cniVersion: "0.3.1",
    multusConfigFile: "auto",
    multusMasterCNI: multus.primaryConfigFile,
    cniConfigDir: "/host/etc/cni/net.d",
    multusAutoconfigDir: "/host/etc/cni/net.d",
    chrootDir: "/hostroot",
    socketDir: "/host/run/multus/",
    binDir: spec.cniBinDir,
    logLevel: multus.logLevel,
    logToStderr: true,
    ...(spec.namespaceIsolation && { namespaceIsolation: true, globalNamespaces: spec.globalNamespaces.join() }),
  });
  const variables = {
    MULTUS_NODE_NAME: fromField("spec.nodeName"),
    settings,
    linked_dirs: distributions[spec.distribution].linkedDirs.join(" "),
  };
  return {
    ...nodeAgent,
    hostPID: true,
    initContainers: [{ ...installer("thick", image, spec.cniBinDir), volumeMounts: mountsOf(bin) }],
    containers: [
      {
        name: "multus",
        image,
        command: ["/bin/sh", "-c", readShell("multus/host/thick-pod.sh")],
        env: [...env(variables), ...apiServer],
        ...agentContainer,
        ...privileged,
        volumeMounts: mountsOf(...mounts),
      },
    ],
    volumes: volumesOf(...mounts),
  };
}

export const multusPod = (spec: MultusSpec, multus: MultusInstallSpec, image: string, apiServer: EnvVar[]): PodSpec =>
  (multus.flavor === "thick" ? thickPod : thinPod)(spec, multus, image, apiServer);
