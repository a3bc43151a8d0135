// What ESLint cannot see of the layout, as it reads one file at a time.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";
import { definitions } from "../../packages/components";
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

it("lists the definition of every component's folder", () => {
  const found = files.filter((file) => /^[^/]+\/definition\.ts$/.test(file));
  expect(importsOf("components.ts").sort()).toEqual(found.sort());
  expect(definitions).toHaveLength(found.filter((file) => !file.startsWith("core/")).length);
});

it.each(["className", "title", "configKey"] as const)("gives each component a %s of its own", (key) => {
  expect(new Set(definitions.map((definition) => definition[key])).size).toBe(definitions.length);
});
