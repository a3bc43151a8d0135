import path from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { configOf, type Files, podnet, withFiles } from "../../support/podnet";

interface NodeOptions {
  subnets?: string[];
  annotations?: Record<string, string>;
  backend?: string;
  system?: string;
  address?: string;
  external?: string;
}

function node(name: string, slice: number, options: NodeOptions = {}) {
  const {
    subnets = [`10.244.${slice}.0/24`],
    backend = "vxlan",
    address = `192.0.2.${slice + 10}`,
    external,
  } = options;
  const flannel = backend && {
    "flannel.alpha.coreos.com/backend-type": backend,
    "flannel.alpha.coreos.com/public-ip": address,
  };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, annotations: { ...flannel, ...options.annotations } },
    spec: { podCIDR: subnets[0], podCIDRs: subnets },
    status: {
      addresses: [{ type: "InternalIP", address }, ...(external ? [{ type: "ExternalIP", address: external }] : [])],
      nodeInfo: { operatingSystem: options.system ?? "linux" },
    },
  };
}

const list = (...items: object[]) => ({ apiVersion: "v1", kind: "List", items });
const importOf = (items: object[], ...options: string[]) =>
  podnet(["import", "nodes.json", ...options], { "nodes.json": JSON.stringify(list(...items), undefined, 4) });
const meshOf = async (items: object[], ...options: string[]) => configOf(await importOf(items, ...options)).mesh;

const pair = [node("control", 0, { external: "198.51.100.1" }), node("worker.example", 7)];
const pairMesh = {
  adopt: true,
  rollout: "atomic",
  podCidr: "10.244.0.0/16",
  tunnelCidr: "10.239.0.0/23",
  bridge: "cni0",
  cniNetworkName: "cbr0",
  nodes: {
    control: { index: 1, host: "198.51.100.1", endpoint: "192.0.2.10", podCidr: "10.244.0.0/24" },
    "worker.example": { index: 8, host: "192.0.2.17", endpoint: "192.0.2.17", podCidr: "10.244.7.0/24" },
  },
};

