// The pods that `verify` sends packets between, and the policy that lets them.
import { literal, type PodSpec, probeContainer, pullSecretsOf, seccomp } from "../../core/manifests/pods";
import { readShell, shellVariables } from "../../core/scripts";
import type { CalicoObject } from "../plan/objects";
import type { CalicoSpec } from "../spec";
import { accounts } from "./rbac";

export const probeName = "calico-probe";

/** The annotation that tells a pod where to send. */
export const probeTargetsKey = "pulumi-podnet/targets";

/** That of the discard service. */
const probePort = 9;

export function probePod(spec: CalicoSpec, patienceSeconds: number): PodSpec {
  const settings = shellVariables({
    port: probePort,
    patience: patienceSeconds,
    // Nodes that detect their MTU may rightly differ in it.
    allows_fragments: spec.podMtu === undefined,
  });
  const targets = { path: "targets", fieldRef: { fieldPath: `metadata.annotations['${probeTargetsKey}']` } };
  return {
    ...pullSecretsOf(spec),
    // For the policy to select, and for its pull secrets. The pod gets no token.
    serviceAccountName: accounts.node,
    securityContext: { ...seccomp, runAsNonRoot: true, runAsUser: 65534 },
    containers: [
      {
        name: probeName,
        image: spec.images.node,
        command: ["bash", "-c", literal(`${settings}\n${readShell("calico/host/probe.sh")}`)],
        ...probeContainer,
        readinessProbe: { exec: { command: ["cat", "/tmp/passed"] }, periodSeconds: 1, timeoutSeconds: 5 },
        volumeMounts: [
          { name: "probe", mountPath: "/probe" },
          { name: "tmp", mountPath: "/tmp" },
        ],
      },
    ],
    volumes: [
      { name: "probe", downwardAPI: { items: [targets] } },
      { name: "tmp", emptyDir: {} },
    ],
  };
}

/**
 * A tier ahead of all others, so that no policy of the cluster's applies to the probes, and the one policy in it.
 * They may send to each other's probe port, and do nothing else.
 *
 * @param owner Tells one stack's objects from those of a stack that takes Calico over.
 */
export function probePolicy({ namespace }: CalicoSpec, owner: string): [CalicoObject<object>, CalicoObject<object>] {
  const tier = `podnet-verify-${owner}`;
  const selector = [
    `projectcalico.org/namespace == '${namespace}'`,
    `projectcalico.org/serviceaccount == '${accounts.node}'`,
    `k8s-app == '${probeName}'`,
  ].join(" && ");
  const allow = {
    action: "Allow",
    protocol: "UDP",
    source: { selector },
    destination: { selector, ports: [probePort] },
  };
  const policy = { tier, order: 0, selector, types: ["Ingress", "Egress"], ingress: [allow], egress: [allow] };
  return [
    { kind: "Tier", name: tier, spec: { order: -1e9, defaultAction: "Deny" }, adopt: false },
    { kind: "GlobalNetworkPolicy", name: `${tier}.probes`, spec: policy, adopt: false },
  ];
}
