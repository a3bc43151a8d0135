import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { api, objectIn, stored, versionSign } from "../../support/calico/manifests";
import { manyManifests } from "../../support/many-manifests";
import { configOf, podnet } from "../../support/podnet";

const written = objectIn(api);

const importOf = (items: object[], ...options: string[]) =>
  podnet(["import", "objects", ...options], { objects: JSON.stringify({ apiVersion: "v1", kind: "List", items }) });

const pool = stored("IPPool", "pods", { cidr: "10.8.0.0/16", ipipMode: "Always", natOutgoing: true });
const cluster = [versionSign("3.32.1"), pool];
const clusterArgs = {
  version: "3.32.1",
  install: false,
  adopt: true,
  podCidr: "10.8.0.0/16",
  pools: { pods: { cidr: "10.8.0.0/16", encapsulation: "ipip", natOutgoing: true } },
};
const calicoOf = async (items: object[], ...options: string[]) => configOf(await importOf(items, ...options)).calico;

const router = { peerIP: "192.0.2.1", asNumber: 65000 };
const node = (name: string, annotations: object, labels: object = {}) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name, labels, annotations: { "projectcalico.org/IPv4Address": "192.0.2.10/24", ...annotations } },
});
const agent = (image: string, env: object[] = [], metadata: object = {}) =>
  objectIn("apps/v1")(
    "DaemonSet",
    "calico-node",
    { template: { spec: { containers: [{ name: "calico-node", image, env }] } } },
    { namespace: "kube-system", ...metadata },
  );

describe("Calico's objects", () => {
  it("become args that adopt them and install nothing", async () => {
    expect(await calicoOf([...cluster, stored("BGPPeer", "tor", router)])).toEqual({
      ...clusterArgs,
      bgp: { peers: { tor: { objectName: "tor", address: "192.0.2.1", asNumber: 65000 } } },
    });
  });

  it("are the stack's own under --no-adopt, and keep the node mesh if it installs Calico", async () => {
    const { adopt, ...own } = clusterArgs;
    expect(
      await calicoOf([...cluster, stored("BGPPeer", "tor", router)], "--no-adopt", "--set=calico.install=true"),
    ).toEqual({
      ...own,
      install: true,
      bgp: { nodeMesh: true, peers: { tor: { address: "192.0.2.1", asNumber: 65000 } } },
    });
  });

  it("have the metadata listed that new objects will lack", async () => {
    const labelled = written("IPPool", "pods", pool.spec, { labels: { team: "a" }, annotations: { owner: "net" } });
    const objects = [versionSign("3.32.1"), labelled];
    expect((await importOf(objects, "--no-adopt")).err).toContain("only the label team and the annotation owner");
    expect((await importOf(objects)).err).not.toContain("the label team");
  });

  it("are read as people write them, and as calicoctl prints them", async () => {
    const byHand = `
apiVersion: projectcalico.org/v3
kind: IPPool
metadata: { name: v6 }
spec: { cidr: "FD00:0008::/64", natOutgoing: yes, blockSize: "120" }
---
apiVersion: projectcalico.org/v3
kind: BGPPeerList
items:
  - metadata: { name: tor, creationTimestamp: null }
    spec: { peerIP: "[2001:db8::1]:1790", asNumber: 1.10, node: a, nodeSelector: "" }
---
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata: { name: out }
spec:
  order: 100.0
  ingress:
  egress: [{ action: Allow, source: {}, destination: { nets: [192.0.2.1] } }]
`;
    const outcome = await podnet(["import", "objects", "--set=calico.version=3.32.1"], { objects: byHand });
    const { pools, nodes, policies } = configOf(outcome).calico ?? {};
    expect({ pools, nodes, policies }).toEqual({
      pools: { v6: { cidr: "fd00:8::/64", blockSize: 120, encapsulation: "none", natOutgoing: true } },
      nodes: { a: { peers: { tor: { objectName: "tor", address: "2001:db8::1", port: 1790, asNumber: 65546 } } } },
      policies: {
        out: { namespace: "default", order: 100, egress: [{ action: "allow", destination: { nets: ["192.0.2.1"] } }] },
      },
    });
    expect(outcome.err).toContain("NetworkPolicy out: names no namespace, so it is taken to be in default.");
  });

  it("govern both directions if they are stored without types", async () => {
    const policies = [stored("GlobalNetworkPolicy", "a", {}), written("GlobalNetworkPolicy", "b", {})];
    expect((await calicoOf([...cluster, ...policies]))?.policies).toEqual({
      a: { types: ["ingress", "egress"] },
      b: {},
    });
  });

  it.each([
    ["3.31.7", stored, "default.db", { db: {} }],
    ["3.31.7", written, "db", { db: {} }],
    ["3.32.1", stored, "default.db", { "default.db": {} }],
    ["3.32.1", written, "db", { db: {} }],
  ])("keep a policy's stored name in %s (%#)", async (version, make, name, policies) => {
    const policy = make("GlobalNetworkPolicy", name, { types: ["Ingress"] });
    expect((await calicoOf([versionSign(version), pool, policy]))?.policies).toEqual(policies);
  });

  it("have the labels that calicoctl hides in its annotation", async () => {
    const note = JSON.stringify({ labels: { site: "office" }, annotations: { owner: "it" } });
    const metadata = { labels: { site: "old", floor: "2" }, annotations: { "projectcalico.org/metadata": note } };
    const outcome = await importOf([...cluster, stored("GlobalNetworkSet", "office", {}, metadata)]);
    expect(configOf(outcome).calico?.networkSets).toEqual({
      office: { labels: { site: "office", floor: "2" }, nets: [] },
    });
    expect(outcome.err).toContain("GlobalNetworkSet office: only the annotations owner, which the take-over drops");
  });

  it("may be given twice, in both groups, and in any order", async () => {
    const twin = written("IPPool", "pods", { ...pool.spec, blockSize: 26, vxlanMode: "Never", nodeSelector: "all()" });
    expect(await calicoOf([...cluster, twin, pool])).toEqual(clusterArgs);
    const many = manyManifests(40);
    expect((await importOf(many.toReversed())).out).toBe((await importOf(many)).out);
    expect((await importOf(many)).err).not.toContain("Not carried over");
  });

  it("give the same args with CRLF, UTF-16 and empty documents", async () => {
    const text = `\ufeff---\n${cluster.map((one) => stringify(one)).join("---\n# none\n---\n")}---\n`;
    const objects = Buffer.from(text.replaceAll("\n", "\r\n"), "utf16le");
    expect(configOf(await podnet(["import", "objects"], { objects })).calico).toEqual(clusterArgs);
  });

  it("give a pods' range around pools that lie side by side, and not around distant ones", async () => {
    const other = (cidr: string) => stored("IPPool", "more", { cidr });
    expect(await calicoOf([...cluster, other("10.9.0.0/17")])).toMatchObject({ podCidr: "10.8.0.0/15" });
    expect(await calicoOf([...cluster, other("172.16.0.0/17")])).toMatchObject({ podCidr: "10.8.0.0/16" });
  });
});

