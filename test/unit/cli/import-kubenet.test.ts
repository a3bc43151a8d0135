import { runInNewContext } from "node:vm";
import fc from "fast-check";
import ts from "typescript";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { toStackConfig, toTypeScript } from "../../../packages/cli/import/output";
import { configOf, podnet } from "../../support/podnet";
import { importListing, importVars, listing, plan, roleVars, type Vars } from "./samples";

const kubernetes = { pod_ip_range: "172.18.0.0/16", pod_ip_range_size: 24, net_index: { a: 1, b: 2 } };
const importMesh = (shared: Vars, own: Record<string, Vars> = {}, ...args: string[]) =>
  importListing(listing({ k8s: ["a", "b"] }, { kubernetes, ...shared }, own), ...args);

/** Runs a generated program, and returns the arguments of each `new`. */
function componentsMadeBy(program: string): unknown[][] {
  const made: unknown[][] = [];
  function Component(...args: unknown[]) {
    made.push(args);
  }
  const { outputText } = ts.transpileModule(program, { compilerOptions: { module: ts.ModuleKind.CommonJS } });
  runInNewContext(outputText, { exports: {}, require: () => new Proxy({}, { get: () => Component }) });
  return JSON.parse(JSON.stringify(made)) as unknown[][];
}

describe("importing the kubenet role", () => {
  it("sets the rollout that is asked for, and refuses one that does not exist", async () => {
    expect(configOf(await importVars(roleVars, "--rollout", "atomic")).mesh?.rollout).toBe("atomic");
    const { status, err } = await importVars(roleVars, "--rollout", "canary");
    expect([status, err]).toEqual([1, expect.stringContaining("steps, atomic")]);
  });

  it("turns its vars file into a config that plans the role's addresses", async () => {
    const imported = await importVars(roleVars);
    expect(configOf(imported)).toEqual({
      mesh: {
        adopt: true,
        podCidr: "172.18.0.0/16",
        nodePrefixLength: 24,
        serviceCidr: "172.18.192.0/18",
        nodes: {
          dione: { index: 101, host: "dione" },
          helene: { index: 102, host: "helene" },
          "emc-stats": { index: 120, host: "emc-stats" },
        },
        zones: { encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } } },
      },
    });
    expect(imported.err).toContain("each node's host is its name");
    expect(imported.err).not.toContain("Not carried over");
    expect((await plan(imported.out)).out).toMatch(
      /dione +101 +172\.18\.101\.0\/24 +172\.18\.0\.101 +encoder=172\.18\.191\.101/,
    );
    expect((await importVars(roleVars, "--no-adopt", "--project", "net")).out).toMatch(
      /^# yaml-language-server: .*\nconfig:\n {2}net:mesh:\n {4}podCidr/,
    );
  });

  it("carries logins, endpoints and ports, and shares what all nodes share", async () => {
    const own = {
      a: { ansible_host: "192.0.2.1", external_ip: "198.51.100.1", ansible_port: "2222" },
      b: { ansible_ssh_host: "192.0.2.2", kubernetes: { ...kubernetes, wireguard_port: 51821 } },
    };
    const { mesh } = configOf(
      await importMesh({ ansible_user: "admin", ansible_ssh_common_args: "-J me@gate:23" }, own),
    );
    expect(mesh?.ssh).toEqual({ user: "admin", proxy: { host: "gate", user: "me", port: 23 } });
    expect(mesh?.nodes).toEqual({
      a: { index: 1, host: "192.0.2.1", endpoint: "198.51.100.1", ssh: { port: 2222 } },
      b: { index: 2, host: "192.0.2.2", listenPort: 51821 },
    });
  });

  it("lists what it leaves out, by line", async () => {
    const extra =
      "    idle:\n      transfer_net: 10.9.0.0/24\n      node_interface:\n  wireguard_prot: 5\nKubenet_MTU: 1\nntp: a\n";
    const { status, err } = await importVars(roleVars + extra);
    expect(status).toBe(0);
    expect(err).toContain("vars.yml:16: kubernetes.direct_net_zones.idle: has no nodes.");
    expect(err).toContain("vars.yml:19: kubernetes.wireguard_prot: no arg stands for it");
    expect(err).toContain("vars.yml:20: Kubenet_MTU: Ansible's names are case-sensitive");
    expect(err).not.toContain("ntp");
  });

  it("matches hosts in any letter case, and names those that are only in the inventory or only in net_index", async () => {
    const imported = await importMesh({ kubernetes: { ...kubernetes, net_index: { A: 1, gone: 3 } } });
    expect(configOf(imported).mesh?.nodes).toEqual({ A: { index: 1, host: "a" } });
    expect(imported.err).toContain("kubernetes.net_index.gone: the inventory has no such host");
    expect(imported.err).toContain("for want of a net_index: b.");
  });

  it("takes one cluster of several", async () => {
    const other = { kubernetes: { pod_ip_range: "10.1.0.0/16", net_index: { c: 7 } } };
    const text = listing({ emc: ["a", "b"], lab: ["c"] }, { kubernetes }, { c: other });
    expect((await importListing(text)).err).toContain("Choose one cluster with --limit GROUP");
    expect(configOf(await importListing(text, "--limit", "lab")).mesh).toMatchObject({ podCidr: "10.1.0.0/16" });
    expect((await importListing(text, "-l", "labs")).err).toContain('Did you mean "lab"?');
  });

  it("prints nothing that fails the component's checks, and names the variable", async () => {
    const { status, out, err } = await importVars(roleVars.replace("120", "200"));
    expect([status, out]).toEqual([1, ""]);
    expect(err).toContain(
      "vars.yml:5: kubernetes.service_ip_range: becomes mesh.serviceCidr: 172.18.192.0/18 overlaps",
    );
  });
});

