// The policies that compare components with each other.
import { calico, contiv, handWritten, madeBy, mesh, multus, unknown, withNodeA } from "../../support/summaries";
import { describePolicy } from "./cases";

const attached = (range: object, name = "multus") =>
  multus({ attachments: { storage: { macvlan: { master: "eno2" }, ipam: { whereabouts: range } } } }, name);
const poolOnly = (cidr: string) => calico({ install: false, pools: { extra: { cidr } } }, "extra");
const meshPods = { cidr: "172.18.0.0/16", disabled: true };
const besideMesh = () => calico({ pools: { pods: { cidr: "10.244.0.0/16" }, mesh: meshPods } });
const zones = { rack: { transferCidr: "10.56.0.0/24", interfaces: { a: "eno2", b: "eno2" } } };

describePolicy("no-overlapping-networks", {
  "passes ranges that stay apart": [() => [mesh(), calico(), contiv(), multus()], []],
  "passes neighbours": [() => [mesh(), attached({ range: "172.19.0.0/24" })], []],
  "stops pods on pods, once although a pool lies there too": [
    () => [mesh(), calico({ podCidr: "172.18.128.0/17" })],
    [
      /^CalicoNetwork "calico" collides with KubenetMesh "mesh": podCidr \(172\.18\.128\.0\/17\) overlaps its podCidr \(172\.18\.0\.0\/16\)\. Move/,
    ],
  ],
  "stops an attachment on services": [() => [calico(), attached({ range: "10.100.0.0/24" })], [/storage.*serviceCidr/]],
  "stops a zone on an attachment": [() => [multus(), mesh({ zones })], [/zones\.rack .* attachments\.storage/]],
  "stops IPv6": [
    () => [mesh({ podCidrV6: "fd00:18::/48" }), calico({ podCidrV6: "FD00:18:0:1::/64" })],
    [/podCidrV6 \(fd00:18:0:1::\/64\)/],
  ],
  "knows Contiv's other networks": [
    () => [contiv(), attached({ range: "172.19.1.0/24" }), attached({ range: "10.233.129.0/24" }, "second")],
    [/globals\.privateSubnet/, /networks\.contivh1/],
  ],
  "reads a raw attachment": [
    () => {
      const config = {
        cniVersion: "0.4.0",
        type: "bridge",
        bridge: "br9",
        ipam: { type: "host-local", subnet: "172.18.9.0/24" },
      };
      return [mesh(), multus({ attachments: { own: { raw: { config: JSON.stringify(config) } } } })];
    },
    [/attachments\.own \(172\.18\.9\.0\/24\)/],
  ],
  "stops with unknown hosts": [
    () => [mesh(withNodeA({ host: unknown })), attached({ range: "172.18.9.0/24" })],
    [/collides/],
  ],
  "passes a route to another cluster's pods": [() => [mesh(withNodeA({ routes: ["10.244.0.0/16"] })), calico()], []],
  "passes attachments that divide a subnet": [
    () => [
      attached({ range: "10.56.0.0/24", rangeEnd: "10.56.0.99" }),
      attached({ range: "10.56.0.0/24", rangeStart: "10.56.0.100", networkName: "other" }, "second"),
    ],
    [],
  ],
  "stops attachments that give out one address twice": [
    () => [multus(), attached({ range: "10.56.0.128/25" }, "second")],
    [/second\/storage.*gives out 10\.56\.0\.129 to 10\.56\.0\.254, and so does multus\/storage/],
  ],
  "passes a second Calico component that adds a pool": [
    () => [calico({ pools: { first: { cidr: "10.244.0.0/17" } } }), poolOnly("10.244.128.0/17")],
    [],
  ],
  "stops one whose pool is taken": [
    () => [calico(), poolOnly("10.244.128.0/17")],
    [/pools\.extra.*pools\.default-pool/],
  ],
  "passes a disabled pool that stands for another component's pods": [() => [mesh(), besideMesh()], []],
  "stops two such pools in one Calico, which would refuse the second": [
    () => [besideMesh(), calico({ install: false, pools: { again: meshPods } }, "extra")],
    [/pools\.again.*pools\.mesh/],
  ],
  "spares an exception, whichever comes first": [
    () => [mesh({}, "edge"), mesh(), mesh({}, "lab")],
    [],
    { exceptions: ["edge", "lab"] },
  ],
  "keeps stacks apart": [() => [mesh(), { ...mesh({}, "other"), stack: "staging" }], []],
  "does not compare a component with itself": [() => [mesh(), mesh()], []],
});

