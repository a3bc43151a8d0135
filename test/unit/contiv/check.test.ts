import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkContiv } from "../../../packages/contiv/rules";
import { withValueAt } from "../../../packages/core/shape";
import { base, findings, master } from "./args";

const subnet = "10.240.0.0/24";
const other = "10.241.0.0/24";
const blue = (fields: object) => ({ networks: { blue: { subnet, ...fields } } });
const web = (fields: object) => ({
  ...blue({ gateway: "10.240.0.1" }),
  endpointGroups: { web: { network: "blue", ...fields } },
});
const vlan = { netMode: "vlan", vlanInterface: "eth1" };
const leaf = { routerAddress: "198.51.100.21/24", address: "198.51.100.1" };
const bgp = (neighbors: object) => ({ ...vlan, bgp: { neighbors } });

describe("one mistake gives one problem", () => {
  test.each<[object, RegExp]>([
    [{ acceptEndOfLife: false }, /^acceptEndOfLife: must be true.*CalicoNetwork/],
    [{ acceptEndOfLife: undefined }, /^acceptEndOfLife: must be true/],
    [{ version: "1.1.7" }, /^version: .*Use 1\.2\.1/],
    [{ containerRuntime: "crio" }, /^containerRuntime: no release.*images\.netplugin/],
    [{ containerRuntime: "containerd", images: { registry: "example.com" } }, /^containerRuntime: no release/],
    [{ images: { etcd: "example.com:5000/etcd:v3.6.0" } }, /^images\.etcd: has no v2 API/],
    [{ forwardMode: "bridge" }, /^forwardMode: .*stops netmaster at start/],
    [{ fabricMode: "aci-opflex" }, /^fabricMode: .*Use default or aci/],
    [{ netMode: "vlan" }, /^vlanInterface: is required/],
    [{ fwdMode: "routing" }, /^fwdMode: is not a known key/],
    [{ cniVersion: "1.0.0" }, /^cniVersion: /],
    [{ globals: { vxlanRange: "1-20000" } }, /^globals\.vxlanRange: .*16000/],
    [{ globals: { vxlanRange: "60000-70000" } }, /^globals\.vxlanRange: .*1-65535/],
    [{ globals: { vlanRange: "200-100" } }, /^globals\.vlanRange: .*rising/],
    [{ globals: { vxlanRange: "10-10" } }, /^globals\.vxlanRange: .*fewer tags than the 2/],
    [{ globals: { vxlanRange: "100-200" } }, /^networks\.default-net\.tag: 10 is outside/],
    [{ globals: { privateSubnet: "172.19.0.0/20" } }, /^globals\.privateSubnet: .*\/16/],
    [{ serviceCidr: "172.19.0.0/20" }, /^serviceCidr: .*privateSubnet/],
    [{ serviceCidr: "10.233.64.0/20" }, /^podCidr: .*overlaps serviceCidr/],
    [{ podCidr: "10.233.64.1/18" }, /^podCidr: .*host bits/],
    [{ podCidr: "10.233.128.0/17" }, /^networks\.contivh1\.subnet: .*overlaps default-net/],
    [{ podCidr: "12.0.0.0/7" }, /^podCidr: .*\/8 to \/31/],
    [{ ports: { etcdPeer: 6666 } }, /^ports\.etcdPeer: 6666 is also ports\.etcdClient/],
    [{ ports: { netmaster: 9090 } }, /^ports\.netmaster: 9090 is taken/],
    [{ ports: { apiProxy: 6443 } }, /^ports\.apiProxy: .*the API server/],
    [{ etcd: { dataDir: "/var/lib/etcd" } }, /^etcd\.dataDir: .*may hold other files/],
    [{ etcd: { dataDir: "/var/contiv/etcd" } }, /^etcd\.dataDir: .*which a destroy removes/],
    [{ etcd: { configDir: "/etc/contiv/$(reboot)" } }, /^etcd\.configDir: .*plain absolute path/],
    [{ nodes: { w1: { host: "192.0.2.21" } } }, /^nodes: has no control-plane node/],
    [{ nodes: { m1: { ...master("192.0.2.10"), offline: true } } }, /^nodes: .*offline/],
    [{ nodes: { m1: { host: "m1.example.com", controlPlane: true } } }, /^nodes\.m1\.address: is required/],
    [{ nodes: { m1: master("127.0.0.1") } }, /^nodes\.m1\.address: .*loopback/],
    [{ nodes: { m1: master("10.233.128.9") } }, /^nodes\.m1\.address: .*the network contivh1/],
    [{ nodes: { ...base.nodes, w2: { host: "w2", address: "192.0.2.10" } } }, /^nodes\.w2\.address: .*of m1/],
    [{ tenants: { default: {} } }, /^tenants\.default: is made by netmaster/],
    [{ tenants: { red: { defaultNetwork: "blue" } }, ...blue({}) }, /^tenants\.red\.defaultNetwork: /],
    [{ networks: { my_net: { subnet } } }, /^networks\.my_net: .*no underscore/],
    [{ networks: { ["n".repeat(65)]: { subnet } } }, /up to 64/],
    [{ networks: { "storage-backplane": { subnet, type: "infra" } } }, /up to 15 characters/],
    [{ networks: { blue: {} } }, /^networks\.blue\.subnet: is required/],
    [{ networks: { "default-net": { subnet } } }, /^networks\.default-net\.subnet: .*not inside podCidr/],
    [{ networks: { contivh1: { type: "data" } } }, /^networks\.contivh1\.type: must stay "infra"/],
    [{ networks: { a: { subnet }, b: { subnet: "10.240.0.0/16" } } }, /^networks\.b\.subnet: .*overlaps a/],
    [{ networks: { a: { subnet }, b: { subnet: other, name: "a" } } }, /^networks\.b: has the name of a/],
    [
      { networks: { a: { subnet, subnetV6: "fd00::/48" }, b: { subnet: other, subnetV6: "fd00::/64" } } },
      /^networks\.b\.subnetV6: .*overlaps a/,
    ],
    [blue({ subnet: "10.5.0.7/24" }), /Did you mean 10\.5\.0\.0\/24/],
    [blue({ subnet: "12.0.0.0/7" }), /\/8 to \/31/],
    [blue({ subnet: "10.5.0.1/32" }), /\/8 to \/31/],
    [blue({ subnet: "10.5.0.9-10.5.1.9/24" }), /rising range inside one/],
    [blue({ subnet: "fd00::/64" }), /not an IPv4 network/],
    [blue({ subnet: "172.19.4.0/24" }), /overlaps globals\.privateSubnet/],
    [blue({ subnet: "224.1.0.0/24" }), /multicast/],
    [blue({ gateway: "10.241.0.1" }), /^networks\.blue\.gateway: /],
    [blue({ gateway: "10.240.0.255" }), /^networks\.blue\.gateway: /],
    [blue({ subnetV6: "fd00::/15" }), /\/15 is a size that netmaster refuses/],
    [blue({ subnetV6: "fd00::/118" }), /\/118 is a size that netmaster refuses/],
    [blue({ subnetV6: "fd00::/64", gatewayV6: "fd01::1" }), /^networks\.blue\.gatewayV6: /],
    [blue({ gatewayV6: "fd01::1" }), /has no subnetV6/],
    [blue({ tag: 10 }), /\.tag: is also the tag of/],
    [blue({ tag: 10001 }), /10001 is outside globals\.vxlanRange/],
    [{ ...vlan, ...blue({ tag: 5000 }) }, /5000 is outside globals\.vlanRange/],
    [{ tenants: { green: {} }, ...blue({ tenant: "gren" }) }, /Did you mean "green"/],
    [web({ network: "bleu" }), /^endpointGroups\.web\.network: .*Did you mean "blue"/],
    [web({ name: "blue" }), /^endpointGroups\.web: has the name of a network/],
    [web({ name: "default" }), /^endpointGroups\.web: has the name of default/],
    [web({ ipPool: "10.240.0.9" }), /not a rising IPv4 range/],
    [web({ ipPool: "10.240.0.200-10.240.1.9" }), /not among the host addresses/],
    [web({ ipPool: "10.240.0.1-10.240.0.9" }), /holds the network's gateway/],
    [{ fabricMode: "aci" }, /^endpointGroups\.default: .*ACI/],
    [{ ...bgp({ w1: leaf }), fabricMode: "aci" }, /^bgp: is refused in an ACI fabric/],
    [{ ...bgp({ w1: leaf }), forwardMode: "bridge" }, /^bgp: .*"routing"/],
    [bgp({ w11: leaf }), /^bgp\.neighbors\.w11: .*Did you mean "w1"/],
    [bgp({ w1: { ...leaf, routerAddress: "198.51.100.21" } }), /routerAddress: .*prefix/],
    [bgp({ w1: { ...leaf, address: "198.51.100.21" } }), /is the node's own/],
    [bgp({ m1: leaf, w1: leaf }), /^bgp\.neighbors\.w1\.routerAddress: is also that of m1/],
    [{ apiProxy: { adminPassword: "short" } }, /^apiProxy\.adminPassword: the value is not/],
    [{ apiProxy: { adminPassword: "long enough", replaceDefaultPasswords: false } }, /is never set/],
    [{ apiProxy: { names: ["a,DNS:b"] } }, /^apiProxy\.names\[0\]: /],
  ])("%j", (changes, expected) => {
    expect(findings(changes).problems).toEqual([expect.stringMatching(expected)]);
  });
});

describe("what is legal but risky is a warning", () => {
  test.each<[object, RegExp]>([
    [{ apiServer: { host: "api.example.com", port: 443 } }, /^apiServer\.port: 443 is usually a load balancer's/],
    [{ containerRuntime: undefined }, /^containerRuntime: is not set/],
    [{ apiProxy: { replaceDefaultPasswords: false } }, /admin\/admin/],
    [{ nodes: { m1: master("192.0.2.10"), m2: master("192.0.2.11") } }, /two control-plane nodes/],
    [blue({ encapsulation: "vlan" }), /no vlanInterface/],
    [{ bgp: { neighbors: { w1: leaf } } }, /^bgp: announces VLAN networks only/],
  ])("%j", (changes, expected) => {
    expect(findings(changes)).toEqual({ problems: [], warnings: [expect.stringMatching(expected)] });
  });
});

describe("what netmaster takes passes in silence", () => {
  test.each<object>([
    {},
    { containerRuntime: "containerd", version: "master", images: { netplugin: "example.com/netplugin:9657730" } },
    { ...vlan, forwardMode: "bridge", fabricMode: "aci" },
    { tenants: { red: {} }, networks: { a: { subnet }, b: { subnet, tenant: "red", name: "a" } } },
    { networks: { a: { subnet: "10.240.0.2-10.240.0.99/24" }, b: { subnet: "10.240.0.100-10.240.0.199/24" } } },
    { vlanInterface: "eth1", ...blue({ encapsulation: "vlan", tag: 10 }) },
    { networks: { constructor: { subnet } }, endpointGroups: { toString: { network: "constructor" } } },
    { ports: { vxlan: 6666, apiProxy: 9999 }, apiProxy: { enabled: false } },
    web({ ipPool: "10.240.0.2-10.240.0.254" }),
    bgp({ w1: leaf }),
    { globals: { arpMode: "flood" } },
  ])("%j", (changes) => {
    expect(findings(changes)).toEqual({ problems: [], warnings: [] });
  });
});

test("problems of shape and of meaning come together", () => {
  const { problems } = findings({ acceptEndOfLife: false, forwardMode: "bridge", ...blue({ tag: "7", gatway: "" }) });
  expect(problems.map((problem) => problem.split(":")[0]).sort()).toEqual([
    "acceptEndOfLife",
    "forwardMode",
    "networks.blue.gatway",
    "networks.blue.tag",
  ]);
});

test("no value in any place makes the check throw, and a spec comes only without problems", () => {
  const full = { ...base, ...web({ ipPool: "10.240.0.2-10.240.0.9" }), ...bgp({ w1: leaf }), tenants: { red: {} } };
  const rich = { ...full, apiProxy: { names: ["ui"] }, etcd: { dataDir: "/contiv" }, globals: { vlanRange: "1-99" } };
  const pathsOf = (value: unknown): (string | number)[][] =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, child]) => {
      const step = Array.isArray(value) ? Number(key) : key;
      return [[step], ...pathsOf(child).map((rest) => [step, ...rest])];
    });
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom(undefined, "::/0", "0.0.0.0/0", "::1"));
  fc.assert(
    fc.property(fc.constantFrom(...pathsOf(rich)), junk, (path, value) => {
      const { report, spec } = checkContiv(withValueAt(rich, path, value) as typeof base);
      expect(spec === undefined).toBe(report.problems.length > 0);
    }),
    { seed: 7, numRuns: 1000 },
  );
});
