import { describe, expect, it } from "vitest";
import { podnet } from "../../support/podnet";
import { importListing, importVars, listing, plan, roleVars, stackConfig } from "./samples";

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

const sameMeaning: Record<string, (text: string) => string | Buffer> = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "CR alone": (text) => text.replaceAll("\n", "\r"),
  "a BOM": (text) => `\ufeff${text}`,
  "UTF-16": (text) => utf16(text.replaceAll("\n", "\r\n")),
  "UTF-16, big-endian": (text) => utf16(text).swap16(),
  "quoted numbers": (text) => text.replace(/: (\d+)$/gm, ': "$1"'),
  yes: (text) => text.replace("true", "yes"),
  True: (text) => text.replace("true", '"True"'),
  "an anchor": (text) => text.replace("dione: eno2", "dione: &nic eno2").replace("helene: eno2", "helene: *nic"),
  "a merge": (text) => text.replace(/(transfer\w+): (.*)/, "<<: [{ $1: $2 }, { $1: 10.9.0.0/24 }]"),
  "comments and blanks": (text) => `# größe\n\n${text.replaceAll("\n", "  # note\n\n")}`,
  "U+FFFD in a comment": (text) => `# gr\ufffd\ufffde\n${text}`,
  "U+FFFD in a comment, in UTF-16": (text) => utf16(`# \ufffd\n${text}`),
  "no last newline": (text) => text.trimEnd(),
};

