// Type-checks the source, the tests and the tools, and runs ESLint. Both spend most of their time on working out types,
// so they share one program.
import { ESLint } from "eslint";
import ts from "typescript";
import { main } from "../main";
import { repoPath } from "../paths";

const formatHost = { getCurrentDirectory: repoPath, getCanonicalFileName: String, getNewLine: () => "\n" };

function configAt(...parts: string[]): ts.ParsedCommandLine {
  const config = ts.getParsedCommandLineOfConfigFile(repoPath(...parts), undefined, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic: () => undefined,
  });
  if (!config) throw new Error(`Cannot read ${repoPath(...parts)}.`);
  if (config.errors.length > 0) throw new Error(ts.formatDiagnostics(config.errors, formatHost));
  return config;
}

const typeErrors = (program: ts.Program): string => ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), formatHost);

async function lintFindings(programs: ts.Program[]): Promise<string> {
  const parserOptions = { programs, projectService: false, project: false };
  const overrideConfig = { files: ["**/*.ts", "**/*.mts"], languageOptions: { parserOptions } };
  const eslint = new ESLint({ cwd: repoPath(), overrideConfig });
  return (await eslint.loadFormatter()).format(await eslint.lintFiles("."));
}

main(async () => {
  const tests = configAt("test", "tsconfig.json");
  const examples = configAt("test", "tsconfig.examples.json");
  const options = { ...tests.options, declaration: false };
  const program = ts.createProgram([...configAt("tsconfig.json").fileNames, ...tests.fileNames], options);
  const findings =
    typeErrors(program) + (await lintFindings([program, ts.createProgram(examples.fileNames, examples.options)]));
  if (findings !== "") throw new Error(findings);
});
