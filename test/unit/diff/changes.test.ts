import { describe, expect, it } from "vitest";
import {
  baseArgs,
  calico,
  contiv,
  enforcer,
  handWritten,
  madeBy,
  mesh,
  multus,
  type Registered,
  unknown,
  withNodeA,
} from "../../support/summaries";
import { changeLines, podnetDiff, preview, step } from "./previews";

type Case = [before: object, after: object, ...lines: string[]];

function describeUpdates(title: string, make: (changes: object) => Registered, cases: Case[]): void {
  describe(title, () => {
    it.each(cases.map(([before, after, ...lines]) => [lines.join(" "), before, after, lines] as const))(
      "%s",
      async (_, before, after, lines) => {
        expect(await changeLines(step(make(before), make(after)))).toEqual(lines);
      },
    );
  });
}

const flannel = (adopt: boolean) => ({ adopt, rollout: "atomic", bridge: "cni0", cniNetworkName: "cbr0" });
const policy = (db: object) => ({ policies: { db } });
const allowing = { ingress: [{ action: "allow" }] };

describeUpdates("Calico's policies", calico, [
  [{}, policy({ namespace: "shop" }), "! Policy db is added (namespace shop)."],
  [policy({}), policy(allowing), "! Policy db: ingress changes."],
  [policy({}), policy({ adopt: true }), "~ Policy db: adopt changes from false to true."],
  [policy(allowing), {}, "! Policy db is removed."],
  [policy({}), {}, "- Policy db is removed."],
  [{}, { tiers: { edge: {} } }, "+ Tier edge is added."],
  [{ tiers: { edge: { order: 1 } } }, { tiers: { edge: { order: 2 } } }, "! Tier edge: order changes from 1 to 2."],
  [{}, { networkSets: { office: { nets: [] } } }, "! Network set office is added."],
  [{}, { reservations: { routers: { cidrs: ["10.244.0.1"] } } }, "+ Reservation routers is added."],
]);

const { a, b } = baseArgs.mesh.nodes;
const c = { index: 3, host: "192.0.2.3" };
const zone = (...nodes: string[]) => ({
  zones: {
    rack: { transferCidr: "192.168.9.0/24", interfaces: Object.fromEntries(nodes.map((one) => [one, "eno2"])) },
  },
});
const hidden = (relays: object) => ({ nodes: { a, b, c: { ...c, behindNat: true, ...relays } } });
const laptop = { externalPeers: { laptop: { index: 9, publicKey: `${"A".repeat(42)}E=` } } };

describeUpdates("a mesh", mesh, [
  [{}, { nodes: { a, b, c } }, "+ Node c is added (index 3)."],
  [{ nodes: { a, b, c } }, {}, "! Node c is removed (index 3)."],
  [{ nodes: { a, b, c: { ...c, offline: true } } }, {}, "- Node c is removed (index 3)."],
  [{ ...zone("a", "b"), ...laptop }, { nodes: { x: a, b }, ...zone("x", "b"), ...laptop }, "~ Node a is renamed to x."],
  [
    {},
    { nodes: { x: { ...a, host: "192.0.2.9" }, b } },
    "! Node a is removed (index 1).",
    "+ Node x is added (index 1).",
  ],
  [{}, withNodeA({ podCidr: "172.18.9.0/24" }), "! Node a: podCidr is set to 172.18.9.0/24."],
  [{}, withNodeA({ podCidr: "172.18.1.0/24" }), "+ Node a: podCidr is set to 172.18.1.0/24."],
  [{}, { tunnelCidr: "172.18.0.0/24" }, "+ tunnelCidr is set to 172.18.0.0/24."],
  [{}, { nodePrefixLength: 25 }, "! nodePrefixLength changes from 24 to 25."],
  [{}, { tunnelCidr: "172.19.0.0/24" }, "! tunnelCidr is set to 172.19.0.0/24."],
  [hidden({ relay: "a" }), hidden({ relays: ["a", "b"] }), "+ Node c: relays is set to [a, b]."],
  [
    hidden({ relays: ["a", "b"] }),
    { nodes: { x: a, b, c: { ...c, behindNat: true, relays: ["x", "b"] } } },
    "~ Node a is renamed to x.",
  ],
  [{}, withNodeA({ index: 10 }), "! Node a: index changes from 1 to 10."],
  [{}, withNodeA({ keyVersion: 2 }), "! Node a: keyVersion changes from 1 to 2."],
  [{ adopt: true }, {}, "~ adopt changes from true to false."],
  [flannel(true), flannel(false), "! adopt changes from true to false."],
  [flannel(false), flannel(true), "! adopt changes from false to true."],
  [flannel(true), { ...flannel(true), nodes: { a, b, c } }, "! Node c is added (index 3)."],
  [{}, withNodeA({ offline: true }), "~ Node a: offline changes from false to true."],
  [
    { adopt: true },
    { adopt: true, ...withNodeA({ leaveToAnsible: true }) },
    "! Node a: leaveToAnsible changes from false to true.",
  ],
  [
    { adopt: true, ...withNodeA({ leaveToAnsible: true }) },
    { adopt: true },
    "~ Node a: leaveToAnsible changes from true to false.",
  ],
  [{}, withNodeA({ host: unknown }), "! Node a: host changes from 192.0.2.1 to a value that is not known yet."],
  [{}, withNodeA({ routes: ["10.1.0.0/16"] }), "~ Node a: routes changes from [] to [10.1.0.0/16]."],
  [withNodeA({ routes: ["10.1.0.0/16"] }), {}, "! Node a: routes changes from [10.1.0.0/16] to []."],
  [{}, { mtu: 1380, verify: false }, "! mtu changes from 1420 to 1380.", "~ verify changes from true to false."],
  [{}, { podCidrV6: "fd00:18::/48" }, "+ podCidrV6 is set to fd00:18::/48."],
  [{ podCidrV6: "fd00:18::/48" }, {}, "! podCidrV6 is no longer fd00:18::/48."],
  [{}, zone("a", "b"), "! Zone rack is added (transferCidr 192.168.9.0/24)."],
  [
    zone("a", "b"),
    { nodes: { a, b, c }, ...zone("a", "b", "c") },
    "+ Node c is added (index 3).",
    "+ Zone rack: interfaces.c is set to eno2.",
  ],
  [
    { nodes: { a, b, c }, ...zone("a", "b") },
    { nodes: { a, b, c }, ...zone("a", "b", "c") },
    "! Zone rack: interfaces.c is set to eno2.",
  ],
  [{}, laptop, "+ External peer laptop is added (index 9)."],
  [laptop, {}, "! External peer laptop is removed (index 9)."],
  [{}, { nodes: { a, b, constructor: c } }, "+ Node constructor is added (index 3)."],
]);

