import { MultusAttachments } from "pulumi-podnet";

// The primary network, flannel in the role, stays eth0 and needs no attachment.
const multus = new MultusAttachments("multus", {
  version: "4.3.0",
  attachments: {
    "macvlan-networkobj": {
      // The role's "vepa" works only behind a switch that reflects frames.
      macvlan: { master: "eth2", mode: "bridge" },
      // The role's host-local would give pods on two nodes the same address.
      ipam: {
        whereabouts: {
          range: "192.168.166.0/24",
          rangeStart: "192.168.166.11",
          rangeEnd: "192.168.166.30",
          gateway: "192.168.166.1",
        },
      },
      // In place of the role's second default route: what is sent from this address leaves by the gateway.
      sbr: {},
    },
  },
  testPod: {},
});

export const { attachments } = multus;
