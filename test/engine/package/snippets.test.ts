import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";

const pages = ["README.md", ...readdirSync(repoPath("docs")).map((file) => `docs/${file}`)].filter((file) =>
  file.endsWith(".md"),
);

/** Each snippet as a file beside its page, with blank lines before it, so that an error has the page's line. */
function snippetsIn(page: string, text: string): [file: string, code: string][] {
  return [...text.matchAll(/^ *```(?:ts|typescript)\n([^]*?)^ *```/gm)].map(({ index, 1: code = "" }) => {
    const line = text.slice(0, index).split("\n").length;
    return [repoPath(`${page}.${line}.ts`), "\n".repeat(line) + code];
  });
}

function errorsIn(snippets: ReadonlyMap<string, string>): string[] {
  const options: ts.CompilerOptions = {
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ["node"],
    strict: true,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => snippets.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...snippets.keys()], options, host);
  return program
    .getSourceFiles()
    .filter(({ fileName }) => snippets.has(fileName))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, host).trim());
}

it("every TypeScript snippet of the manual compiles on its own", () => {
  const snippets = pages.flatMap((page) => snippetsIn(page, readFileSync(repoPath(page), "utf8")));
  expect(snippets.length).toBeGreaterThan(5);
  // This one shows that the package's types are really there to be broken.
  const wrong = snippetsIn("wrong.md", '```ts\nimport { planKubenet } from "pulumi-podnet";\nplanKubenet({});\n```');
  expect(errorsIn(new Map([...snippets, ...wrong]))).toEqual([
    expect.stringMatching(/^wrong\.md\.1\.ts\(3,13\).*podCidr/s),
  ]);
});