const first = { cidr: "10.244.0.0/17" };
const second = { cidr: "10.244.128.0/17" };
const tor = { address: "192.0.2.100", asNumber: 65000 };
const peers = (given: object) => ({ backend: "bird", bgp: { nodeMesh: true, peers: given } });
const running = (version: string) => ({ version, images: { node: "n:1", cni: "c:1", kubeControllers: "k:1" } });

describeUpdates("Calico", calico, [
  [
    { pools: { first } },
    { pools: { first: { ...first, disabled: true }, second } },
    "~ Pool first: disabled changes from false to true.",
    "+ Pool second is added (cidr 10.244.128.0/17).",
  ],
  [{ pools: { first, second } }, { pools: { second } }, "! Pool first is removed (cidr 10.244.0.0/17)."],
  [
    { pools: { first } },
    { pools: { first: { ...first, encapsulation: "vxlanCrossSubnet" } } },
    "! Pool first: encapsulation changes from vxlan to vxlanCrossSubnet.",
  ],
  [
    { pools: { first, remote: { cidr: "10.50.0.0/16", disabled: true } } },
    { pools: { first } },
    "! Pool remote is removed (cidr 10.50.0.0/16).",
  ],
  [
    { bgp: { logSeverity: "info" } },
    { bgp: { logSeverity: "warning" } },
    "~ bgp.logSeverity changes from info to warning.",
  ],
  [peers({}), peers({ tor }), "+ BGP peer tor is added (address 192.0.2.100, asNumber 65000)."],
  [peers({ tor }), peers({}), "! BGP peer tor is removed (address 192.0.2.100, asNumber 65000)."],
  [
    peers({ tor }),
    peers({ tor: { ...tor, asNumber: 65001 } }),
    "! BGP peer tor: asNumber changes from 65000 to 65001.",
  ],
  [
    { backend: "bird", maxUnavailable: 1 },
    { bgp: { peers: { tor } } },
    "! bgp.nodeMesh changes from true to false.",
    "+ BGP peer tor is added (address 192.0.2.100, asNumber 65000).",
  ],
  [{ maxUnavailable: 2 }, { backend: "bird" }, "~ backend changes from vxlan to bird."],
  [running("3.32.1"), running("3.31.7"), "! version changes from 3.32.1 to 3.31.7."],
  [running("3.32.1"), running("3.32.0"), "~ version changes from 3.32.1 to 3.32.0."],
  [peers({ tor }), peers({ tor: { ...tor, required: true } }), "+ BGP peer tor: required is set to true."],
  [{}, { nodes: { w1: {} } }, "+ Node w1 is added."],
  [peers({}), { ...peers({}), nodes: { w1: { asNumber: 65021 } } }, "! Node w1 is added (asNumber 65021)."],
  [
    { backend: "bird", ipam: {} },
    { backend: "bird", ipam: { hostLocal: true } },
    "! ipam.hostLocal changes from false to true.",
  ],
  [{ ipam: {} }, { ipam: { strictAffinity: true } }, "! ipam.strictAffinity changes from false to true."],
  [{ ipam: { strictAffinity: true } }, { ipam: {} }, "~ ipam.strictAffinity changes from true to false."],
  [{ install: false }, { install: false, ipam: { strictAffinity: true } }, "! ipam is added."],
  [{}, { wireguard: true }, "! wireguard changes from false to true."],
  [{}, { felix: { logSeverityScreen: "Warning" } }, "+ felix.logSeverityScreen is set to Warning."],
  [{}, { felix: { iptablesBackend: "NFT" } }, "! felix.iptablesBackend is set to NFT."],
  [{}, { nodeAgent: { env: { TOKEN: "hunter2" } } }, "! nodeAgent.env.TOKEN is added."],
]);