const laughs = (leaf: string) =>
  [`l0: &l0 ${leaf}`, ...Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`)].join(
    "\n",
  );

describe.each([
  { command: "plan", read: plan, clean: stackConfig, name: "dev.yaml" },
  { command: "import", read: importVars, clean: roleVars, name: "vars.yml" },
])("a file given to podnet $command", ({ read, clean, name }) => {
  const lineOf = (text: string) => clean.split("\n").findIndex((line) => line.includes(text)) + 1;

  it.each(Object.entries(sameMeaning))("means the same with %s", async (_, resave) => {
    const expected = await read(clean);
    expect(expected.status).toBe(0);
    expect(await read(resave(clean))).toEqual(expected);
  });

  it.each(["0101", "1_01", "0x65", "101.0"])(
    "is refused with the index %s, which parsers read differently",
    async (index) => {
      const { status, err } = await read(clean.replace(": 101", `: ${index}`));
      expect(status).toBe(1);
      expect(err).toMatch(
        new RegExp(`${name}:${lineOf(": 101")}: .*("${index}" has the wrong type|may read as another)`),
      );
    },
  );

  it.each([
    ['password: "hunter2" x', "is not valid YAML"],
    ["password: hunter2: x", "is not valid YAML"],
    ['password: "\\qhunter2"', "is not valid YAML"],
    ["password: |hunter2", "is not valid YAML"],
    ["\tpassword: hunter2", "is not valid YAML"],
    ["password:\u00a0hunter2\nb: 1", "has a no-break space"],
    ["```", "is a Markdown fence"],
    ["password: *hunter2", "this alias has no finished anchor"],
    ["password: &a [hunter2, *a]", "this alias has no finished anchor"],
    ["password: {{ hunter2 }}", "this key is not text. Quote a value"],
    ["password: { hunter2: 1, hunter2: 2 }", "this key is also set at"],
    ["password: { <<: hunter2 }", "<< takes a mapping"],
    ["---\npassword: hunter2", "a second document starts here"],
  ])("is refused by line, and not quoted, with %j", async (line, cause) => {
    const { err } = await read(`${clean}${line}\n`);
    expect(err).toContain(`${name}:${clean.split("\n").length}: ${cause}`);
    expect(err).not.toContain("hunter2");
  });

  it("is refused in another encoding", async () => {
    expect((await read(Buffer.from(`\n# größe\n${clean}`, "latin1"))).err).toContain(`${name}:2: is not UTF-8 text`);
    expect((await read(Buffer.from(clean, "utf16le"))).err).toContain(`${name}: has NUL bytes`);
  });

  it("is refused past each limit", async () => {
    expect((await read(clean + "#".repeat(2 ** 20))).err).toContain(`${name}: is larger than 1 MiB, the limit`);
    expect((await read(`a: [${"[],".repeat(90_000)}]`)).err).toContain("has more than 250,000 words and signs");
    expect((await read(laughs("lol"))).err).toContain(
      `${name}:7: with its aliases written out, the file passes the limit of 200,000`,
    );
    expect((await read(laughs("x".repeat(100_000)))).err).toContain("passes the limit of 16 MiB");
    for (const depth of [100, 20_000]) {
      expect((await read(`a: ${"[".repeat(depth)}${"]".repeat(depth)}`)).err).toContain(
        `${name}:1: is nested more than 64 deep`,
      );
    }
    const chain = Array.from({ length: 100 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}]`);
    expect((await read(["l0: &l0 x", ...chain].join("\n"))).err).toContain("is nested more than 64 deep");
  });
});

describe("limits and listings", () => {
  it("stops reading a file that never ends", async () => {
    expect((await podnet(["plan", "/dev/zero"])).err).toContain("is larger than 1 MiB");
    expect((await podnet(["import", "/dev/zero"])).err).toContain("is larger than 32 MiB");
  });

  it.each(["import", "diff"])("has podnet %s count JSON's values and levels before it parses them", async (command) => {
    const errorOf = async (text: string) => (await podnet([command, "a.json"], { "a.json": text })).err;
    expect(await errorOf(`[${"{},".repeat(1_000_000)}{}]`)).toContain("a.json: has more than 2 million values");
    expect(await errorOf("[".repeat(257) + "]".repeat(257))).toContain("a.json: is nested more than 256 deep");
    expect(await errorOf(JSON.stringify({ text: '"['.repeat(600) }))).not.toContain("the limit");
  });

  it("reads CRLF as one line's end wherever it falls in a long file", async () => {
    for (const padding of [65_533, 65_534, 65_535]) {
      expect((await plan(`#${"x".repeat(padding)}\r\n\r\n\ta: 1\r\n`)).err).toContain("dev.yaml:3: ");
    }
  });

  it("stops at too many hosts, and at too many variables to list", async () => {
    const names = Array.from({ length: 20_001 }, (_, n) => `calico_${n}`);
    expect((await importListing(listing({ k8s: names }, {}))).err).toContain("has more than 20,000 hosts, the limit");
    const ownOf = (host: string) => [host, Object.fromEntries(names.slice(1).map((name) => [name + host, 1]))] as const;
    const own = Object.fromEntries(["a", "b", "c", "d", "e", "f"].map(ownOf));
    expect((await importListing(listing({}, {}, own))).err).toContain("More than 100,000 variables");
  });

  it("stops at groups whose members multiply", async () => {
    const chain = Array.from(
      { length: 1500 },
      (_, n) => [`g${n}`, { hosts: [`h${n}`], children: [`g${n + 1}`] }] as const,
    );
    const { err } = await importListing(JSON.stringify({ _meta: { hostvars: {} }, ...Object.fromEntries(chain) }));
    expect(err).toContain("more than a million members in all, the limit");
  });

  it.each([
    ["hosts.ini:2", "[web]\nweb[1:99999999] ip=192.0.2.1\n"],
    ["hosts.ini:4", "[a]\na[00001:30000:2]\n[b]\n[a:z]-[1:200]:22\n"],
    ["hosts:1", "r[1:999]n[1:999]\n"],
    ["hosts.yml:5", "all:\n  children:\n    web:\n      hosts:\n        web[:99999999]:\n"],
  ])("refuses the host range at %s before Ansible writes it out", async (place, text) => {
    const [name = ""] = place.split(":");
    expect((await podnet(["import", name], { [name]: text })).err).toContain(
      `${place}: with its ranges written out, the inventory passes the limit of 20,000 hosts`,
    );
  });

  it("lets a thousand nodes share one anchor", async () => {
    const nodes = Array.from(
      { length: 1000 },
      (_, n) => `      n${n}: { <<: *node, index: "${n + 1}", host: n${n} }\n`,
    );
    const text = `x: &node { ssh: { port: "22" } }\nconfig:\n  mesh:\n    podCidr: 10.0.0.0/8\n    nodePrefixLength: 22\n    nodes:\n`;
    expect((await plan(text + nodes.join(""))).out).toMatch(/^n999 +1000 +10\.15\.160\.0\/22/m);
  });

  it("counts thousands of problems, and shows the first hundred", async () => {
    const nodes = Array.from({ length: 3000 }, (_, n) => `      n${n}: { asNumber: x, offline: "no" }\n`).join("");
    const { err } = await plan(
      `config:\n  calico:\n    version: 3.32.1\n    podCidr: 10.0.0.0/8\n    nodes:\n${nodes}`,
    );
    expect(err.split("\n").slice(100)).toEqual(["Found 3000 problems, of which these are the first 100.", ""]);
  });

  it("refuses templates that multiply", async () => {
    const levels = Array.from({ length: 20 }, (_, n) => `l${n + 1}: "${`{{ l${n} }}`.repeat(9)}"`).join("\n");
    for (const leaf of ['""', "lol"]) {
      const { err } = await importVars(`l0: ${leaf}\n${levels}\ncalico_pool_name: "{{ l20 }}"`);
      expect(err).toContain("its templates pass the limit");
    }
  });

  it("reads a listing as PowerShell saves it, and with empty groups", async () => {
    const vars = { kubernetes: { pod_ip_range: "10.1.0.0/16", net_index: { a: 1 } } };
    const clean = await importListing(listing({ k8s: ["a"] }, vars));
    const saved = utf16(
      JSON.stringify({ ...JSON.parse(listing({ k8s: ["a"], none: [] }, vars)), bare: {} }, undefined, 4),
    );
    expect(clean.status).toBe(0);
    expect(await podnet(["import", "list.json"], { "list.json": saved })).toEqual(clean);
  });

  it.each([
    ['{\n"_meta": {\n"hostvars": {"a": {', "list.json:3: is not valid YAML"],
    ['{"_meta": {"hostvars": {}}, "all": {"hosts": 5}}', "all.hosts is not as `ansible-inventory --list` prints it"],
    ['{"_meta": {"hostvars": {}}, "all": {"children": ["ungrouped"]}}', "has no hosts"],
    ['{"_meta": {"hostvars": {}}, "k8s": {"hosts": ["a"], "vars": {"x": 1}}}', "without --export"],
    ['{"_meta": {"hostvars": {}}, "a": {"hosts": ["h"], "children": ["a"]}}', "has the variables of no role"],
    ["[1]", "list.json:1: holds no variables"],
    ["$ANSIBLE_VAULT;1.1;AES256\n6162", "list.json:1: is encrypted"],
  ])("says what is wrong with %j", async (text, cause) => {
    expect(await importListing(text)).toMatchObject({
      status: 1,
      out: "",
      err: expect.stringContaining(cause) as string,
    });
  });
});
