import { baseArgs, calico, contiv, hostKey, mesh, multus, unknown, withNodeA } from "../../support/summaries";
import { describePolicy } from "./cases";

const all = () => [mesh(), calico(), contiv(), multus()];
const bastion = { host: "192.0.2.254" };
const zones = { rack: { transferCidr: "192.168.9.0/24", interfaces: { a: "eno2", b: "eno2" } } };

describePolicy("require-host-key", {
  "passes pinned hosts": [all, []],
  "passes a pinned bastion": [() => [mesh({ ssh: { proxy: { ...bastion, hostKey } } })], []],
  "passes a node and a bastion that knownHosts pins": [
    () => [mesh({ ...withNodeA({ hostKey: undefined }), ssh: { proxy: bastion, knownHosts: `192.0.2.* ${hostKey}` } })],
    [],
  ],
  "passes a Calico node that is not logged in to": [() => [calico({ nodes: { w1: {} } })], []],
  "passes an offline node": [() => [mesh(withNodeA({ hostKey: undefined, offline: true }))], []],
  "stops a node of each component": [
    () => [
      mesh(withNodeA({ hostKey: undefined })),
      calico({ nodes: { w1: { host: "192.0.2.21" } } }),
      contiv({ nodes: { ...baseArgs.contiv.nodes, w2: { host: "192.0.2.22" } } }),
      multus({ nodes: { w3: { host: "192.0.2.23" } } }),
    ],
    [
      /^KubenetMesh "mesh" logs in to a with no pinned host key\. Set each node's hostKey/,
      /^CalicoNetwork "calico" logs in to w1 /,
      /^ContivNetwork "contiv" logs in to w2 /,
      /^MultusAttachments "multus" logs in to w3 /,
    ],
  ],
  "stops a bastion": [() => [mesh({ ssh: { proxy: bastion } })], [/a and b through a bastion.*ssh\.proxy\.hostKey/]],
  "stops a node whose host is unknown": [() => [mesh(withNodeA({ host: unknown, hostKey: undefined }))], [/to a /]],
  "spares the node in its exceptions, and no other": [
    () => [mesh({ ssh: { proxy: bastion } })],
    [/reaches b through/],
    { exceptions: ["mesh/a", "other/b"] },
  ],
});

describePolicy("no-ssh-passwords", {
  "passes the agent": [all, []],
  "names a node's password": [
    () => [mesh(withNodeA({ ssh: { password: "x" } }))],
    [/to reach a\. Use ssh\.privateKey/],
  ],
  "names a bastion's": [() => [mesh({ ssh: { proxy: { ...bastion, password: "x" } } })], [/to reach a and b\./]],
});

describePolicy("max-offline-nodes", {
  "passes with none": [all, []],
  "names them": [
    () => [mesh(withNodeA({ offline: true })), calico({ nodes: { w1: { offline: true } } })],
    [/has a offline, and the limit is 0\. Bring/, /has w1 offline/],
  ],
  "passes at the limit": [() => [mesh(withNodeA({ offline: true }))], [], { max: 1 }],
});

const from = (...registries: string[]) => ({ registries });
const mirror = "registry.example.com/mirror";
const calicoNode = (node: string) => [calico({ images: { registry: mirror, node } })];

describePolicy("allowed-registries", {
  "allows all while it is empty": [all, []],
  "passes a mirror": [
    () => [calico({ images: { registry: mirror } }), multus({ images: { registry: mirror } })],
    [],
    from("Registry.example.com"),
  ],
  "stops upstream's": [
    () => [calico(), multus()],
    [/quay\.io\/calico\/node:v3\.32\.1, from no allowed registry\. Set images\.registry to registry/, /busybox/],
    from(mirror),
  ],
  "is not fooled by a longer host": [
    () => calicoNode("registry.example.com.test/node:1"),
    [/no allowed/],
    from("registry.example.com"),
  ],
  "is not fooled by a longer path": [() => calicoNode(`${mirror}-2/node:1`), [/no allowed/], from(mirror)],
  "reads a short name as Docker Hub's": [() => calicoNode("calico/node:1"), [], from(mirror, "docker.io/calico")],
  "reads a bare name as Docker Hub's library": [() => calicoNode("node:1"), [], from(mirror, "docker.io/library")],
  "stops a missing tag": [() => calicoNode(`${mirror}/node`), [/floats\. Set images\.node /], from(mirror)],
  "passes a digest": [() => calicoNode(`${mirror}/node:latest@sha256:${"a".repeat(64)}`), [], from(mirror)],
  "stops Contiv's default Open vSwitch": [
    () => [contiv()],
    [/ovs:latest, whose tag floats/],
    from("docker.io", "quay.io"),
  ],
});

