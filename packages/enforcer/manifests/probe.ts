// The two pods that `verify` starts on each node, and the policy between them.
import {
  type Container,
  literal,
  type PodSpec,
  probeContainer,
  pullSecretsOf,
  seccomp,
} from "../../core/manifests/pods";
import { readShell, type ShellValue, shellVariables } from "../../core/scripts";
import type { EnforcerSpec } from "../spec";
import { agentName } from "./agent";

export const probeName = "enforcer-probe";
export const serverName = `${probeName}-server`;
export const clientName = `${probeName}-client`;

const ports = { allowed_port: 8080, denied_port: 8081 };

/** It meets Pod Security's level `restricted`. */
function probePod(
  spec: EnforcerSpec,
  script: string,
  variables: Record<string, ShellValue>,
  more?: Partial<Container>,
): PodSpec {
  const code = `${shellVariables({ ...ports, ...variables })}\n${readShell(`enforcer/host/${script}.sh`)}`;
  return {
    ...pullSecretsOf(spec),
    // This account surely exists. The pod gets no token of it.
    serviceAccountName: agentName,
    securityContext: { ...seccomp, runAsNonRoot: true, runAsUser: 65534 },
    containers: [
      { name: script, image: spec.images.busybox, command: ["sh", "-c", literal(code)], ...probeContainer, ...more },
    ],
  };
}

const readinessProbe = { httpGet: { port: ports.denied_port, path: "/hosts" }, periodSeconds: 1, timeoutSeconds: 5 };

/** It is ready once the denied port answers the kubelet, to which no policy applies. */
export const serverPod = (spec: EnforcerSpec): PodSpec => probePod(spec, "server", {}, { readinessProbe });

export const clientPod = (spec: EnforcerSpec, addresses: readonly string[], patienceSeconds: number): PodSpec =>
  probePod(spec, "client", { addresses: addresses.join(" "), patience: patienceSeconds });

const probes = { matchExpressions: [{ key: "k8s-app", operator: "In", values: [serverName, clientName] }] };
const allowed = [{ protocol: "TCP", port: ports.allowed_port }];

/**
 * Policies add up. Since this one covers both directions, it lets the probes through a default deny of either, and still
 * denies where the namespace allows everything in one. Answers pass only if the kernel remembers the first verdict.
 */
export const probePolicy = {
  podSelector: probes,
  policyTypes: ["Ingress", "Egress"],
  ingress: [{ from: [{ podSelector: probes }], ports: allowed }],
  egress: [{ to: [{ podSelector: probes }], ports: allowed }],
};
