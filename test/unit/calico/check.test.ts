import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planCalico } from "../../../packages/calico/plan";
import { checkCalico } from "../../../packages/calico/rules";
import { withValueAt } from "../../../packages/core/shape";
import { selfSignedPair } from "../../support/key-pair";
import { base, dualStack, etcdFiles, findings, host, onEtcd, onlyV6, router } from "./args";

const cidr = base.podCidr;
const pool = (fields: object) => ({ pools: { p: { cidr, ...fields } } });
const second = (fields: object) => ({ pools: { p: { cidr: "10.233.64.0/19" }, q: fields } });
const balancers = (fields: object) => second({ cidr: "198.51.100.0/24", uses: ["loadBalancer"], ...fields });
const peer = (fields: object) => ({ bgp: { peers: { tor: { ...router, ...fields } } } });
const rule = (fields: object) => ({ bgp: { filters: { f: { import: [{ action: "accept", ...fields }] } } } });
const node = (fields: object) => ({ nodes: { w1: fields } });
const etcd = (fields: object) => ({ ...host, etcd: { ...onEtcd.etcd, ...fields } });
const secrets = { server: "typha-server", client: "typha-client" };
const reflector = { routeReflectorClusterId: "244.0.0.1" };

describe("one mistake gives one problem", () => {
  test.each<[object, RegExp]>([
    [{ version: "3.30.4" }, /^version: "3\.30\.4" is not a supported.*3\.31 or 3\.32/],
    [{ version: "3.33.0" }, /^version: 3\.33\.0 cannot be installed: .*merges Calico's images.*install: false/],
    [{ version: "3.34.0", install: false }, /^version: "3\.34\.0" is not a supported/],
    [{ version: "3.33.0", install: false, crds: { compact: true } }, /^crds\.compact: are those of 3\.31 and 3\.32/],
    [{ version: "latest" }, /^version: "latest"/],
    [{ podCidr: undefined, serviceCidr: undefined }, /^podCidr: is required/],
    [{ podCidr: "10.233.64.1/18" }, /^podCidr: .*host bits.*10\.233\.64\.0\/18/],
    [{ podCidr: "169.254.0.0/16" }, /^podCidr: .*link-local/],
    [{ podCidrV6: "fe80::/64" }, /^podCidrV6: .*link-local/],
    [{ podCidr: "10.233.64.0/27" }, /^podCidr: .*smaller than one \/26 block/],
    [{ serviceCidr: "10.233.64.0/20" }, /^podCidr: .*overlaps serviceCidr/],
    [{ serviceCidrV6: "fd00:96::/108" }, /^serviceCidrV6: .*no pod range/],
    [{ natOutgoing: true }, /^natOutgoing: is not a known key/],

    [{ pools: { Default_Pool: { cidr } } }, /^pools\.Default_Pool: this name is not a Kubernetes name/],
    [pool({ cidr: "10.234.0.0/18" }), /^pools\.p\.cidr: .*not inside podCidr/],
    [pool({ blockSize: 19 }), /^pools\.p\.blockSize: .*20 to 32/],
    [pool({ blockSize: 33 }), /^pools\.p\.blockSize: .*20 to 32/],
    [pool({ encapsulation: "Always" }), /^pools\.p\.encapsulation: "Always" is not a choice/],
    [pool({ nodeSelector: "rack = 'a'" }), /^pools\.p\.nodeSelector: .*not a Calico selector/],
    [pool({ nodeSelector: "global()" }), /^pools\.p\.nodeSelector: .*for policies/],
    [pool({ namespaceSelector: "has(a)", uses: ["workload", "tunnel"] }), /^pools\.p\.namespaceSelector: .*tunnel/],
    [pool({ disabled: true }), /^pools: has no enabled pool/],
    [pool({ uses: ["workload"] }), /^pools: .*for the nodes' tunnels/],
    [second({ cidr: "10.233.64.0/20", disabled: true }), /^pools\.q\.cidr: .*overlaps the pool p/],
    [second({ cidr: "fd00:10::/64" }), /^pools\.q\.cidr: .*podCidrV6 is not set/],
    [{ ...dualStack, ...second({ cidr: "fd00:10::/64", encapsulation: "ipip" }) }, /IPIP cannot carry IPv6/],
    [{ ...dualStack, ...second({ cidr: "fd00:10::/64", blockSize: 115 }) }, /^pools\.q\.blockSize: .*116 to 128/],
    [balancers({ uses: ["loadBalancer", "workload"] }), /^pools\.q\.uses: mixes/],
    [balancers({ encapsulation: "vxlan" }), /^pools\.q\.encapsulation: .*cannot be encapsulated/],
    [balancers({ nodeSelector: "has(a)" }), /^pools\.q\.nodeSelector: .*all nodes/],
    [balancers({ disableBgpExport: true }), /^pools\.q\.disableBgpExport: .*must be exported/],

    [{ backend: "vxlan", ...pool({ encapsulation: "ipip" }) }, /^backend: "vxlan" makes no routes for the pool p/],
    [{ backend: "vxlan", ...peer({}) }, /^backend: .*peers, reflectors/],
    [{ backend: "none", ...pool({ encapsulation: "vxlan" }) }, /^backend: "none"/],
    [{ bgp: { asNumber: -1 } }, /^bgp\.asNumber: -1 is out of range/],
    [{ bgp: { asNumber: 4_294_967_296 } }, /^bgp\.asNumber: 4294967296 is out of range/],
    [{ bgp: { asNumber: "1.10" } }, /^bgp\.asNumber: .*Give a number/],
    [{ bgp: { listenPort: 0 } }, /^bgp\.listenPort: /],
    [{ bgp: { nodeMesh: false, nodeMeshPassword: "x" } }, /^bgp\.nodeMeshPassword: .*which is off/],
    [{ serviceCidr: undefined, bgp: { advertise: { clusterIps: true } } }, /^bgp\.advertise\.clusterIps: /],
    [{ bgp: { advertise: { externalIps: ["198.51.100.7"] } } }, /^bgp\.advertise\.externalIps\[0\]: .*network/],
    [peer({ asNumber: undefined }), /^bgp\.peers\.tor\.asNumber: is missing/],
    [peer({ address: undefined }), /^bgp\.peers\.tor\.address: is missing/],
    [peer({ address: "tor.example.com" }), /^bgp\.peers\.tor\.address: .*not an IP address/],
    [peer({ address: "10.233.64.9" }), /^bgp\.peers\.tor\.address: .*inside podCidr/],
    [peer({ address: "2001:db8::1" }), /^bgp\.peers\.tor\.address: .*only if podCidrV6/],
    [peer({ asNumber: undefined, peerSelector: "all()" }), /^bgp\.peers\.tor\.peerSelector: cannot go with address/],
    [peer({ address: undefined, peerSelector: "all()" }), /^bgp\.peers\.tor\.asNumber: cannot go with peerSelector/],
    [peer({ reachableBy: "2001:db8::1" }), /^bgp\.peers\.tor\.reachableBy: .*IPv4 gateway/],
    [peer({ sourceAddress: "192.0.2.1" }), /^bgp\.peers\.tor\.sourceAddress: /],
    [peer({ filters: ["nope"] }), /^bgp\.peers\.tor\.filters\[0\]: "nope" is not in bgp\.filters/],
    [peer({ password: "é".repeat(41) }), /^bgp\.peers\.tor\.password: .*80 bytes/],
    [peer({ password: 'a"; reject' }), /^bgp\.peers\.tor\.password: the value is not a BGP password/],
    [{ ...peer({ objectName: "w1-tor" }), ...node({ peers: { tor: router } }) }, /would be the BGPPeer w1-tor/],
    [{ ...peer({ objectName: "rr-mesh" }), ...node(reflector) }, /which the reflectors use/],
    [{ ...dualStack, adopt: true, ...peer({ address: "2001:DB8::" }) }, /^bgp\.peers\.tor\.objectName: /],
    [rule({ match: "in" }), /^bgp\.filters\.f\.import\[0\]: .*Set cidr/],
    [rule({ cidr: "10.0.0.0/16", maxPrefixLength: 8 }), /^bgp\.filters\.f\.import\[0\]: .*16 to 32/],

    [node({ routeReflectorClusterId: "demo1" }), /^nodes\.w1\.routeReflectorClusterId: "demo1" is not an IPv4/],
    [node({ peers: { tor: { ...router, nodeSelector: "all()" } } }), /nodeSelector: is not a known key/],
    [node({ address: router.address, peers: { tor: router } }), /is the node's own address/],
    [node({ labels: { "i-am-a-route-reflector": "true" } }), /comes with routeReflectorClusterId/],
    [node({ labels: { rack: "a b" } }), /^nodes\.w1\.labels\.rack: /],
    [node({ instanceId: "i-1" }), /^nodes\.w1\.host: is missing/],
    [{ podCidr: "192.168.0.0/16", ...node({ address: "192.168.50.10" }) }, /^nodes\.w1\.address: .*inside podCidr/],
    [node({ host: "10.233.0.7" }), /^nodes\.w1\.host: .*inside serviceCidr/],
    [{ nodes: { a: { address: "172.18.0.1" }, b: { address: "172.18.0.1" } } }, /is also the address of b/],

    [{ underlayMtu: 1500, podMtu: 1400 }, /^podMtu: follows from underlayMtu/],
    [{ ...onlyV6, underlayMtu: 1300 }, /^underlayMtu: leaves pods an MTU of 1230.*by 50/],
    [{ addressDetection: { interface: "eth.*", firstFound: true } }, /^addressDetection: has interface and/],
    [{ addressDetection: { interface: "(?!docker)" } }, /^addressDetection\.interface: .*look-around/],
    [{ addressDetection: { cidrs: ["2001:db8::/64"] } }, /^addressDetection\.cidrs\[0\]: .*IPv4/],
    [{ ebpf: true }, /^ebpf: .*Set apiServer/],
    [{ ebpf: true, apiServer: { host: "10.233.0.1" } }, /^apiServer\.host: .*service address/],
    [{ ipam: { autoAllocateBlocks: false } }, /^ipam\.autoAllocateBlocks: .*strictAffinity/],
    [{ felix: { logSeverityscreen: "Info" } }, /not a known key\. .*logSeverityScreen/],
    [{ felix: { iptablesBackend: "nftables" } }, /^felix\.iptablesBackend: .*NFT/],
    [{ felix: { reportingInterval: "30" } }, /^felix\.reportingInterval: .*duration/],
    [{ felix: { kubeNodePortRanges: Array(8).fill("1:2") } }, /more than 7/],
    [{ felix: { externalNodesList: ["2001:db8::/64"] } }, /is not IPv4/],
    [{ felix: { natOutgoingAddress: "2001:db8::1" } }, /not an IPv4 address/],
    [{ felix: { openstackRegion: "North" } }, /DNS label/],
    [{ felix: { routeTableRange: { min: 1, max: 9 }, routeTableRanges: [] } }, /cannot go with routeTableRanges/],
    [{ felix: { routeTableRanges: [{ min: 1, max: 70_000 }] } }, /more than 65535 tables/],
    [{ felix: { vxlanEnabled: false } }, /^felix\.vxlanEnabled: follows from a pool's encapsulation/],
    [{ felix: { bpfEnabled: true } }, /^felix\.bpfEnabled: follows from ebpf, which makes it false/],
    [{ underlayMtu: 1500, felix: { vxlanMTU: 1400 } }, /^felix\.vxlanMTU: .*which makes it 1450/],
    [{ felix: { healthPort: 0 } }, /^felix\.healthPort: .*probes/],
    [{ felix: { bpfAttachType: "Netkit" } }, /^felix\.bpfAttachType: "Netkit" is not a choice in Calico 3\.32/],
    [{ felix: { bpfIPFragTimeout: "30s" } }, /not a setting of Calico 3\.32/],
    [{ felix: { healthEnabled: false } }, /^felix\.healthEnabled: .*probes/],
    [{ version: "3.31.7", felix: { istioAmbientMode: "Enabled" } }, /not a setting of Calico 3\.31/],
    [{ metrics: true, felix: { prometheusMetricsPort: 9099 } }, /port 9099 is also taken/],
    [{ nodeAgent: { env: { FELIX_BPFENABLED: "true" } } }, /^nodeAgent\.env\.FELIX_BPFENABLED: /],
    [{ nodeAgent: { env: { CALICO_IPV4POOL_CIDR: cidr } } }, /^nodeAgent\.env\.CALICO_IPV4POOL_CIDR: /],
    [{ nodeAgent: { limits: { memory: "500MB" } } }, /not a quantity/],
    [{ images: { registry: "https://example.com" } }, /^images\.registry: /],
    [{ cni: { configDir: "/etc/$(reboot)" } }, /^cni\.configDir: /],
    [{ crds: { compact: true, none: true } }, /^crds: has compact and none/],
    [{ crds: { url: "https://me:pw@example.com/crds.yaml" } }, /^crds\.url: (?!.*pw@).*no login/],
    [{ calicoctl: { sha256: { x86_64: "0".repeat(64) } } }, /no architecture/],
    [{ install: false, underlayMtu: 1500 }, /^underlayMtu: has no effect with install: false/],

    [{ typha: { tls: {} } }, /^typha\.tls: needs one of generateOn, pem or secrets/],
    [{ ...host, typha: { tls: { generateOn: "m2" } } }, /^typha\.tls\.generateOn: .*m1/],
    [{ ...onEtcd, typha: { tls: { secrets } } }, /^typha: is for the Kubernetes datastore/],
    [{ ...onEtcd, nodes: {} }, /^etcd: .*calicoctl on a host/],
    [{ ...onEtcd, nodes: { ...host.nodes, w1: {} } }, /^nodes\.w1\.host: is needed to link etcd\.files/],
    [{ ...onEtcd, crds: { compact: true } }, /^crds: are not used with etcd/],
    [{ ...onEtcd, ipam: { strictAffinity: true } }, /^ipam: is for the Kubernetes datastore/],
    [etcd({ endpoints: ["192.0.2.10:2379"] }), /^etcd\.endpoints\[0\]: .*https:\/\//],
    [etcd({ endpoints: ["http://192.0.2.10:2379"] }), /^etcd\.endpoints\[0\]: .*Use https/],
    [etcd({ files: undefined }), /^etcd\.endpoints\[0\]: .*needs a certificate/],
    [etcd({ files: { ...etcdFiles, key: "key.pem" } }), /^etcd\.files\.key: .*absolute/],
  ])("%j", (changes, expected) => {
    expect(findings(changes).problems).toEqual([expect.stringMatching(expected)]);
  });
});

describe("what is legal but risky is a warning", () => {
  test.each<[object, RegExp]>([
    [{ typha: {} }, /^typha\.tls: is not set/],
    [etcd({ endpoints: ["http://192.0.2.10:2379"], files: undefined }), /any pod can rewrite/],
    [{ bgp: { asNumber: 4_200_000_001 }, crds: { none: true } }, /^bgp\.asNumber: .*Kubernetes 1\.36/],
    [{ nodes: { w1: { asNumber: 4_200_000_001 } }, ...peer({ asNumber: 2 ** 31 }), install: false }, /tor\.asNumber/],
    [{ nodes: { rr: reflector, w1: { asNumber: 65001 } } }, /no reflector has the AS number of w1/],
    [{ ...pool({ encapsulation: "none" }), bgp: { nodeMesh: false } }, /nothing here peers/],
    [{ install: false, ...peer({ filters: ["theirs"] }) }, /unless the cluster has it/],
    [{ bgp: { advertise: { loadBalancerIps: ["10.233.65.0/24"] } } }, /overlaps the pool default-pool/],
    [{ bgp: { peers: { a: router, b: router } } }, /^bgp\.peers\.a\.address: is also the router of bgp\.peers\.b/],
    [{ ipam: { maxBlocksPerHost: 4 } }, /^ipam\.maxBlocksPerHost: .*strictAffinity/],
    [node({ offline: true }), /^verify: cannot wait/],
  ])("%j", (changes, expected) => {
    expect(findings(changes)).toEqual({ problems: [], warnings: [expect.stringMatching(expected)] });
  });
});

test.each<object>([
  { version: "v3.31.7" },
  onlyV6,
  onEtcd,
  { bgp: { asNumber: 4_200_000_001 } },
  { install: false },
  { felix: { bpfLogLevel: "" } },
  { felix: { vxlanEnabled: true, ipipEnabled: false, ipv6Support: true, bpfEnabled: false, vxlanMTU: 1400 } },
  { install: false, felix: { ipipEnabled: false, ipipMTU: 1440, prometheusMetricsEnabled: true } },
  { version: "3.33.0", install: false, felix: { bpfAttachType: "Netkit", nftablesFlowTableOffload: "All" } },
  { backend: "vxlan", felix: { programClusterRoutes: "Enabled" }, ...pool({ encapsulation: "ipip" }) },
  { ipam: { hostLocal: true }, ...pool({ disabled: true }) },
  { nodeAgent: { limits: { memory: "5e8", cpu: ".5" } } },
  pool({ blockSize: 0, nodeSelector: "", namespaceSelector: "" }),
  peer({ password: "back\\slash é", asNumber: 4_294_967_295, numAllowedLocalAsNumbers: 300 }),
  peer({ address: "127.0.0.1", port: 1179 }),
  { version: "3.33.0", install: false, ...pool({}), ...peer({}) },
  { nodes: { constructor: { asNumber: 65001 } }, bgp: { peers: { constructor: router } } },
  second({ cidr: "10.233.96.0/27", disabled: true }),
  pool({ nodeSelector: `!(has(a) || b in {'x', "y"}) && c starts with 'z' && example.com/d not in {}` }),
])("accepts %j without a word", (changes) => {
  expect(findings(changes)).toEqual({ problems: [], warnings: [] });
});

test("lists every problem at once", () => {
  const args = { ...base, version: "3.16.5", ...pool({ blockSize: 8 }), ...peer({ asNumber: "x" }), ebpf: true };
  expect(() => planCalico(args)).toThrow(/has 4 problems:(\n {2}- .+){4}$/);
});

test("refuses certificates that could not work, and never repeats a key", async () => {
  const [a, b] = [await selfSignedPair("ed25519"), await selfSignedPair("ed25519")];
  const pem = { ca: a.key, serverCert: a.certificate, serverKey: b.key, clientCert: b.certificate, clientKey: b.key };
  expect(findings({ typha: { tls: { pem } } }).problems).toEqual([
    expect.stringMatching(/^typha\.tls\.pem\.ca: the value is not a PEM certificate/),
    expect.stringMatching(/^typha\.tls\.pem\.serverCert: does not belong to its key/),
    expect.stringMatching(/^typha\.tls\.pem\.clientCert: has the common name "supplied", not typha-client/),
  ]);
});

test("reports any value in any place, and never throws", () => {
  const full = {
    ...base,
    ...dualStack,
    ...etcd({}),
    pools: { p: { cidr, uses: ["workload", "tunnel"] }, q: { cidr: dualStack.podCidrV6 } },
    bgp: {
      ...rule({ cidr, addCommunities: ["1:1"] }).bgp,
      ...peer({ filters: ["f"] }).bgp,
      advertise: { externalIps: ["198.51.100.0/24"] },
      communities: { edge: "1:1" },
      prefixAdvertisements: [{ cidr, communities: ["edge"] }],
    },
    nodes: { m1: { host: "192.0.2.10", ...reflector, labels: { rack: "a" }, peers: { tor: router } } },
    felix: { routeTableRanges: [{ min: 1, max: 2 }], healthPort: 9000 },
    addressDetection: { cidrs: ["192.0.2.0/24"] },
    nodeAgent: { env: { TZ: "UTC" } },
  };
  const pathsIn = (value: unknown): (string | number)[][] =>
    Object.entries(typeof value === "object" && value ? value : {}).flatMap(([key, child]) => {
      const step = Array.isArray(value) ? Number(key) : key;
      return [[step], ...pathsIn(child).map((rest) => [step, ...rest])];
    });
  expect(findings(full).problems).toEqual([]);
  const check = fc.property(fc.constantFrom(...pathsIn(full)), fc.jsonValue({ maxDepth: 1 }), (path, value) => {
    const { report, spec } = checkCalico(withValueAt(full, path, value) as never);
    expect(spec === undefined).toBe(report.problems.length > 0);
  });
  fc.assert(check, { seed: 5, numRuns: 1000 });
});
