import { describe, expect, it } from "vitest";
import { podnet } from "../../support/podnet";
import { hostKey } from "../../support/summaries";
import { plan, stackConfig } from "./samples";

const configWith = (config: object) => JSON.stringify({ config });

describe("podnet plan", () => {
  it("prints the role's addresses", async () => {
    expect(await plan(stackConfig)).toEqual({
      status: 0,
      err: "",
      out:
        "MESH NODES  INDEX  POD CIDR         TUNNEL ADDRESS  ZONES\n" +
        "dione       101    172.18.101.0/24  172.18.0.101    encoder=172.18.191.101\n" +
        "helene      102    172.18.102.0/24  172.18.0.102    encoder=172.18.191.102\n",
    });
  });

  it("plans Calico, Contiv and Multus", async () => {
    const ranges = { podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" };
    const config = configWith({
      "podnet:calico": {
        version: "3.32.1",
        ...ranges,
        bgp: { peers: { tor: { address: "192.0.2.1", asNumber: 65000 } } },
      },
      "podnet:contiv": {
        ...{ version: "1.2.1", acceptEndOfLife: true, ...ranges, apiServer: { host: "192.0.2.10", port: 6443 } },
        nodes: { m1: { host: "192.0.2.10", address: "192.0.2.10", controlPlane: true } },
      },
      multus: {
        version: "4.3.0",
        attachments: { storage: { macvlan: { master: "eno2" }, ipam: { whereabouts: { range: "10.56.0.0/24" } } } },
      },
    });
    expect(JSON.parse((await plan(config, "--format", "json")).out)).toMatchObject({
      calico: { pools: { "default-pool": { blockSize: 26 } }, peers: { tor: { to: "192.0.2.1", asNumber: 65000 } } },
      contiv: { networks: { "default-net": { subnet: "10.233.64.0/18", gateway: "10.233.64.1" } } },
      multus: { attachments: { storage: { link: "macvlan", master: "eno2", subnets: ["10.56.0.0/24"] } } },
    });
    const { out, err } = await plan(config);
    expect(out).toMatch(/^storage +default +macvlan +eno2 +whereabouts +10\.56\.0\.0\/24$/m);
    expect(err).toContain("dev.yaml:1: warning: contiv.containerRuntime: is not set");
    expect((await plan(config, "-f", "dot")).err).toContain("has no mesh, and only a mesh has a graph");
  });

  it("checks the enforcer, which takes no address", async () => {
    const planOf = (enforcer: object) => plan(configWith({ "podnet:enforcer": enforcer }));
    expect(await planOf({ version: "1.1.1" })).toMatchObject({
      status: 0,
      out: expect.stringContaining("passes its checks") as string,
    });
    expect((await planOf({ failOpen: true })).err).toContain("enforcer.version: is required");
  });

  it("gives every problem with its line, and no plan", async () => {
    const { status, out, err } = await plan(
      stackConfig.replace("index: 102", "index: 101").replace("masquerade", "masqerade"),
    );
    expect([status, out]).toEqual([1, ""]);
    expect(err).toContain('dev.yaml:4: mesh.masqerade: is not a known key. Did you mean "masquerade"?');
    expect(err).toMatch(/dev\.yaml:(7|10): mesh\.nodes\.\w+\.index: /);
  });

  it("names a host that knownHosts lacks, unless the file is encrypted", async () => {
    const planWith = (knownHosts: unknown) => {
      const nodes = { a: { index: 1, host: "192.0.2.1" }, b: { index: 2, host: "192.0.2.2" } };
      const ssh = { knownHosts, sudoPassword: { secure: "v1:abc" } };
      return plan(configWith({ "podnet:mesh": { podCidr: "172.18.0.0/16", nodes, ssh } }));
    };
    const { status, err } = await planWith(`192.0.2.1 ${hostKey}`);
    expect([status, err]).toEqual([
      1,
      expect.stringContaining("mesh.nodes.b.host: ssh.knownHosts has no key for 192.0.2.2."),
    ]);
    expect(await planWith({ secure: "v1:abc" })).toMatchObject({ status: 0, err: "" });
  });

  it("finds the line of a name with dots", async () => {
    const dotted = stackConfig.replaceAll("helene", "helene.example.net").replace("192.0.2.102", "no such host");
    expect((await plan(dotted)).err).toContain('dev.yaml:11: mesh.nodes["helene.example.net"].host: ');
  });

  it.each([
    ["podnet:mehs", 'is not known. Did you mean "mesh"?'],
    ["podnet:Mesh", 'is not known. Did you mean "mesh"?'],
    ["podent:mesh", `is not in this project's namespace. Did you mean "podnet:mesh"?`],
  ])("refuses the key %s, which would read as a deletion", async (key, fault) => {
    expect((await plan(stackConfig.replace("podnet:mesh", key))).err).toContain(`dev.yaml:2: ${key} ${fault}`);
  });

  it("takes another project's keys, a key with no namespace, and JSON text", async () => {
    const { out } = await plan(stackConfig);
    expect((await plan(stackConfig.replace("podnet:", "net:"), "--project", "net")).out).toBe(out);
    expect((await plan(`${stackConfig.replace("podnet:", "")}  kubernetes:context: a\n`)).out).toBe(out);
    const mesh = JSON.stringify({ podCidr: "10.1.0.0/16", nodes: { a: { index: 7, host: "a" } } });
    expect((await plan(configWith({ "podnet:mesh": mesh }))).out).toContain("10.1.7.0/24");
  });

  it("plans around encrypted values, unless the plan needs them", async () => {
    const secure = "{ secure: v1:AAAA }";
    expect((await plan(`${stackConfig}    ssh: { privateKey: ${secure} }\n`)).status).toBe(0);
    expect((await plan(stackConfig.replace("172.18.0.0/16", secure))).err).toContain(
      "dev.yaml:3: mesh.podCidr: is encrypted",
    );
    expect((await plan(`config:\n  mesh: ${secure}\n`)).err).toContain("dev.yaml:2: mesh is encrypted");
  });

  it("keeps names text in every format", async () => {
    const names = ["end", "graph", "a--b", "x_y_z", "node", "true", "constructor"];
    const nodes = Object.fromEntries(
      names.map((name, position) => [name, { index: position + 1, host: `h${position}` }]),
    );
    const config = configWith({ mesh: { podCidr: "10.1.0.0/16", nodes } });
    const unquoted = async (format: string) =>
      (await plan(config, "-f", format)).out
        .replace(/"[^"]*"/g, "")
        .split("\n")
        .slice(1);
    for (const format of ["mermaid", "dot"]) {
      const lines = await unquoted(format);
      expect(lines.length).toBeGreaterThan(names.length);
      expect(lines.filter((line) => names.some((name) => line.includes(name)))).toEqual([]);
    }
    const { mesh } = JSON.parse((await plan(config, "-f", "json")).out) as { mesh: { nodes: object } };
    expect(Object.keys(mesh.nodes)).toEqual(names.toSorted());
  });

  it("lets no control character reach the terminal", async () => {
    const { err } = await plan(configWith({ "podnet:\u001b[2J\u202e": {} }));
    expect(err).toContain("podnet:\\u{1b}[2J\\u{202e} is not known");
  });

  it("says what is wrong with the file or the command", async () => {
    expect((await plan("")).err).toContain("dev.yaml: no component is configured. Set podnet:mesh,");
    expect((await plan("config:\n  mesh: [1]\n")).err).toContain("dev.yaml:2: mesh must hold an object");
    expect((await plan(`${stackConfig}  mesh: {}\n`)).err).toContain("dev.yaml:16: mesh is also set at dev.yaml:2");
    expect((await plan(`environment: [a]\n${stackConfig}`)).err).toContain(
      "what environments add to the config is not checked",
    );
    expect(await podnet(["plan", "absent.yaml"])).toMatchObject({
      status: 1,
      err: "absent.yaml: does not exist. Check the path.\n",
    });
    expect((await podnet(["plan", "."])).err).toContain("is a folder");
    expect((await plan(stackConfig, "-f", "svg")).err).toContain("Allowed choices are table, json, mermaid, dot");
    expect((await podnet(["--help"])).status).toBe(0);
  });
});
