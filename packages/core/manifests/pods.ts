import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";

export type PodSpec = types.input.core.v1.PodSpec;
export type Container = types.input.core.v1.Container;
export type EnvVar = types.input.core.v1.EnvVar;
export type Volume = types.input.core.v1.Volume;
export type VolumeMount = types.input.core.v1.VolumeMount;
export type DaemonSetSpec = types.input.apps.v1.DaemonSetSpec;

export const linuxOnly = { "kubernetes.io/os": "linux" };

/** A pod that brings a node's network up: it needs no CNI, runs on NotReady and tainted nodes, and is evicted last. */
export const nodeAgent = {
  hostNetwork: true,
  nodeSelector: linuxOnly,
  tolerations: [{ operator: "Exists" }],
  priorityClassName: "system-node-critical",
} satisfies Partial<PodSpec>;

export const privileged = { securityContext: { privileged: true } } satisfies Partial<Container>;

export const seccomp = { seccompProfile: { type: "RuntimeDefault" } };

/** The container of a check's short-lived pod, which needs no rights. */
export const probeContainer = {
  // A quota in the namespace refuses a pod that states none.
  resources: { requests: { cpu: "0", memory: "0" }, limits: { cpu: "1", memory: "64Mi" } },
  terminationMessagePolicy: "FallbackToLogsOnError",
  securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
} satisfies Partial<Container>;

export const pullSecretsOf = ({ pullSecrets }: { readonly pullSecrets: readonly string[] }): Partial<PodSpec> =>
  pullSecrets.length > 0 ? { imagePullSecrets: pullSecrets.map((name) => ({ name })) } : {};

export const scrapeAnnotations = ({ metrics }: { readonly metrics?: boolean }, port: number): Record<string, string> =>
  metrics ? { "prometheus.io/scrape": "true", "prometheus.io/port": String(port) } : {};

/** Kubernetes would expand `$(NAME)` in a value. */
export const literal = (text: string): string => text.replaceAll("$", () => "$$");

/** Limits a pod to the nodes of these names. A node's hostname label need not be its name. */
export const onNodes = (names: readonly string[]): types.input.core.v1.Affinity => ({
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      // A field selector takes one value, and terms are alternatives.
      nodeSelectorTerms: names.map((name) => ({
        matchFields: [{ key: "metadata.name", operator: "In", values: [name] }],
      })),
    },
  },
});

/** A path of the host, or a Secret: `volume` goes into the pod, and `mount` into each container that needs it. */
export interface HostMount {
  readonly volume: Volume;
  readonly mount: VolumeMount;
}

export interface HostMountOptions {
  /** The path inside the container. By default it is the host's. */
  readonly at?: string;
  readonly type?: "Directory" | "DirectoryOrCreate" | "File" | "FileOrCreate" | "Socket";
  readonly readOnly?: boolean;
  readonly propagation?: "HostToContainer" | "Bidirectional";
}

export const hostMount = (
  name: string,
  path: string,
  { at = path, type, readOnly, propagation }: HostMountOptions = {},
): HostMount => ({
  volume: { name, hostPath: { path, ...(type && { type }) } },
  mount: { name, mountPath: at, ...(readOnly && { readOnly }), ...(propagation && { mountPropagation: propagation }) },
});

export const secretMount = (name: string, secretName: Input<string>, mountPath: string): HostMount => ({
  volume: { name, secret: { secretName, defaultMode: 0o440 } },
  mount: { name, mountPath, readOnly: true },
});

export const volumesOf = (...mounts: HostMount[]): Volume[] => mounts.map(({ volume }) => volume);
export const mountsOf = (...mounts: HostMount[]): VolumeMount[] => mounts.map(({ mount }) => mount);

/** A variable's value that Kubernetes looks up. */
export interface EnvSource {
  readonly valueFrom: types.input.core.v1.EnvVarSource;
}

export const fromField = (fieldPath: string): EnvSource => ({ valueFrom: { fieldRef: { fieldPath } } });

export const fromConfigMap = (name: Input<string>, key: string): EnvSource => ({
  valueFrom: { configMapKeyRef: { name, key } },
});

export const fromSecret = (name: Input<string>, key: string): EnvSource => ({
  valueFrom: { secretKeyRef: { name, key } },
});

export type EnvValue = Input<string> | number | boolean | EnvSource | undefined;

// An Output answers to every property name, but owns none of them.
const isSource = (value: EnvValue): value is EnvSource =>
  typeof value === "object" && Object.hasOwn(value, "valueFrom");

/** A container's `env`, in the order given and without the undefined ones. */
export const env = (variables: Readonly<Record<string, EnvValue>>): EnvVar[] =>
  Object.entries(variables).flatMap(([name, value]): EnvVar[] => {
    if (value === undefined) return [];
    if (isSource(value)) return [{ name, ...value }];
    return [{ name, value: typeof value === "object" ? value : String(value) }];
  });