describe("the Nodes of a flannel cluster", () => {
  it("become a mesh that takes it over, with each guess named", async () => {
    const outcome = await importOf(pair);
    expect(configOf(outcome).mesh).toEqual(pairMesh);
    expect(outcome.err).toMatch(/mesh.podCidr: 10.244.0.0\/16 is a guess.* --set mesh.podCidr=RANGE/);
    expect(outcome.err).toMatch(/mesh.serviceCidr: is left out.* --set mesh.serviceCidr=RANGE/);
  });

  it("are told of one that is down, which would stop the take-over", async () => {
    const down = node("down", 3);
    const conditions = [{ type: "Ready", status: "Unknown" }];
    const { err } = await importOf([...pair, { ...down, status: { ...down.status, conditions } }]);
    expect(err).toContain("Kubernetes has lost touch with down, and");
  });

  it("keep their indexes and the tunnel network when others come and go", async () => {
    expect(await meshOf([node("a", 255, { address: "192.0.2.1" }), ...pair.slice(1)])).toMatchObject({
      tunnelCidr: pairMesh.tunnelCidr,
      nodes: { a: { index: 256 }, "worker.example": { index: 8 } },
    });
  });

  it("need no guess beside flannel's ConfigMap and the ServiceCIDR", async () => {
    const data = {
      "net-conf.json": JSON.stringify({ Network: "10.244.0.0/17" }),
      "cni-conf.json": JSON.stringify({ name: "pods", plugins: [{ type: "flannel", delegate: { bridge: "br7" } }] }),
    };
    const outcome = await importOf([
      ...pair,
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "kube-root-ca.crt" }, data: {} },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "kube-flannel-cfg" }, data },
      {
        apiVersion: "networking.k8s.io/v1",
        kind: "ServiceCIDR",
        metadata: { name: "kubernetes" },
        spec: { cidrs: ["10.239.0.0/20"] },
      },
    ]);
    const ranges = { podCidr: "10.244.0.0/17", serviceCidr: "10.239.0.0/20", tunnelCidr: "10.199.0.0/24" };
    expect(configOf(outcome).mesh).toEqual({ ...pairMesh, ...ranges, bridge: "br7", cniNetworkName: "pods" });
    expect(outcome.err).toContain("Not carried over:\n  ConfigMap kube-root-ca.crt: no arg stands for it.");
    expect(outcome.err).not.toMatch(/guess|is left out/);
  });

  it("get a tunnel network well clear of their own addresses", async () => {
    expect(await meshOf([node("a", 0, { address: "10.239.200.1" })])).toMatchObject({ tunnelCidr: "10.199.0.0/23" });
  });

  it("may have subnets of other sizes, far apart", async () => {
    const nodes = [node("a", 0, { subnets: ["10.8.0.0/25"] }), node("b", 1, { subnets: ["10.9.1.128/26"] })];
    expect(await meshOf(nodes)).toMatchObject({
      podCidr: "10.8.0.0/15",
      nodePrefixLength: 26,
      nodes: { b: { index: 1031 } },
    });
  });

  it("give dual stack only if flannel uses it", async () => {
    const subnets = ["fd00:10:244::/64", "10.244.0.0/24"];
    const annotations = { "flannel.alpha.coreos.com/public-ipv6": "2001:db8::1" };
    expect(await meshOf([node("a", 0, { subnets, annotations })])).toMatchObject({
      podCidrV6: "fd00:10:244::/56",
      tunnelCidrV6: "fd6b:6e65:7400::/64",
      nodes: { a: { podCidr: "10.244.0.0/24", podCidrV6: "fd00:10:244::/64" } },
    });
    const unused = await importOf([node("a", 0, { subnets })]);
    expect(unused.out).not.toContain("V6");
    expect(unused.err).toContain("IPv6 subnets: flannel does not use them");
  });

  it("are understood under another prefix of annotations", async () => {
    const annotations = {
      "net.example/kube-subnet-manager": "true",
      "net.example/backend-type": "host-gw",
      "net.example/public-ip": "203.0.113.5",
    };
    expect(await meshOf([node("a", 0, { backend: "", annotations })])).toMatchObject({
      nodes: { a: { endpoint: "203.0.113.5" } },
    });
  });

  it("take any arg from --set", async () => {
    const settings = [
      "mesh.podCidr=10.240.0.0/13",
      "mesh.mtu=1380",
      "mesh.ssh.user=admin",
      'mesh.nodes["worker.example"].host=w.example',
    ];
    expect(await meshOf(pair, ...settings.flatMap((setting) => ["--set", setting]))).toMatchObject({
      podCidr: "10.240.0.0/13",
      mtu: 1380,
      ssh: { user: "admin" },
      nodes: { "worker.example": { index: 1032, host: "w.example", endpoint: "192.0.2.17" } },
    });
    const bare = [node("a", 0, { subnets: [] })];
    expect(await meshOf(bare, "--set", "mesh.nodes.a.podCidr=10.5.3.0/24")).toMatchObject({ podCidr: "10.5.0.0/16" });
  });

  it("give a mesh that takes nothing over under --no-adopt, without the Windows nodes", async () => {
    const outcome = await importOf([node("a", 0, { backend: "" }), node("w", 1, { system: "windows" })], "--no-adopt");
    expect(Object.keys(configOf(outcome).mesh ?? {})).toEqual(["podCidr", "tunnelCidr", "nodes"]);
    expect(outcome.out).not.toContain("10.244.1.0");
    expect(outcome.err).toContain("Node w: runs windows, and the mesh needs Linux.");
  });

  const talos = { ...node("t", 2), status: { nodeInfo: { operatingSystem: "linux", osImage: "Talos (v1.9.0)" } } };

  it("leave one that runs Talos out of a new mesh", async () => {
    const outcome = await importOf([...pair, talos], "--no-adopt");
    expect(Object.keys(configOf(outcome).mesh?.nodes ?? {})).toEqual(["control", "worker.example"]);
    expect(outcome.err).toContain("Node t: runs Talos");
  });

  it("are reached over IPv4 wherever they have it", async () => {
    const withAddresses = (name: string, slice: number, ...pairs: [string, string][]) => ({
      ...node(name, slice, { backend: "" }),
      status: { addresses: pairs.map(([type, address]) => ({ type: `${type}IP`, address })) },
    });
    const nodes = [
      withAddresses("a", 0, ["External", "2001:db8::1"], ["Internal", "fd00::1"], ["Internal", "192.0.2.1"]),
      withAddresses("b", 1, ["Internal", "fd00::2"]),
    ];
    expect(await meshOf(nodes, "--no-adopt")).toMatchObject({
      nodes: { a: { host: "192.0.2.1", endpoint: "192.0.2.1" }, b: { host: "fd00::2" } },
    });
  });

  it("may be given twice", async () => {
    const later = pair.map((one) => ({ ...one, metadata: { ...one.metadata, resourceVersion: "9" } }));
    expect(await meshOf([...pair, ...later])).toEqual(pairMesh);
  });

  const k3s = (args: string[]) => ({ annotations: { "k3s.io/node-args": JSON.stringify(args) } });

  it("may belong to a k3s whose own flannel is off", async () => {
    expect(
      await meshOf([node("a", 0, k3s(["server", "--flannel-backend", "none"])), node("b", 1, k3s(["agent"]))]),
    ).toMatchObject({ adopt: true });
  });

  it.each<[string, object[], string[], RegExp]>([
    [
      "no podCIDR",
      [node("a", 0, { subnets: [] })],
      [],
      /nodes.json: Node a: has no podCIDR. .*--set mesh.nodes.a.podCidr=/,
    ],
    ["only IPv6", [node("a", 0, { subnets: ["fd00::/64"] })], [], /Node a: has only an IPv6 podCIDR/],
    [
      "a malformed podCIDR",
      [node("a", 0, { subnets: ["10.244.0.0"] })],
      [],
      /its podCIDR "10.244.0.0" is not a network/,
    ],
    ["Windows", [...pair, node("w", 1, { system: "windows" })], [], /Node w: runs windows.* would cut it off/],
    [
      "Calico",
      [node("a", 0, { backend: "", annotations: { "projectcalico.org/IPv4Address": "x" } })],
      [],
      /The Nodes run Calico/,
    ],
    ["no network", [node("a", 0, { backend: "" })], [], /No Node has flannel's annotations.*--no-adopt/],
    [
      "another back end",
      [node("a", 0, { backend: "wireguard" })],
      [],
      /back end is wireguard on a, and only vxlan and host-gw/,
    ],
    ["k3s's own flannel", [node("a", 0, k3s(["server"]))], [], /a part of k3s.*--flannel-backend=none/],
    [
      "two Nodes of one name",
      [...pair, node("control", 1)],
      [],
      /Node control: is also at nodes.json, and the two differ/,
    ],
    ["Talos", [...pair, talos], [], /Node t: runs Talos, which has no SSH.* would cut it off/],
    [
      "a malformed Node",
      [{ ...node("a", 0), status: { addresses: "none" } }],
      [],
      /Node a: status.addresses is not as Kubernetes/,
    ],
    ["an entry with no kind", [{}], [], /nodes.json: has an entry with no kind/],
    ["no Nodes", [], [], /has no object that becomes args. Give what `kubectl get nodes.* -o json` prints/],
    ["too narrow a range", pair, ["--set", "mesh.podCidr=10.244.0.0/22"], /Node worker.example: its pods lie outside/],
    ["a range that collides", pair, ["--set", "mesh.tunnelCidr=10.244.7.0/24"], /mesh.tunnelCidr: .*worker.example/],
    ["an unknown arg", pair, ["--set", "mesh.mtuu=1400"], /mesh.mtuu: is not a known key/],
    ["an unknown component", pair, ["--set", "mseh.mtu=1400"], /--set: mseh is no component. Did you mean "mesh"/],
    ["a component that is not made", pair, ["--set", "calico.version=3.32.1"], /--set: the objects make no calico/],
    ["a setting with no value", pair, ["--set", "mesh.mtu"], /--set: takes an arg and its value/],
    ["an option for Ansible", pair, ["--limit", "prod"], /--limit: is for Ansible/],
  ])("are refused with %s", async (_, items, options, message) => {
    expect(await importOf(items, ...options)).toEqual({
      status: 1,
      out: "",
      err: expect.stringMatching(message) as string,
    });
  });
});