describe("templates and secrets", () => {
  const withRange = (pod_ip_range: unknown, more: Vars = {}, ...args: string[]) =>
    importMesh({ kubernetes: { ...kubernetes, pod_ip_range }, ...more }, {}, ...args);

  it("follows plain references", async () => {
    const more = {
      nets: { "pods-v4": ["{{ base }}"] },
      base: "10.7.0.0",
      external_ip: "{{ inventory_hostname }}.example.net",
    };
    expect(configOf(await withRange("{{nets['pods-v4'][0]}}/16", more)).mesh).toMatchObject({
      podCidr: "10.7.0.0/16",
      nodes: { a: { endpoint: "a.example.net" } },
    });
    expect(configOf(await withRange({ __ansible_unsafe: "10.8.0.0/16" })).mesh?.podCidr).toBe("10.8.0.0/16");
    expect(configOf(await importMesh({ kubernetes: "{{ emc }}", emc: kubernetes })).mesh?.podCidr).toBe(
      "172.18.0.0/16",
    );
  });

  it.each([
    ["{{ net | ipsubnet(16, 0) }}", "is a template that only Ansible can render"],
    ["{{ absent }}", "is a template, and the inventory does not set its absent"],
    ["{{ kubernetes.pod_ip_range }}", "is a template that refers to itself, or goes more than 32 deep"],
    ["{{ vault_range }}", "is a template that refers to a secret"],
    [{ __ansible_vault: "$ANSIBLE_VAULT;1.1;AES256\n6162" }, "is a vault value"],
  ])("guesses nothing for %j, and takes the value from -e", async (value, cause) => {
    const { status, err } = await withRange(value, { vault_range: "10.5.0.0/16" });
    expect(status).toBe(1);
    expect(err).toContain(
      `kubernetes.pod_ip_range: ${cause}. Write the value out, or give it with -e kubernetes.pod_ip_range=VALUE.`,
    );
    expect(err).toContain("Found 1 problem.");
    expect(configOf(await withRange(value, {}, "-e", "kubernetes.pod_ip_range=10.6.0.0/16")).mesh?.podCidr).toBe(
      "10.6.0.0/16",
    );
  });

  it("lists those that it can do without", async () => {
    const vault = "kubenet_psk: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162\n";
    const { status, err } = await importVars(`${roleVars}ansible_user: "{{ lookup('env', 'USER') }}"\n${vault}`);
    expect(status).toBe(0);
    expect(err).toContain(
      "vars.yml:16: ansible_user of dione, emc-stats and helene: is a template that only Ansible can render.",
    );
    expect(err).toContain("vars.yml:17: kubenet_psk: no arg stands for it");
    expect(err).not.toContain("6162");
  });

  it.each(["yaml", "ts"])("prints no secret as %s, and says where each belongs", async (format) => {
    const names = [
      "ansible_password",
      "ansible_ssh_pass",
      "ansible_become_pass",
      "ansible_private_key",
      "wireguard_psk",
    ];
    const secrets = Object.fromEntries(names.map((name) => [name, "hunter2"]));
    const ansible_ssh_common_args = "-o ProxyCommand='sshpass -p hunter2 ssh gate'";
    const { status, out, err } = await importMesh({ ...secrets, ansible_ssh_common_args }, {}, "-f", format);
    expect(status).toBe(0);
    expect(out + err).not.toContain("hunter2");
    for (const name of [...names, "ansible_ssh_common_args"]) expect(err).toContain(`: ${name}`);
    expect(err).toContain("pulumi config set --secret --path mesh.ssh.password");
    expect(err).toContain("pulumi config set --secret --path mesh.ssh.sudoPassword");
    expect(err).toContain("pulumi config set --path mesh.ssh.knownHosts < ~/.ssh/known_hosts");
  });

  it("takes a file of extra variables", async () => {
    const files = { "vars.yml": roleVars, "extra.yml": "\nansible_port: 0\n" };
    expect((await podnet(["import", "vars.yml", "-e", "@extra.yml"], files)).err).toContain(
      "extra.yml:2: ansible_port",
    );
    expect((await importVars(roleVars, "-e", "port")).err).toContain("takes name=value or @file");
  });
});

describe("the output", () => {
  it("is the same args as TypeScript and as YAML", async () => {
    const { mesh } = configOf(await importVars(roleVars));
    expect(componentsMadeBy((await importVars(roleVars, "--format", "ts")).out)).toEqual([["mesh", mesh]]);
  });

  it("keeps any text text", () => {
    const tricky = fc.constantFrom(
      "yes",
      "no",
      "010",
      "1_000",
      "1:30",
      "2020-01-01",
      "null",
      "<<",
      '"); x("',
      "${a}",
      "a\nb",
    );
    const text = fc.oneof(tricky, fc.string()).filter((key) => key !== "__proto__");
    fc.assert(
      fc.property(text, text, (key, value) => {
        const args = { [key]: [value] };
        const imported = new Map([["mesh", args] as const]);
        expect(componentsMadeBy(toTypeScript(imported))).toEqual([["mesh", args]]);
        for (const version of ["1.1", "1.2"] as const) {
          expect(parse(toStackConfig(imported, "p"), { version })).toEqual({ config: { "p:mesh": args } });
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});
