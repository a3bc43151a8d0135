// Warns of a global policy that takes away what every cluster needs.
import { entryOf } from "../../core/records";
import type { Report } from "../../core/report";
import { type Connection, droppedBy, type Pod } from "../plan/verdict";
import type { CalicoSpec } from "../spec";

const plainPod: Pod = { namespace: "default", labels: {}, serviceAccount: "default" };
const dnsPod: Pod = { namespace: "kube-system", labels: { "k8s-app": "kube-dns" }, serviceAccount: "coredns" };

const query: Connection = { protocol: "UDP", from: plainPod, to: dnsPod, port: 53, serviceNamespace: "kube-system" };
const apiCall: Connection = { protocol: "TCP", from: dnsPod, serviceNamespace: "default" };

const spareSystem = `Set its namespaceSelector to "projectcalico.org/name != 'kube-system'"`;

const needs = [
  {
    direction: "egress",
    connection: query,
    loss: "would cut off DNS: nothing in the args lets pods send queries. Allow egress to UDP and TCP port 53.",
  },
  {
    direction: "ingress",
    connection: query,
    loss: `would cut off DNS: nothing in the args lets queries into kube-system. ${spareSystem}, or allow port 53.`,
  },
  {
    direction: "egress",
    connection: apiCall,
    loss: `would cut off kube-system: nothing in the args lets its pods reach the API server. ${spareSystem}.`,
  },
] as const;

export function warnOfCutOffs(spec: CalicoSpec, report: Report): void {
  for (const { direction, connection, loss } of needs) {
    const key = droppedBy(spec, direction, connection);
    if (key !== undefined && entryOf(spec.policies ?? {}, key).namespace === undefined) report.warn([key], loss);
  }
}
