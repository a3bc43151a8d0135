import { KubenetMesh } from "pulumi-podnet";

// With no key or password, the SSH agent logs in.
const mesh = new KubenetMesh("pods", {
  podCidr: "172.18.0.0/16",
  rollout: "atomic",
  ssh: { user: "admin" },
  nodes: {
    control: { index: 1, host: "192.0.2.1" },
    worker1: { index: 2, host: "192.0.2.2" },
    worker2: { index: 3, host: "192.0.2.3" },
  },
});

export const { nodes, graph } = mesh;
