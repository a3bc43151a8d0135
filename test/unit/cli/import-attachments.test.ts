import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { configOf, podnet } from "../../support/podnet";

const resourceName = "k8s.v1.cni.cncf.io/resourceName";

const definition = (name: string, config: object | string | undefined, metadata: object = {}) => ({
  apiVersion: "k8s.cni.cncf.io/v1",
  kind: "NetworkAttachmentDefinition",
  metadata: { name, namespace: "default", ...metadata },
  spec:
    config === undefined
      ? undefined
      : { config: typeof config === "string" ? config : JSON.stringify({ cniVersion: "0.4.0", ...config }) },
});

const importOf = (items: object[], ...options: string[]) =>
  podnet(["import", "all.yaml", ...options], { "all.yaml": stringify({ apiVersion: "v1", kind: "List", items }) });

async function attachmentsOf(items: object[], ...options: string[]) {
  const outcome = await importOf(items, ...options);
  return { ...outcome, attachments: configOf(outcome).multus?.attachments as Record<string, object> };
}

const ipvlan = { type: "ipvlan", master: "eno2", capabilities: { ips: true }, ipam: { type: "static" } };
const typedIpvlan = { ipvlan: { master: "eno2" }, ipam: { static: {} } };
const whereabouts = (options: object) => ({
  type: "ipvlan",
  master: "eno2",
  ipam: { type: "whereabouts", ...options },
});
const hostLocal = { type: "host-local", subnet: "10.9.0.0/24" };

