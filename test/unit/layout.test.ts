// What ESLint cannot see of the layout, as it reads one file at a time.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";
import { configKeys, definitions } from "../../packages/components";
import { repoPath } from "../../tools/paths";

const files = readdirSync(repoPath("packages"), { recursive: true, encoding: "utf8" }).filter((file) =>
  file.endsWith(".ts"),
);

/** Of every kind: also those of types alone, and `import()`. */
function importsOf(file: string): string[] {
  const { importedFiles } = ts.preProcessFile(readFileSync(repoPath("packages", file), "utf8"));
  return importedFiles.flatMap(({ fileName }) => {
    if (!fileName.startsWith(".")) return [];
    const target = path.join(path.dirname(file), fileName).replace(/\.js$/, "");
    return existsSync(repoPath("packages", `${target}.ts`)) ? `${target}.ts` : path.join(target, "index.ts");
  });
}

it("has no cycle of imports", () => {
  const cycles: string[] = [];
  const done = new Set<string>();
  function visit(file: string, trail: readonly string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const imported of importsOf(file)) visit(imported, [...trail, file]);
      done.add(file);
    }
  }
  for (const file of files) visit(file, []);
  expect(done).toContain("components.ts");
  expect(cycles).toEqual([]);
});

const rooms = [
  "args",
  "rules",
  "spec",
  "plan",
  "manifests",
  "host",
  "resources",
  "rollout",
  "insights",
  "ansible",
  "importer",
];
const folders = files.flatMap((file) => /^(?!core\/)([^/]+)\/definition\.ts$/.exec(file)?.[1] ?? []);

it.each(folders)("keeps all of %s in the rooms that every component has", (folder) => {
  const entries = readdirSync(repoPath("packages", folder)).map((entry) => path.basename(entry, ".ts"));
  expect(entries.filter((entry) => !rooms.includes(entry)).sort()).toEqual(["definition", "index"]);
});

it("lists the definition of every component's folder", () => {
  expect(importsOf("components.ts")).toEqual(expect.arrayContaining(folders.map((one) => `${one}/definition.ts`)));
  expect(definitions()).toHaveLength(folders.length);
});

it("lists each under its config key", () => {
  expect(definitions().map(({ configKey }) => configKey)).toEqual(configKeys);
});

it.each(["className", "title"] as const)("gives each component a %s of its own", (key) => {
  expect(new Set(definitions().map((definition) => definition[key])).size).toBe(definitions().length);
});
