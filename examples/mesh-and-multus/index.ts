import { KubenetMesh, MultusAttachments } from "pulumi-podnet";

const ssh = { user: "admin" };
const hosts = { control: { host: "192.0.2.1" }, worker1: { host: "192.0.2.2" }, worker2: { host: "192.0.2.3" } };
const [podCidr, serviceCidr] = ["172.18.0.0/16", "10.96.0.0/12"];

const mesh = new KubenetMesh("pods", {
  podCidr,
  serviceCidr,
  ssh,
  nodes: {
    control: { ...hosts.control, index: 1 },
    worker1: { ...hosts.worker1, index: 2 },
    worker2: { ...hosts.worker2, index: 3 },
  },
});

const multus = new MultusAttachments(
  "extra",
  {
    version: "4.3.0",
    reservedCidrs: [podCidr, serviceCidr],
    ssh,
    nodes: hosts,
    attachments: {
      storage: {
        macvlan: { master: "eno2", mtu: 9000 },
        ipam: { whereabouts: { range: "10.56.0.0/24", exclude: ["10.56.0.0/28"] } },
        nodes: { worker1: {}, worker2: {} },
      },
    },
  },
  // Multus wraps the mesh's CNI file, so it comes after the mesh and goes before it.
  { dependsOn: mesh },
);

export const { attachments } = multus;