describe("an imported attachment", () => {
  const database = { bridge: "br1", socket_file: "unix:/run/db.sock" };
  const mirrors = [{ name: "tap", ingress: true }];
  const typed: [string, object, object][] = [
    [
      "an old version, a name of its own and no capabilities",
      { cniVersion: "0.3.0", name: "Old_Lan", type: "macvlan", master: "eno2.30", mode: "", ipam: {} },
      { macvlan: { master: "eno2.30" }, cniVersion: "0.3.0", cniNetworkName: "Old_Lan", capabilities: [] },
    ],
    [
      "a chain with its capabilities",
      {
        plugins: [
          { type: "macvlan", capabilities: { ips: true, mac: false }, ipam: { type: "static" } },
          { type: "tuning", capabilities: { mac: true }, sysctl: { "net.ipv4.conf.IFNAME.arp_notify": "1" } },
          { type: "sbr" },
        ],
      },
      {
        macvlan: {},
        ipam: { static: {} },
        tuning: { sysctl: { "net.ipv4.conf.IFNAME.arp_notify": "1" } },
        sbr: {},
        capabilities: ["ips", "mac"],
      },
    ],
    [
      "a mirror of Open vSwitch",
      {
        plugins: [
          { type: "ovs", ...database },
          { type: "ovs-mirror-producer", ...database, mirrors },
        ],
      },
      { ovs: { bridge: "br1", socketFile: "unix:/run/db.sock" }, ovsMirrorProducer: { mirrors } },
    ],
    [
      "host-local in both of its forms",
      { type: "ptp", capabilities: { ips: true }, ipam: { ...hostLocal, ranges: [[{ subnet: "fd00:9::/64" }]] } },
      { ptp: {}, ipam: { hostLocal: { ranges: [{ subnet: "10.9.0.0/24" }, { subnet: "fd00:9::/64" }] } } },
    ],
    [
      "a gateway that no pod can get",
      whereabouts({ range: "10.7.0.50-10.7.0.99/24", gateway: "10.7.0.1", routes: [{ dst: "10.8.0.0/16" }] }),
      {
        ipvlan: { master: "eno2" },
        ipam: {
          whereabouts: { range: "10.7.0.0/24", rangeStart: "10.7.0.50", rangeEnd: "10.7.0.99", gateway: "10.7.0.1" },
          routes: [{ dst: "10.8.0.0/16", gw: "10.7.0.1" }],
        },
      },
    ],
    [
      "a gateway that is excluded already",
      whereabouts({ range: "10.7.0.0/24", gateway: "10.7.0.1", exclude: ["10.7.0.0/29"] }),
      {
        ipvlan: { master: "eno2" },
        ipam: { whereabouts: { range: "10.7.0.0/24", gateway: "10.7.0.1", exclude: ["10.7.0.0/29"] } },
      },
    ],
    [
      "what is left to the defaults, and a master that a bridge does not read",
      { cniVersion: undefined, type: "bridge", master: "eno2", capabilities: { mac: true } },
      { bridge: { bridge: "cni0" }, cniVersion: "0.1.0" },
    ],
    [
      "a bond",
      { type: "bond", mode: "active-backup", miimon: "200", allSlavesActive: 1, links: [{ name: "a" }, { name: "b" }] },
      { bond: { mode: "active-backup", miimon: 200, allSlavesActive: true, links: ["a", "b"] } },
    ],
  ];
  it.each(typed)("is typed with %s", async (_, config, args) => {
    expect((await attachmentsOf([definition("lan", config)])).attachments).toEqual({ lan: args });
  });

  const raw: [string, object, string][] = [
    [
      "a gateway that a pod may get",
      whereabouts({ range: "10.7.0.0/24", gateway: "10.7.0.1" }),
      "its ipam.gateway without",
    ],
    [
      "a key that the plugin ignores",
      whereabouts({ range: "10.7.0.0/24", rangeStart: "10.7.0.50" }),
      "its ipam.rangeStart.",
    ],
    ["a key that is only ours", { ...ipvlan, vlanId: 30 }, "vlanId"],
    ["a plugin that has no args", { type: "acme-cni", token: "t0p" }, "its plugin acme-cni."],
    ["an IPAM plugin that has no args", { ...ipvlan, ipam: { type: "acme-ipam" } }, "its plugin acme-ipam."],
    ["an option that has no arg", whereabouts({ range: "10.7.0.0/24", sleep_for_race: 1 }), "its ipam.sleep_for_race."],
    [
      "a chain in another order",
      { plugins: [whereabouts({ range: "10.7.0.0/24" }), { type: "sbr" }, { type: "tuning" }] },
      "plugins[1].type",
    ],
    [
      "a mirror on another bridge",
      {
        plugins: [
          { type: "ovs", ...database },
          { type: "ovs-mirror-producer", ...database, bridge: "br2", mirrors },
        ],
      },
      "plugins[1].bridge",
    ],
    ["a key of the list", { plugins: [ipvlan], disableCheck: true }, "disableCheck"],
    [
      "two subnets for one address",
      { type: "ptp", ipam: { type: "host-local", ranges: [[{ subnet: "10.1.0.0/24" }, { subnet: "10.2.0.0/24" }]] } },
      "ranges",
    ],
  ];
  it.each(raw)("stays raw with %s, and says why", async (_, config, key) => {
    const object = definition("lan", config);
    const { attachments, err } = await attachmentsOf([object]);
    expect(attachments).toEqual({ lan: { raw: object.spec } });
    expect(/multus.attachments.lan: stays raw.*/.exec(err)?.[0]).toContain(key);
    expect(err).not.toContain("t0p");
  });

  it("keeps its resource, its labels and its annotations, but not those of tools", async () => {
    const metadata = {
      labels: { tier: "fast", "app.kubernetes.io/managed-by": "Helm" },
      annotations: {
        [resourceName]: "example.com/fast",
        description: "Rack 7",
        "meta.helm.sh/release-name": "nets",
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
      },
    };
    const { attachments, err } = await attachmentsOf([
      definition("vf", { type: "sriov", spoofchk: "off", max_tx_rate: 10, capabilities: { mac: true } }, metadata),
    ]);
    expect(attachments.vf).toEqual({
      sriov: { spoofchk: false, maxTxRate: 10, resourceName: "example.com/fast" },
      labels: { tier: "fast" },
      annotations: { description: "Rack 7" },
    });
    expect(err).toContain("Helm also applies vf");
  });

  it("may leave its configuration to the nodes", async () => {
    const { attachments, err } = await attachmentsOf([definition("istio-cni", undefined)]);
    expect(attachments).toEqual({ "istio-cni": { raw: { config: "" } } });
    expect(err).toContain("/etc/cni/multus/net.d");
  });
});