const blue = { networks: { blue: { subnet: "10.240.0.0/24" } } };

describeUpdates("Contiv", contiv, [
  [{}, blue, "+ Network blue is added (subnet 10.240.0.0/24)."],
  [blue, {}, "! Network blue is removed (subnet 10.240.0.0/24)."],
  [{}, { ports: { vxlan: 8472 } }, "! ports.vxlan changes from 4789 to 8472."],
]);

const { storage } = baseArgs.multus.attachments;
const raw = (token: string) => ({
  attachments: { own: { raw: { config: JSON.stringify({ cniVersion: "0.4.0", type: "vendor-cni", token }) } } },
});

describeUpdates("Multus", multus, [
  [
    {},
    { attachments: { storage, spare: { bridge: { bridge: "br9" } } } },
    "+ Attachment spare is added (namespace default).",
  ],
  [
    {},
    { attachments: {} },
    "! Attachment storage is removed (namespace default).",
    "- images.whereabouts is no longer ghcr.io/k8snetworkplumbingwg/whereabouts:v0.9.2.",
  ],
  [
    {},
    { attachments: { storage: { ...storage, macvlan: { master: "eno3" } } } },
    "! Attachment storage: macvlan.master changes from eno2 to eno3.",
  ],
  [raw("hunter2"), raw("hunter3"), "! Attachment own: raw.config changes."],
  [{ adopt: true }, {}, "- Attachment storage: adopt is no longer true."],
  [
    { adopt: true, attachments: { storage, spare: { bridge: { bridge: "br9" } } } },
    { adopt: true },
    "- Attachment spare is removed (namespace default).",
  ],
]);

describe("a whole component", () => {
  it("is created harmlessly, and removed disruptively unless it has adopted", async () => {
    expect(await changeLines(step(undefined, mesh()))).toEqual([
      "+ It is created: pods in 172.18.0.0/16; nodes a and b.",
    ]);
    expect(await changeLines(step(multus(), undefined))).toEqual(["! It is removed: attachment storage."]);
    expect(await changeLines(step(calico({ adopt: true }), undefined))).toEqual([
      expect.stringMatching(/^- It leaves/),
    ]);
  });

  it("is disrupted by an update that only a secret can explain", async () => {
    const parent = { ...mesh(), inputs: { ...mesh().inputs, endpoints: { a: "[secret]" } } };
    const node = { type: "podnet:index:KubenetNode", name: "a", inputs: { endpoint: "[secret]" } };
    const child = { ...madeBy(parent, node), parent };
    expect(await changeLines(step(parent, parent))).toEqual(["! A node's host changes, which is a secret."]);
    expect(await changeLines(step(child, child))).toEqual([expect.stringMatching(/^! Node a: its host, an endpoint/)]);
    expect(await changeLines(step(parent, parent, "same"), step(child, child, "same"))).toEqual([]);
  });

  it("resets connections if it takes flannel over", async () => {
    expect(await changeLines(step(undefined, mesh(flannel(true))))).toEqual([
      expect.stringMatching(/^! It takes over/),
    ]);
    expect(await changeLines(step(undefined, mesh({ adopt: true })))).toEqual([expect.stringMatching(/^\+ /)]);
  });

  it("may interrupt a Calico that it takes over", async () => {
    expect(await changeLines(step(undefined, calico({ adopt: true })))).toEqual([
      expect.stringMatching(/^! It takes over a running Calico: pods in /),
    ]);
  });

  it("is removed disruptively if a part of it was not adopted, or may not have been", async () => {
    const pools = { added: { cidr: "10.244.0.0/16", adopt: false } };
    const lines = await changeLines(
      step(calico({ adopt: true, pools }), undefined),
      step(mesh({ adopt: true }), undefined),
    );
    expect(lines).toEqual([expect.stringMatching(/^! It is removed/), expect.stringMatching(/^! It is removed/)]);
  });

  it("is upgraded harmlessly", async () => {
    const lines = await changeLines(step(calico({ version: "3.31.7" }), calico()));
    expect(lines).toContain("~ version changes from 3.31.7 to 3.32.1.");
    expect(lines.filter((line) => !line.startsWith("~"))).toEqual([]);
  });

  it("counts as disrupted if its summary, or a setting, is not understood", async () => {
    const { inputs } = mesh();
    const later = { ...mesh(), inputs: { ...inputs, summaryVersion: 2 } };
    const richer = { ...mesh(), inputs: { ...inputs, spec: { ...(inputs.spec as object), turbo: true } } };
    expect(await changeLines(step(mesh(), later))).toEqual([expect.stringMatching(/^! It has a summary of version 2/)]);
    expect(await changeLines(step(later, mesh()))).toEqual([expect.stringMatching(/^! In the state, it has/)]);
    expect(await changeLines(step(mesh(), richer))).toEqual(["! turbo is set to true."]);
  });
});

