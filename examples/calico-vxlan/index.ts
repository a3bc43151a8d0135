import { CalicoNetwork } from "pulumi-podnet";

// The cluster is the one in your kubeconfig. Its nodes turn Ready during `pulumi up`.
const calico = new CalicoNetwork("calico", {
  version: "3.32.1",
  podCidr: "10.233.64.0/18",
  serviceCidr: "10.233.0.0/18",
  underlayMtu: 1500,
});

export const { pools, ready } = calico;