describe("an import of attachments", () => {
  it.each(["\n", "\r\n"])("reads quoted text that goes on left of its key, as kubectl does (%j)", async (lineEnd) => {
    const lines = [
      "apiVersion: k8s.cni.cncf.io/v1",
      "kind: NetworkAttachmentDefinition",
      "metadata:",
      "  name: lan",
      "  annotations:",
      "    note: |",
      "      since: '99",
      "spec:",
      "  config: '{",
      '  "cniVersion": "0.4.0",',
      '"type": "acme", "owner": "it\'\'s ours"',
      "}'",
    ];
    const { multus } = configOf(await podnet(["import", "lan.yaml"], { "lan.yaml": lines.join(lineEnd) }));
    expect(multus?.attachments).toEqual({
      lan: {
        raw: { config: `{ "cniVersion": "0.4.0", "type": "acme", "owner": "it's ours" }` },
        annotations: { note: "since: '99\n" },
      },
    });
  });

  it("installs nothing and starts no pod", async () => {
    expect(configOf(await importOf([definition("lan", ipvlan)]))).toEqual({
      multus: {
        adopt: true,
        install: false,
        provide: { whereabouts: false },
        verify: false,
        attachments: { lan: typedIpvlan },
      },
    });
  });

  it("asks for Multus's version for a new cluster", async () => {
    const items = [definition("lan", ipvlan)];
    expect((await importOf(items, "--no-adopt")).err).toContain("--set multus.version=4.3.0");
    expect(configOf(await importOf(items, "--no-adopt", "--set", "multus.version=4.3.0")).multus).toEqual({
      version: "4.3.0",
      attachments: { lan: typedIpvlan },
    });
  });

  it("finds a key for every name, in any order", async () => {
    const bridge = { type: "bridge", bridge: "br1", ipam: hostLocal };
    const items = [
      definition("lan", bridge, { namespace: "a" }),
      definition("lan", bridge, { namespace: "b" }),
      definition("a-lan", ipvlan),
      definition("vlan.30", ipvlan),
    ];
    const { attachments, out } = await attachmentsOf(items);
    expect(attachments).toEqual({
      "a-lan": typedIpvlan,
      "a-lan-2": expect.objectContaining({ namespace: "a", objectName: "lan" }) as object,
      "b-lan": expect.objectContaining({ namespace: "b", objectName: "lan" }) as object,
      "vlan-30": { objectName: "vlan.30", ...typedIpvlan },
    });
    expect((await importOf(items.toReversed())).out).toBe(out);
  });

  it("lists what it leaves out, and carries the rest over", async () => {
    const { attachments, err } = await attachmentsOf([
      definition("lan", ipvlan),
      definition("broken", '{"type": '),
      definition("made", ipvlan, { ownerReferences: [{ kind: "Network", name: "cluster" }] }),
      definition("going", ipvlan, { deletionTimestamp: "2026-01-01T00:00:00Z" }),
    ]);
    expect(Object.keys(attachments)).toEqual(["lan"]);
    expect(err).toMatch(/default\/broken: fails the checks. .*not valid JSON/);
    expect(err).toContain("default/made: belongs to Network cluster");
    expect(err).toContain("default/going: is being deleted");
  });

  const forNewCluster = ["--no-adopt", "--set", "multus.version=4.3.0"];

  it("adopts attachments that clash with a warning, and leaves one out for a new cluster", async () => {
    const items = [definition("lan", ipvlan), definition("mixed", { type: "macvlan", master: "eno2" })];
    const adopted = await attachmentsOf(items);
    expect(Object.keys(adopted.attachments)).toEqual(["lan", "mixed"]);
    expect(adopted.err).toContain("shares eno2 with lan");
    const fresh = await attachmentsOf(items, ...forNewCluster);
    expect(Object.keys(fresh.attachments)).toEqual(["lan"]);
    expect(fresh.err).toMatch(/default\/mixed: fails the checks. It shares eno2 with lan/);
  });

  it("adopts host-local on a shared link with a warning", async () => {
    const { attachments, err } = await attachmentsOf([definition("lan", { ...ipvlan, ipam: hostLocal })]);
    expect(attachments).toEqual({
      lan: { ipvlan: { master: "eno2" }, ipam: { hostLocal: { subnet: "10.9.0.0/24" } } },
    });
    expect(err).toContain("would get the same address");
  });

  it("takes host-local on a shared link to a new cluster once it is told the one node", async () => {
    const items = [definition("lan", { ...ipvlan, ipam: hostLocal })];
    const refused = await importOf(items, ...forNewCluster);
    expect(refused.status).not.toBe(0);
    const [, setting = ""] = /--set '(.*)'/.exec(refused.err) ?? [];
    const { attachments } = await attachmentsOf(items, ...forNewCluster, "--set", setting.replace("NODE", "w1"));
    expect(attachments.lan).toMatchObject({ ipvlan: { master: "eno2" }, nodes: { w1: {} } });
  });
});