describePolicy("reserved-cidrs", {
  "passes while it is empty": [() => [mesh(), calico(), contiv(), multus()], []],
  "passes a disabled pool that keeps a reserved range out of NAT": [
    () => [besideMesh()],
    [],
    { cidrs: ["172.16.0.0/12"] },
  ],
  "passes other ranges, and a route to a reserved one": [
    () => [mesh(withNodeA({ routes: ["10.1.0.0/16"] }))],
    [],
    { cidrs: ["10.0.0.0/8", "fd00::/8"] },
  ],
  "stops each component": [
    () => [mesh({ zones }), calico(), contiv(), multus()],
    [
      /zones\.rack \(10\.56\.0\.0\/24\), which overlaps the reserved 10\.56\.0\.7\/32\. Choose/,
      /serviceCidr \(10\.96\.0\.0\/12\)/,
      /globals\.privateSubnet/,
      /attachments\.storage/,
    ],
    { cidrs: ["10.56.0.7/32", "10.100.0.0/16", "172.19.0.0/16"] },
  ],
  "stops a pool for load balancers outside podCidr": [
    () => [
      calico({ pools: { pods: { cidr: "10.244.0.0/16" }, lb: { cidr: "198.51.100.0/24", uses: ["loadBalancer"] } } }),
    ],
    [/pools\.lb/],
    { cidrs: ["198.51.100.0/24"] },
  ],
  "spares an attachment that is meant to be on the LAN": [
    () => [multus()],
    [],
    { cidrs: ["10.0.0.0/8"], exceptions: ["multus/storage"] },
  ],
});

const oneNode = (name: string, host: string) => mesh({ nodes: { [name]: { index: 1, host } } }, "second");
const daemonSet = (name: string) => handWritten("apps/v1:DaemonSet", name, {});
const twoInCluster = (provider: string) => [
  calico(),
  contiv(),
  madeBy(calico(), daemonSet("calico-node")),
  madeBy(contiv(), daemonSet("contiv-ovs")),
  { ...madeBy(contiv(), daemonSet("contiv-netplugin")), provider },
];

describePolicy("one-primary-network", {
  "passes Multus on a mesh": [() => [mesh(), multus({ nodes: { a: { host: "192.0.2.1" } } })], []],
  "passes a Calico that only configures": [() => [calico(), calico({ install: false }, "extra")], []],
  "passes one name on two machines": [() => [mesh(), oneNode("a", "192.0.2.9")], []],
  "passes a Calico on other nodes": [() => [mesh(), calico({ nodes: { w1: {} } })], []],
  "stops one machine under two names": [
    () => [mesh(withNodeA({ host: "a.example.net" })), oneNode("x", "A.example.net")],
    [/^KubenetMesh "second" and KubenetMesh "mesh" are both the primary network of x\. Keep one/],
  ],
  "goes by name while a host is unknown": [() => [mesh(), oneNode("a", unknown)], [/primary network of a\./]],
  "does not take two unknown hosts for one": [() => [mesh(withNodeA({ host: unknown })), oneNode("x", unknown)], []],
  "stops Calico on a node of the mesh": [() => [mesh(), calico({ nodes: { b: {} } })], [/primary network of b\./]],
  "stops Contiv on a node of the mesh": [() => [mesh(withNodeA({ host: "192.0.2.10" })), contiv()], [/of m1\./]],
  "stops a mesh beside a Calico that names no node": [() => [calico(), mesh()], [/Calico runs on every node/]],
  "stops two in one cluster": [
    () => twoInCluster("default"),
    [/makes ContivNetwork "contiv" .* has CalicoNetwork "calico"/],
  ],
  "passes two with a provider each": [() => twoInCluster("other"), []],
  "spares an exception": [() => twoInCluster("default"), [], { exceptions: ["calico"] }],
});
