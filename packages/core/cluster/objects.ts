// The parts of Kubernetes' objects that checks of a live cluster read.
import { compareText } from "../records";

export interface LiveMetadata {
  readonly name: string;
  readonly namespace?: string;
  readonly uid?: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

interface Condition {
  readonly type: string;
  readonly status: string;
}

export interface LiveNode {
  readonly metadata: LiveMetadata;
  readonly status?: {
    readonly conditions?: readonly Condition[];
    readonly addresses?: readonly { readonly type: string; readonly address: string }[];
  };
}

interface ContainerState {
  readonly waiting?: { readonly reason?: string; readonly message?: string };
  readonly terminated?: { readonly exitCode: number; readonly reason?: string; readonly message?: string };
}

export interface LivePod {
  readonly metadata: LiveMetadata;
  readonly spec: { readonly nodeName?: string; readonly hostNetwork?: boolean };
  readonly status?: {
    readonly phase?: string;
    /** Set where the kubelet has refused or ended the pod. */
    readonly reason?: string;
    readonly message?: string;
    readonly podIPs?: readonly { readonly ip: string }[];
    readonly conditions?: readonly Condition[];
    readonly containerStatuses?: readonly {
      readonly restartCount?: number;
      readonly state?: ContainerState;
      readonly lastState?: ContainerState;
    }[];
  };
}

const readiness = ({ status }: LiveNode | LivePod) => status?.conditions?.find(({ type }) => type === "Ready")?.status;

export const isReady = (object: LiveNode | LivePod): boolean => readiness(object) === "True";

/** Its kubelet has stopped reporting. A node that only lacks a network is not ready either, but says so. */
export const isSilent = (node: LiveNode): boolean => (readiness(node) ?? "Unknown") === "Unknown";

export const hasLabels = ({ metadata }: LiveNode, labels: Readonly<Record<string, string>>): boolean =>
  Object.entries(labels).every(([key, value]) => metadata.labels?.[key] === value);

export const internalAddressesOf = ({ status }: LiveNode): string[] =>
  (status?.addresses ?? []).filter(({ type }) => type === "InternalIP").map(({ address }) => address);

/** In the order of the nodes' names. The API server lists pods by their own names, which end in chance letters. */
export const byNode = (pods: readonly LivePod[]): Map<string, LivePod> =>
  new Map(pods.map((pod) => [pod.spec.nodeName ?? "", pod] as const).sort(([a], [b]) => compareText(a, b)));

export const addressesOf = ({ status }: LivePod): string[] => (status?.podIPs ?? []).map(({ ip }) => ip);

export const hasEnded = ({ status }: LivePod): boolean => ["Succeeded", "Failed"].includes(status?.phase ?? "");

/** What the pod's container wrote to /dev/termination-log. */
export const lastWordsOf = ({ status }: LivePod): string | undefined =>
  status?.containerStatuses?.[0]?.state?.terminated?.message;

/** What keeps the pod's container from running, in one line, if the kubelet has said so. */
export function troubleOf(pod: LivePod | undefined): string | undefined {
  const { state, lastState } = pod?.status?.containerStatuses?.[0] ?? {};
  const ended = state?.terminated ?? lastState?.terminated;
  const text = pod?.status?.message ?? ended?.message ?? ended?.reason ?? state?.waiting?.message;
  return text?.trim().split("\n").at(-1)?.replace(/\.$/, "");
}