describe("what would not come out the same", () => {
  const policy = (spec: object) => stored("GlobalNetworkPolicy", "p", { types: ["Ingress"], ...spec });
  const allow = (rule: object) => policy({ ingress: [{ action: "Allow", ...rule }] });
  const owned = { ownerReferences: [{ kind: "Installation", name: "default" }] };
  const operations = [{ setPriority: { value: 5 } }, { addCommunity: { value: "1:2" } }];

  it.each<[object, RegExp]>([
    [
      allow({ destination: { domains: ["example.com"] } }),
      /Policy p: it would fail .*destination.domains: is not a known/,
    ],
    [allow({ futureMatch: true }), /Policy p: it would fail .*futureMatch: is not a known key/],
    [allow({ metadata: { labels: { a: "b" } } }), /Policy p: spec.ingress: the args cannot say the same/],
    [allow({ protocol: "tcp" }), /Policy p: spec.ingress: the args cannot say the same/],
    [
      allow({ source: { selector: "a = b" } }),
      /Policy p: spec.ingress\[0\].source.selector: .* is not a Calico selector/,
    ],
    [policy({ futureSelector: "has(a)" }), /Policy p: spec.futureSelector: no arg stands for it/],
    [policy({ preDNAT: true }), /Policy p: spec.applyOnForward: is unset, and the args would make it true/],
    [stored("Tier", "last", {}), /Tier last: spec.order: is unset, and the args would make it 1000000/],
    [stored("Tier", "default", { order: 1_000_000 }), /Tier default: is Calico's own/],
    [stored("Tier", "calico-system", { order: 100 }, owned), /the Installation default manages it/],
    [written("NetworkPolicy", "knp.default.web", {}), /is Calico's view of one of Kubernetes' own policies/],
    [
      stored("BGPFilter", "f", { exportV4: [{ action: "Accept", operations }] }),
      /Filter f: spec.exportV4: the args cannot/,
    ],
    [
      stored("BGPPeer", "v6", { ...router, peerIP: "2001:db8::1" }),
      /Peer v6: it would fail[^]*--set calico.podCidrV6=/,
    ],
    [stored("BGPPeer", "old", router, { deletionTimestamp: "2026-01-01T00:00:00Z" }), /Peer old: is being deleted/],
    [stored("IPPool", "zone", { cidr: "10.8.1.0/24" }), /IPPool zone: it would fail .* overlaps the pool pods/],
    [stored("IPPool", "{{ name }}", { cidr: "10.8.1.0/24" }), /IPPool {{ name }}: metadata.name: /],
    [stored("FelixConfiguration", "node.a", { bpfEnabled: true }), /node.a: only the one called default has args/],
    [stored("HostEndpoint", "eth0", {}), /HostEndpoint.crd.projectcalico.org eth0: no arg stands for it/],
  ])("is left out and listed (%#)", async (object, reason) => {
    const outcome = await importOf([...cluster, object]);
    expect(configOf(outcome).calico).toEqual(clusterArgs);
    expect(outcome.err).toMatch(reason);
  });

  it("includes a policy that 3.31 has without its prefix", async () => {
    const outcome = await importOf([versionSign("3.31.7"), pool, policy({})]);
    expect(configOf(outcome).calico?.policies).toBeUndefined();
    expect(outcome.err).toContain("Policy p: with Calico 3.31 the args would write default.p.");
  });

  it("is only one field where a patch leaves that alone", async () => {
    const password = { secretKeyRef: { name: "bgp", key: "tor" } };
    const serviceClusterIPs = [{ cidr: "10.96.0.0/16" }, { cidr: "10.97.0.0/16" }];
    const outcome = await importOf([
      ...cluster,
      stored("BGPPeer", "tor", { ...router, password }),
      stored("BGPConfiguration", "default", { asNumber: 65100, serviceClusterIPs, listenPort: "high" }),
      stored("FelixConfiguration", "default", {
        bpfLogLevel: "",
        dnsCacheFile: "/a",
        vxlanPort: -1,
        ipv6Support: false,
      }),
    ]);
    expect(configOf(outcome).calico).toMatchObject({ felix: { ipv6Support: false } });
    expect(configOf(outcome).calico?.bgp).toEqual({
      asNumber: 65100,
      peers: { tor: { objectName: "tor", address: "192.0.2.1", asNumber: 65000 } },
    });
    const fields = [...outcome.err.matchAll(/: only (?:spec\.)?(\w+)/g)].map(([, field]) => field);
    expect(fields.sort()).toEqual(["dnsCacheFile", "listenPort", "password", "serviceClusterIPs", "vxlanPort"]);
  });
});

describe("Nodes beside Calico's objects", () => {
  const reflector = { "projectcalico.org/RouteReflectorClusterID": "244.0.0.1" };

  it("give their AS numbers and the labels that select them, and no mesh", async () => {
    const outcome = await importOf([
      ...cluster,
      stored("BGPPeer", "tor", { ...router, nodeSelector: "rack == 'a' && has(kubernetes.io/os)" }),
      node("a", { "projectcalico.org/ASNumber": "65001" }, { rack: "a", "kubernetes.io/os": "linux", disk: "ssd" }),
      written("Node", "b", { bgp: { asNumber: 65002, ipv4Address: "192.0.2.11/24" } }),
      node("c", {}),
    ]);
    expect(Object.keys(configOf(outcome))).toEqual(["calico"]);
    expect(configOf(outcome).calico?.nodes).toEqual({
      a: { asNumber: 65001, labels: { rack: "a" } },
      b: { asNumber: 65002 },
    });
    expect(outcome.err).toContain("Node c: no AS number, cluster ID or selected label is set.");
  });

  it("keep a cluster ID out of the args if that would add peers", async () => {
    const outcome = await importOf([...cluster, node("a", reflector, { "route-reflector": "true" })]);
    expect(configOf(outcome).calico).toEqual(clusterArgs);
    expect(outcome.err).toMatch(/Node a: only its cluster ID, as that arg would add .* the BGPPeer rr-mesh/);
  });
});

describe("the installation", () => {
  it("tells the version, the namespace and the pods' range", async () => {
    const env = [{ name: "CALICO_IPV4POOL_CIDR", value: "10.8.0.0/14" }];
    const daemonSet = agent("mirror.example:5000/calico/node:v3.31.7@sha256:00", env, { namespace: "net" });
    expect(await calicoOf([daemonSet, stored("BGPPeer", "tor", router)])).toMatchObject({
      version: "3.31.7",
      namespace: "net",
      podCidr: "10.8.0.0/14",
    });
  });

  it("keeps what the Tigera operator manages", async () => {
    const labels = { "app.kubernetes.io/managed-by": "tigera-operator" };
    const outcome = await importOf([
      versionSign("3.32.1"),
      stored("IPPool", "pods", pool.spec, { labels }),
      stored("FelixConfiguration", "default", { healthPort: 9099, bpfEnabled: false, logSeverityScreen: "Info" }),
    ]);
    const { pools, ...rest } = clusterArgs;
    expect(configOf(outcome).calico).toEqual({ ...rest, felix: { logSeverityScreen: "Info" } });
    expect(outcome.err).toContain("IPPool pods: the Tigera operator manages it, and would undo a change.");
    expect(outcome.err).toContain("only spec.healthPort: the Tigera operator manages it.");
  });

  it("gives the operator's pools to a stack that installs Calico anew", async () => {
    const own = stored("IPPool", "pods", pool.spec, { labels: { "app.kubernetes.io/managed-by": "tigera-operator" } });
    const args = await calicoOf([versionSign("3.32.1"), own], "--no-adopt", "--set=calico.install=true");
    expect(args?.pools).toEqual(clusterArgs.pools);
  });

  const etcd = objectIn("v1")("ConfigMap", "calico-config", {});
  const nets = Array.from({ length: 200_000 }, () => "192.0.2.1");

  it.each<[string, object[], string[], RegExp]>([
    [
      "no version and no pool",
      [stored("BGPPeer", "tor", router)],
      [],
      /--set calico.version=.*\n.*--set calico.podCidr=/,
    ],
    ["an old Calico", [versionSign("3.28.1"), pool], [], /is of Calico 3.28.1, and the component knows 3.31 to 3.33/],
    ["an unknown version", [pool], ["--set=calico.version=4"], /calico.version: "4" is not a supported/],
    [
      "an upgrade under way",
      [...cluster, agent("calico/node:v3.31.7")],
      [],
      /of Calico 3.31.7, and the Cluster.* of 3.32.1/,
    ],
    ["etcd", [...cluster, { ...etcd, data: { etcd_endpoints: "https://192.0.2.1:2379" } }], [], /datastore is etcd/],
    [
      "a take-over from the operator",
      [versionSign("3.32.1", "k8s,operator"), pool],
      ["--set=calico.install=true"],
      /calico.install: the Tigera operator runs this Calico/,
    ],
    [
      "two pools of one name",
      [...cluster, written("IPPool", "pods", { cidr: "10.8.0.0/16" })],
      [],
      /differs in ipipMode and natOutgoing/,
    ],
    [
      "a broken annotation",
      [...cluster, stored("GlobalNetworkSet", "a", {}, { annotations: { "projectcalico.org/metadata": "{" } })],
      [],
      /Set a: metadata.annotations\["projectcalico.org\/metadata"\] is not as/,
    ],
    [
      "too many values",
      [...cluster, stored("GlobalNetworkSet", "a", { nets })],
      [],
      /more than 200,000 values, the limit/,
    ],
    [
      "a label that Pulumi would decrypt",
      [...cluster, stored("GlobalNetworkSet", "a", {}, { labels: { secure: "yes" } })],
      [],
      /networkSets.a.labels: has only the key secure.* --format ts/,
    ],
    ["too many objects", manyManifests(10_001), [], /objects: has more than 10,000 objects, the limit/],
  ])("stops the import with %s", async (_, items, options, message) => {
    expect(await importOf(items, ...options)).toEqual({
      status: 1,
      out: "",
      err: expect.stringMatching(message) as string,
    });
  });
});