describe("files of Kubernetes objects", () => {
  const json = JSON.stringify(list(...pair), undefined, 4);
  const documents = `# Saved by hand\n---\n${pair.map((one) => stringify(one)).join("---\n---\n")}---\n`;
  const bare = pair.map(({ metadata, spec, status }) => ({ metadata, spec, status }));

  it.each<[string, string | Buffer]>([
    ["a List in YAML", stringify(list(...pair))],
    ["several documents, some empty", documents],
    ["the API's NodeList", JSON.stringify({ kind: "NodeList", apiVersion: "v1", items: bare })],
    ["an array, as jq prints the items", JSON.stringify(pair)],
    ["a plain list in YAML", stringify(pair)],
    ["a List of Lists", stringify(list(list(...pair)))],
    ["CRLF and a byte order mark", `\ufeff${documents.replaceAll("\n", "\r\n")}`],
    ["PowerShell's UTF-16", Buffer.from(`\ufeff${json.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["JSON that is larger than YAML may be", json + " ".repeat(2 ** 21)],
  ])("may be %s", async (_, content) => {
    expect(configOf(await podnet(["import", "objects"], { objects: content })).mesh).toEqual(pairMesh);
  });

  it("may be in a folder, beside other files", async () => {
    const files: Files = {
      "a.yaml": stringify(pair[0]),
      "more/b.json": JSON.stringify(pair[1]),
      "values.yml": "replicas: 2",
    };
    await withFiles(files, async (folder) => {
      const outcome = await podnet(["import", folder]);
      expect(configOf(outcome).mesh).toEqual(pairMesh);
      expect(outcome.err).toContain(`${path.join(folder, "values.yml")}: holds no Kubernetes objects.`);
    });
  });

  it.each([
    [
      "its line, in YAML",
      `${stringify(pair[0])}---\nkind: Node\nmetadata: { name: b }\n`,
      /^objects:\d\d: Node b: has no podCIDR/m,
    ],
    [
      "JSON that is too deep",
      `{"apiVersion":"v1","kind":"Node","a":${"[".repeat(1e5)}${"]".repeat(1e5)}}`,
      /more than \d+ deep/,
    ],
    ["JSON that is cut short", json.slice(0, 400), /^objects:\d+: is not valid/],
    ["YAML past the limit", `${documents}#${"-".repeat(2 ** 20)}`, /larger than 1 MiB, the limit for YAML. .* -o json/],
    [
      "kubectl's table",
      "NAME   STATUS   ROLES    AGE   VERSION\na      Ready    <none>   1d    v1.34.0\n",
      /is kubectl's table.* -o json/,
    ],
  ])("get an error that names %s", async (_, content, message) => {
    expect((await podnet(["import", "objects"], { objects: content })).err).toMatch(message);
  });
});
