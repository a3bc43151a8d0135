// Each kind of input that has a limit, near it and past it.
import { createHmac } from "node:crypto";
import { stringify } from "yaml";
import { mebibyte } from "../../packages/core/limits";
import { manyManifests, manyManifestsAsJson } from "../support/many-manifests";

export interface Input {
  readonly name: string;
  readonly command: "import" | "plan" | "diff" | "check";
  readonly extension?: string;
}

const times = <T>(count: number, make: (number: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const keyed = <T>(count: number, prefix: string, make: (number: number) => T) =>
  Object.fromEntries(times(count, (n) => [`${prefix}${n}`, make(n)]));
const address = (number: number): string => `100.64.${number >> 8}.${number & 255}`;

/** Each host has about as many bytes of variables as Kubespray's sample gives it. */
function listing(hosts: number): string {
  const shared = { kube_network_plugin: "calico", ...keyed(150, "some_other_variable_", () => "{{ a_value }}") };
  const hostvars = keyed(hosts, "n", (n) => ({ ...shared, ip: address(n), ansible_host: address(n) }));
  return JSON.stringify({ _meta: { hostvars }, k8s_cluster: { hosts: Object.keys(hostvars) } });
}

const calico = (args: object): string =>
  JSON.stringify({ calico: { version: "3.32.1", podCidr: "10.0.0.0/8", ...args } });

const withSelector = (selector: string): string =>
  calico({ policies: keyed(20, "p", () => ({ selector, ingress: [] })) });

const hostKey = `ssh-ed25519 ${Buffer.from(`\0\0\0\x0bssh-ed25519\0\0\0\x20${"k".repeat(32)}`).toString("base64")}`;
const hashed = (host: string): string =>
  `|1|${btoa("salt")}|${createHmac("sha1", "salt").update(host).digest("base64")}`;

function withKnownHosts(lines: number, nodes: number, spell = (host: string) => host): string {
  const knownHosts = times(lines, (n) => `${spell(address(n))} ${hostKey}\n`).join("");
  return calico({ ssh: { knownHosts }, nodes: keyed(Math.ceil(nodes), "n", (n) => ({ host: address(n) })) });
}

function withRaw(routes: number): string {
  const ipam = {
    type: "whereabouts",
    range: "192.0.2.0/24",
    routes: times(routes, (n) => ({ dst: `${address(n)}/32` })),
  };
  const raw = { config: JSON.stringify({ cniVersion: "0.3.1", type: "macvlan", master: "eth1", ipam }) };
  return JSON.stringify({ multus: { install: false, attachments: keyed(20, "a", () => ({ raw })) } });
}

function preview(steps: number): string {
  const newState = { inputs: { create: "x".repeat(10_000) } };
  const step = (n: number) => ({ op: "create", urn: `urn:pulumi:dev::p::command:remote:Command::c${n}`, newState });
  return JSON.stringify({ steps: times(steps, step), changeSummary: { create: steps } });
}

export const scaled: readonly (Input & { size: number; text: (size: number) => string })[] = [
  { name: "hosts in a listing", command: "import", size: 5000, text: listing },
  {
    name: "variables in a vars file",
    command: "import",
    extension: "yml",
    size: 40_000,
    text: (size) => stringify(keyed(size, "calico_x", () => "value")),
  },
  { name: "objects as JSON", command: "import", size: 10_000, text: manyManifestsAsJson },
  {
    name: "objects as YAML",
    command: "import",
    extension: "yaml",
    size: 3500,
    text: (size) =>
      manyManifests(size)
        .map((object) => stringify(object))
        .join("---\n"),
  },
  {
    name: "nodes in a stack file",
    command: "plan",
    extension: "yaml",
    size: 1000,
    text: (size) => {
      const nodes = keyed(size, "n", (n) => ({ index: n + 1, host: address(n) }));
      return stringify({
        config: { mesh: { podCidr: "10.0.0.0/8", nodePrefixLength: 24, tunnelCidr: "172.16.0.0/16", nodes } },
      });
    },
  },
  { name: "steps of 10 kB in a preview", command: "diff", size: 8000, text: preview },
  {
    name: "terms in each of 20 selectors",
    command: "check",
    size: 4000,
    text: (size) => withSelector(times(size, (n) => `n == '${n}'`).join(" || ")),
  },
  { name: "routes in each of 20 raw configurations", command: "check", size: 2000, text: withRaw },
  {
    name: "known hosts, every tenth a node",
    command: "check",
    size: 40_000,
    text: (size) => withKnownHosts(size, size / 10),
  },
  {
    name: "hashed known hosts, 10 nodes",
    command: "check",
    size: 30_000,
    text: (size) => withKnownHosts(size, 10, hashed),
  },
];

const laughs = (): string =>
  ["l0: &l0 x", ...times(20, (n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`)].join("\n");

export const oversized: readonly (Input & { text: () => string })[] = [
  { name: "33 MiB of objects", command: "import", text: () => " ".repeat(33 * mebibyte) },
  { name: "10,001 objects", command: "import", text: () => manyManifestsAsJson(10_001) },
  { name: "30 MiB of {}", command: "import", text: () => `[${"{},".repeat(10 * mebibyte)}{}]` },
  { name: "30 MiB of [", command: "import", text: () => "[".repeat(30 * mebibyte) },
  { name: "1 MiB of [] in YAML", command: "plan", extension: "yaml", text: () => `a: [${"[],".repeat(349_000)}]` },
  { name: "1 MiB of [ in YAML", command: "plan", extension: "yaml", text: () => `a: ${"[".repeat(mebibyte - 3)}` },
  {
    name: "a million hosts",
    command: "import",
    text: () => JSON.stringify({ _meta: { hostvars: keyed(990_000, "n", () => ({})) } }),
  },
  { name: "aliases that multiply", command: "plan", extension: "yaml", text: laughs },
  { name: "web[1:99999999]", command: "import", extension: "ini", text: () => "[web]\nweb[1:99999999]\n" },
  { name: "a preview of 257 MiB", command: "diff", text: () => " ".repeat(257 * mebibyte) },
  { name: "selectors of 1 MiB", command: "check", text: () => withSelector("!".repeat(mebibyte)) },
  { name: "selectors 60,000 deep", command: "check", text: () => withSelector("(".repeat(60_000)) },
  { name: "raw configurations of 1 MiB", command: "check", text: () => withRaw(40_000) },
  { name: "6 MiB of known hosts", command: "check", text: () => withKnownHosts(65_000, 10) },
];
