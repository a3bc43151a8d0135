import { KubenetMesh } from "pulumi-podnet";

const mesh = new KubenetMesh("pods", {
  podCidr: "172.18.0.0/16",
  rollout: "atomic",
  podCidrV6: "fd00:18::/48",
  serviceCidr: "172.18.192.0/18",
  usePresharedKey: true,
  nodes: {
    // These tunnel to each other over the cloud's private network, and to the rest over their public addresses.
    cloud1: { index: 1, host: "192.0.2.1", endpoint: "192.0.2.1", site: "cloud", siteEndpoint: "10.1.0.1" },
    cloud2: { index: 2, host: "192.0.2.2", endpoint: "192.0.2.2", site: "cloud", siteEndpoint: "10.1.0.2" },

    // Two machines behind one router, which forwards a port to each one's sshd.
    desk1: { index: 11, host: "198.51.100.1", ssh: { port: 2201 }, behindNat: true, relays: ["cloud1", "cloud2"] },
    desk2: { index: 12, host: "198.51.100.1", ssh: { port: 2202 }, behindNat: true, relays: ["cloud1", "cloud2"] },

    // Every pod can reach the devices on this machine's LAN.
    home: { index: 21, host: "203.0.113.1", behindNat: true, relay: "cloud2", routes: ["192.168.7.0/24"] },
  },
  zones: {
    // While the cable is out, the two desks talk through their relay.
    office: { transferCidr: "172.18.191.0/24", interfaces: { desk1: "eno2", desk2: "eno2" }, fallback: true },
  },
  externalPeers: {
    // On the laptop: wg genkey | tee private.key | wg pubkey
    laptop: { index: 200, publicKey: "3x8VrGZBJn0y0n3Kq0VGm0Vx1c5t8Zr7m1o2Yw5dQWc=" },
  },
});

export const { graph } = mesh;
export const laptopConfig = mesh.externalPeers.laptop.config;
