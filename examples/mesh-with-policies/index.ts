import * as k8s from "@pulumi/kubernetes";
import { KubenetMesh, NetworkPolicyEnforcer } from "pulumi-podnet";

const mesh = new KubenetMesh("pods", {
  podCidr: "172.18.0.0/16",
  serviceCidr: "10.96.0.0/12",
  ssh: { user: "admin" },
  nodes: {
    control: { host: "192.0.2.1", index: 1 },
    worker1: { host: "192.0.2.2", index: 2 },
    worker2: { host: "192.0.2.3", index: 3 },
  },
});

// Its probes are pods, so it comes after the mesh.
const enforcer = new NetworkPolicyEnforcer("policies", { version: "1.1.1" }, { dependsOn: mesh });

const shop = new k8s.core.v1.Namespace("shop", { metadata: { name: "shop" } });

// The shop's pods admit each other, and the nodes: the API server calls a webhook from its node's tunnel address.
new k8s.networking.v1.NetworkPolicy("shop-only", {
  metadata: { namespace: shop.metadata.name },
  spec: {
    podSelector: {},
    policyTypes: ["Ingress"],
    ingress: [{ from: [{ podSelector: {} }, { ipBlock: { cidr: "172.18.0.0/24" } }] }],
  },
});

export const enforced = enforcer.ready;