describePolicy("require-encryption", {
  "passes WireGuard": [() => [mesh(), calico({ wireguard: true })], []],
  "passes a Calico that someone else installs": [() => [calico({ install: false })], []],
  "names a zone, Calico and Contiv": [
    () => [mesh({ zones }), calico(), contiv()],
    [/zone rack\. Remove the zone, or add "mesh\/rack"/, /Set wireguard to true/, /Contiv cannot encrypt/],
  ],
  "spares its exceptions": [() => [mesh({ zones }), calico()], [], { exceptions: ["mesh/rack", "calico"] }],
});

const router = { address: "192.0.2.100", asNumber: 65000 };
const routed = { pools: { pods: { cidr: "10.244.0.0/16", encapsulation: "ipip" } } };

describePolicy("require-bgp-password", {
  "passes with no BGP": [all, []],
  "passes passwords": [
    () => [
      calico({
        ...routed,
        bgp: { nodeMesh: true, nodeMeshPassword: "x", peers: { tor: { ...router, password: "y" } } },
      }),
    ],
    [],
  ],
  "names peers": [
    () => [
      calico({
        bgp: { peers: { tor: router } },
        nodes: { w1: { peers: { rack: { ...router, address: "192.0.2.101" } } } },
      }),
    ],
    [/for bgp\.peers\.tor and nodes\.w1\.peers\.rack\. Set each/],
  ],
  "names the node mesh": [() => [calico(routed)], [/Set bgp\.nodeMeshPassword/]],
  "names Contiv's sessions": [
    () => [
      contiv({
        netMode: "vlan",
        vlanInterface: "eno2",
        bgp: { neighbors: { m1: { routerAddress: "198.51.100.2/24", address: "198.51.100.1" } } },
      }),
    ],
    [/Contiv takes no password/],
  ],
});

describePolicy("require-typha-tls", {
  "passes with no Typha, and with TLS": [
    () => [calico(), calico({ typha: { tls: { secrets: { server: "server", client: "client" } } } }, "other")],
    [],
  ],
  "names Typha without": [() => [calico({ typha: {} })], [/without TLS.*Set typha\.tls/]],
});

describePolicy("no-end-of-life", {
  "names only Contiv by default": [all, [/^ContivNetwork .*Move to/]],
  "passes the oldest release itself": [() => [calico(), multus()], [], { oldestCalico: "3.32", oldestMultus: "4.3.0" }],
  "compares versions as numbers": [
    () => [calico({ version: "3.31.7" }), multus()],
    [/Calico 3\.31\.7, and the oldest allowed is 3\.31\.10/, /Multus 4\.3\.0/],
    { oldestCalico: "3.31.10", oldestMultus: "4.10" },
  ],
});

describePolicy("require-verify", {
  "passes the default": [all, []],
  "names each component": [
    () => [mesh, calico, contiv, multus].map((make) => make({ verify: false })),
    [/^KubenetMesh.*Remove verify: false/, /^Calico/, /^Contiv/, /^Multus/],
  ],
});

const anyUse = { maxUsedPercent: 1 };

describePolicy("address-headroom", {
  "passes roomy plans": [all, []],
  "passes at the limit": [
    () => [mesh({ podCidr: "172.18.0.0/22", serviceCidr: "172.18.3.0/24" })],
    [],
    { maxUsedPercent: 100 },
  ],
  "leaves out the slices of services": [
    () => [mesh({ serviceCidr: "172.18.192.0/18" })],
    [/uses 2 of 191 node indexes, which is over 1%\. Widen podCidr/],
    anyUse,
  ],
  "knows that the tunnel network limits indexes too": [
    () => [mesh({ nodePrefixLength: 28 })],
    [/2 of 14 node/],
    anyUse,
  ],
  "names a zone": [
    () => [mesh({ zones: { rack: { ...zones.rack, transferCidr: "192.168.9.0/30" } } })],
    [/2 of 2 addresses of zones\.rack/],
  ],
  "counts Calico's blocks in enabled pools": [
    () => [
      calico({
        pools: { small: { cidr: "10.244.0.0/25" }, old: { cidr: "10.244.128.0/17", disabled: true } },
        nodes: { w1: {}, w2: {} },
      }),
    ],
    [/2 of 2 IPv4 blocks.*Add a pool/],
  ],
  "counts Contiv's host network": [
    () => [contiv({ networks: { contivh1: { subnet: "10.233.128.0/30" } } })],
    [/1 of 1 addresses of networks\.contivh1/],
  ],
});
