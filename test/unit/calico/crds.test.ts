import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { compactCrds, upstreamCrdNames } from "../../../packages/calico/manifests/crds";
import { loadCrdFile, parseCrdFile } from "../../../packages/calico/rules/upstream/crd-file";
import { felixFields, felixFieldsAbsent } from "../../../packages/calico/rules/upstream/felix-fields";
import type { Crd } from "../../../packages/core/manifests/crds";
import { sharedFile, sharedPath } from "../../support/shared";
import { skipped } from "../../support/skip";

describe("a file of CRDs", () => {
  const names = upstreamCrdNames("3.32");
  const text = names
    .map((name) => `kind: CustomResourceDefinition\nmetadata:\n  name: ${name}\nspec: {}\n`)
    .join("---\n");
  const parse = (content: string | Buffer, sha256?: string) => [...parseCrdFile(Buffer.from(content), "3.32", sha256)];
  const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");

  test.each<[string, string | Buffer]>([
    ["CRLF and a BOM", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["CR alone", text.replaceAll("\n", "\r")],
    ["UTF-16, as PowerShell redirects", utf16],
    ["UTF-16, big-endian", Buffer.from(utf16).swap16()],
    ["other objects and empty documents", `---\n# comment\n---\nkind: ConfigMap\n---\n${text}---\n`],
  ])("reads the same with %s", (_, content) => {
    expect(parse(content)).toEqual(parse(text));
  });

  test("reads the list that kubectl prints", () => {
    const items = parse(text).map(([, crd]) => crd);
    expect(parse(JSON.stringify({ kind: "List", items }))).toEqual(parse(text));
  });

  test("is refused with its cause", () => {
    expect(parse(text, createHash("sha256").update(text).digest("hex"))).toHaveLength(23);
    expect(() => parse(text, "0".repeat(64))).toThrow(/has the SHA-256 \w{64}, not 0{64}/);
    expect(() => parse("a: 1\nb: [")).toThrow("is not YAML at line 2");
    expect(() => parse("<html>Not found</html>")).toThrow(/lacks bgpconfigurations.* and 21 more/);
    expect(() => parseCrdFile(Buffer.from(text), "3.31")).toThrow("lacks adminnetworkpolicies");
  });

  test("is fetched through a redirect and compression, or refused with the cause", async () => {
    const server = createServer(({ url }, response) => {
      response.setHeader("connection", "close");
      if (url === "/moved") response.writeHead(302, { location: "/crds.yaml" }).end();
      else if (url === "/crds.yaml") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(text));
      else if (url === "/cut") response.writeHead(200, { "content-length": 1e6 }).write(text, () => response.destroy());
      else response.writeHead(404).end();
    });
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as AddressInfo;
    const load = (path: string) => loadCrdFile("url", `http://127.0.0.1:${port}${path}`);

    expect(String(await load("/moved"))).toBe(text);
    await expect(load("/other")).rejects.toThrow("cannot be read (HTTP 404)");
    await expect(load("/cut")).rejects.toThrow(/cannot be read \(\w/);
    await once(server.close(), "close");
    await expect(load("/crds.yaml")).rejects.toThrow("cannot be read (connect ECONNREFUSED");
  });

  test("is refused past its limit, even if it never ends", async () => {
    await expect(loadCrdFile("file", "/dev/zero")).rejects.toThrow("larger than 32 MiB");
  });

  test("is refused if it is missing", async () => {
    await expect(loadCrdFile("file", "no-such-crds.yaml")).rejects.toThrow("cannot be read (ENOENT");
  });
});

const crdFile = ["conformance", "calico-crds.yaml"];

describe.skipIf(skipped("the comparison with Calico's CRDs", sharedFile(...crdFile)))("beside upstream's CRDs", () => {
  interface Schema {
    default?: unknown;
    properties?: Record<string, Schema>;
  }
  let parsed: Map<string, Crd> | undefined;
  const upstream = (name: string) => (parsed ??= parseCrdFile(readFileSync(sharedPath(...crdFile)), "3.32")).get(name);
  const versionOf = (crd?: Crd) =>
    (crd?.spec.versions as { name: string; subresources?: object; schema: { openAPIV3Schema: Schema } }[])[0];
  const specOf = (crd?: Crd) => versionOf(crd)?.schema.openAPIV3Schema.properties?.spec;
  const defaultsIn = (schema: Schema = {}, path = ""): string[] => [
    ...("default" in schema ? [`${path}=${JSON.stringify(schema.default)}`] : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, child]) => defaultsIn(child, `${path}.${name}`)),
  ];
  const essenceOf = (crd?: Crd) => ({
    names: crd?.spec.names,
    scope: crd?.spec.scope,
    version: versionOf(crd)?.name,
    subresources: versionOf(crd)?.subresources,
    // An empty text is what Calico reads from a missing field too.
    defaults: defaultsIn(specOf(crd))
      .filter((line) => !line.endsWith('=""'))
      .sort(),
  });

  test("the compact ones have the same names, scopes, subresources and defaults", () => {
    const ours = compactCrds("3.32");
    expect(ours.map(essenceOf)).toEqual(ours.map(({ metadata }) => essenceOf(upstream(metadata.name))));
  });

  test("`felix` takes exactly the fields of a FelixConfiguration", () => {
    const spec = specOf(upstream("felixconfigurations.crd.projectcalico.org"));
    const ours = Object.keys(felixFields).filter((field) => !felixFieldsAbsent["3.32"].includes(field));
    expect(ours.sort()).toEqual(Object.keys(spec?.properties ?? {}).sort());
  });
});
