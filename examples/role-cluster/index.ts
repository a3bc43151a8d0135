import { KubenetMesh } from "pulumi-podnet";

const mesh = new KubenetMesh("emc", {
  podCidr: "172.18.0.0/16",
  // Slices 192 to 255 are for Services and slice 191 is the zone's, which leaves the indexes 1 to 190.
  serviceCidr: "172.18.192.0/18",
  nodes: {
    "emc-master": { index: 100, host: "192.0.2.100" },
    dione: { index: 101, host: "198.51.100.11" },
    helene: { index: 102, host: "198.51.100.12" },
    "emc-stats": { index: 120, host: "203.0.113.20" },
  },
  // These two share a cable, and route over it with no encryption.
  zones: {
    encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } },
  },
});

export const { nodes, graph } = mesh;
