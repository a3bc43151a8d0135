import * as k8s from "@pulumi/kubernetes";
import { MultusAttachments } from "pulumi-podnet";

const multus = new MultusAttachments("home", {
  version: "4.3.0",
  distribution: "k3s",
  // Over SSH, these get the VLAN link and the plugins that k3s does not bring.
  ssh: { user: "admin" },
  nodes: { nuc: { host: "192.0.2.11" }, pi: { host: "192.0.2.12" } },
  attachments: {
    iot: {
      macvlan: { vlanId: 30 },
      ipam: { static: {} },
      nodes: { nuc: { master: "enp3s0" }, pi: { master: "eth0" } },
    },
  },
});

const labels = { app: "home-assistant" };

new k8s.apps.v1.Deployment("home-assistant", {
  spec: {
    selector: { matchLabels: labels },
    // Two pods cannot have the address at once.
    strategy: { type: "Recreate" },
    template: {
      metadata: {
        labels,
        annotations: multus.podAnnotations([{ name: "iot", ips: ["192.168.30.10/24"], mac: "02:00:00:00:30:10" }]),
      },
      spec: {
        nodeSelector: multus.nodeSelector(["iot"]),
        containers: [{ name: "home-assistant", image: "homeassistant/home-assistant:stable" }],
      },
    },
  },
});
