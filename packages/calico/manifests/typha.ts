import type { types } from "@pulumi/kubernetes";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import {
  env,
  mountsOf,
  nodeAgent,
  pullSecretsOf,
  scrapeAnnotations,
  seccomp,
  volumesOf,
} from "../../core/manifests/pods";
import type { CalicoSpec, CalicoTyphaSpec } from "../spec";
import { accounts } from "./rbac";
import * as wire from "./wiring";

export const typhaName = "calico-typha";

const port = 5473;
const shutdownSeconds = 300;

export const typhaService: types.input.core.v1.ServiceSpec = {
  selector: selectorLabels(typhaName),
  ports: [{ name: typhaName, port, protocol: "TCP", targetPort: typhaName }],
};

export function typhaDeployment(
  spec: CalicoSpec,
  typha: CalicoTyphaSpec,
  wiring: wire.Wiring,
): types.input.apps.v1.DeploymentSpec {
  const { mounts, ca, cert, key } = wire.typhaIdentity(spec, wiring, "server");
  const probe = (path: string) => ({ httpGet: { host: "localhost", port: 9098, path }, timeoutSeconds: 10 });
  const tls = {
    TYPHA_CAFILE: ca,
    TYPHA_SERVERCERTFILE: cert,
    TYPHA_SERVERKEYFILE: key,
    TYPHA_CLIENTCN: typha.tls?.clientName,
  };
  const variables = env({
    TYPHA_DATASTORETYPE: "kubernetes",
    TYPHA_CONNECTIONREBALANCINGMODE: "kubernetes",
    TYPHA_K8SNAMESPACE: spec.namespace,
    TYPHA_HEALTHENABLED: true,
    TYPHA_LOGSEVERITYSCREEN: "info",
    TYPHA_LOGFILEPATH: "none",
    TYPHA_LOGSEVERITYSYS: "none",
    TYPHA_SHUTDOWNTIMEOUTSECS: shutdownSeconds,
    TYPHA_PROMETHEUSMETRICSENABLED: spec.metrics,
    TYPHA_PROMETHEUSMETRICSPORT: typha.metricsPort,
    ...tls,
    USE_POD_CIDR: spec.ipam?.hostLocal ? true : undefined,
    ...wire.apiServerVariables(spec, wiring),
  });
  const container = {
    name: typhaName,
    image: spec.images.typha,
    ports: [{ name: typhaName, containerPort: port, protocol: "TCP" }],
    env: [
      ...variables,
      ...wire.keptVariable(spec, "TYPHA_MAXCONNECTIONSLOWERLIMIT"),
      ...wire.emptyVariables(spec.adopt && !typha.tls ? Object.keys(tls) : []),
    ],
    livenessProbe: { ...probe("/liveness"), initialDelaySeconds: 30, periodSeconds: 30 },
    readinessProbe: { ...probe("/readiness"), periodSeconds: 10 },
    securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false },
    volumeMounts: mountsOf(...mounts),
  };
  return {
    replicas: typha.replicas,
    selector: { matchLabels: selectorLabels(typhaName) },
    // Old pods hand their clients over slowly, so all new ones start at once, wherever the port is free.
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "100%", maxUnavailable: 1 } },
    template: {
      metadata: {
        labels: objectLabels("calico", typhaName),
        annotations: {
          "cluster-autoscaler.kubernetes.io/safe-to-evict": "true",
          ...scrapeAnnotations(spec, typha.metricsPort),
        },
      },
      spec: {
        // calico-node waits for Typha, so Typha too must run on nodes that have no network yet.
        ...nodeAgent,
        ...pullSecretsOf(spec),
        tolerations: [
          { operator: "Exists", effect: "NoSchedule" },
          { operator: "Exists", effect: "NoExecute", key: "node.kubernetes.io/not-ready" },
          { operator: "Exists", key: "CriticalAddonsOnly" },
        ],
        priorityClassName: "system-cluster-critical",
        serviceAccountName: accounts.node,
        securityContext: { ...seccomp, fsGroup: 65534 },
        terminationGracePeriodSeconds: shutdownSeconds,
        containers: [container],
        volumes: volumesOf(...mounts),
      },
    },
  };
}
