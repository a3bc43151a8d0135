import { CalicoNetwork } from "pulumi-podnet";

// With `files`, every node of the cluster is listed. With no key or password, the SSH agent logs in.
const calico = new CalicoNetwork("calico", {
  version: "3.32.1",
  podCidr: "10.233.64.0/18",
  serviceCidr: "10.233.0.0/18",
  pools: { "default-pool": { cidr: "10.233.64.0/18", blockSize: 24, encapsulation: "ipip" } },
  etcd: {
    endpoints: ["https://192.0.2.10:2379"],
    files: {
      ca: "/etc/ssl/etcd/ssl/ca.pem",
      cert: "/etc/ssl/etcd/ssl/node-{node}.pem",
      key: "/etc/ssl/etcd/ssl/node-{node}-key.pem",
    },
  },
  ssh: { user: "admin" },
  nodes: {
    control: { host: "192.0.2.10" },
    worker1: { host: "192.0.2.21" },
    worker2: { host: "192.0.2.22" },
  },
});

export const { pools, ready } = calico;
