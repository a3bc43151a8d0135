import { ContivNetwork } from "pulumi-podnet";

// The cluster is the one of your kubeconfig, and the SSH agent logs in.
const contiv = new ContivNetwork("contiv", {
  version: "1.2.1",
  // Contiv is abandoned: no release works with containerd, CRI-O or Kubernetes after 1.15.
  acceptEndOfLife: true,
  containerRuntime: "docker",
  podCidr: "10.233.64.0/18",
  serviceCidr: "10.233.0.0/18",
  apiServer: { host: "192.0.2.10", port: 6443 },
  ssh: { user: "admin" },
  nodes: {
    master1: { host: "192.0.2.10", address: "192.0.2.10", controlPlane: true },
    worker1: { host: "192.0.2.21" },
    worker2: { host: "192.0.2.22" },
  },
  // A pod joins with the labels io.contiv.tenant=shop, io.contiv.network=front and io.contiv.net-group=web.
  tenants: { shop: {} },
  networks: { front: { tenant: "shop", subnet: "10.240.0.0/24", gateway: "10.240.0.1" } },
  endpointGroups: { web: { network: "front", ipPool: "10.240.0.10-10.240.0.99" } },
});

export const { apiProxyUrls, apiProxyCertificate, adminPassword } = contiv;