describe("objects", () => {
  const own = (parent: Registered, type: string, name: string, spec: object) => ({
    ...madeBy(parent, handWritten(type, name, { spec })),
    parent,
  });
  const agent = (parent: Registered, name: string, template: number) =>
    own(parent, "apps/v1:DaemonSet", name, { template });
  const peer = (password: string) => own(calico(), "crd.projectcalico.org/v1:BGPPeer", "tor", { password });
  const pool = (spec: object) => handWritten("crd.projectcalico.org/v1:IPPool", "own", { spec });
  const set = (labels: object) =>
    handWritten("crd.projectcalico.org/v1:GlobalNetworkSet", "own", { metadata: { labels }, spec: {} });
  const node = (version: number) => agent(calico(), "calico-node", version);

  it.each([
    ['~ DaemonSet "calico/calico-node" restarts its pods.', step(node(1), node(2))],
    ['! DaemonSet "calico/calico-node" is replaced.', step(node(1), node(1), "replace")],
    [
      '! DaemonSet "contiv/contiv-ovs" restarts its pods.',
      step(agent(contiv(), "contiv-ovs", 1), agent(contiv(), "contiv-ovs", 2)),
    ],
    ['! BGPPeer "calico/tor" changes in password.', step(peer("old"), peer("new"))],
    ["~ 1 resource changes in the cluster, although no setting does.", step(undefined, node(1))],
    ['+ IPPool "own" is added.', step(undefined, pool({}))],
    ['! IPPool "own" changes in ipipMode.', step(pool({}), pool({ ipipMode: "Always" }))],
    [
      '! IPPool "own" is patched in ipipMode.',
      step(undefined, handWritten("crd.projectcalico.org/v1:IPPoolPatch", "own", { spec: { ipipMode: "Never" } })),
    ],
    ['! NetworkPolicy "own" is added.', step(undefined, handWritten("projectcalico.org/v3:NetworkPolicy", "own", {}))],
    ['+ Tier "own" is added.', step(undefined, handWritten("crd.projectcalico.org/v1:Tier", "own", {}))],
    ['! GlobalNetworkSet "own" changes in its labels.', step(set({}), set({ site: "office" }))],
    ['! IPPool "own" is removed.', step(pool({}), undefined)],
    ['- IPPool "own" leaves the stack, and stays.', step({ ...pool({}), retainOnDelete: true }, undefined)],
  ])("%s", async (line, given) => {
    expect(await changeLines(given)).toEqual([line]);
  });

  it("that are not the network's are left out", async () => {
    expect(await changeLines(step(handWritten("apps/v1:DaemonSet", "logs", {}), undefined))).toEqual([]);
  });
});

describe("NetworkPolicyEnforcer", () => {
  const agent = (version: number) => ({
    ...madeBy(
      enforcer(),
      handWritten("apps/v1:DaemonSet", "kube-network-policies", { spec: { template: { version } } }),
    ),
    parent: enforcer(),
  });

  it.each([
    ["! It is created.", step(undefined, enforcer())],
    ["! It is removed.", step(enforcer(), undefined)],
    ['! DaemonSet "enforcer/kube-network-policies" restarts its pods.', step(agent(1), agent(2))],
    ["~ maxUnavailable changes from 10% to 3.", step(enforcer(), enforcer({ maxUnavailable: 3 }))],
    ["! namespace changes from kube-system to net.", step(enforcer(), enforcer({ namespace: "net" }))],
  ])("%s", async (line, given) => {
    expect(await changeLines(given)).toEqual([line]);
  });

  it("says before a removal what a crashed enforcer leaves, and how to delete it", async () => {
    const { out } = await podnetDiff(preview(step(enforcer(), undefined)));
    expect(out).toContain("nft delete table inet kube-network-policies");
  });
});
