import { answerIn, hostScript, loader, type ShellValue, stepInput } from "../../packages/core/scripts";
import type { Host, Outcome } from "./lab";

/** Runs `code` as a step that has these files of packages/ before it. If it passes, `stdout` is its answer. */
export async function runHostCode(
  host: Host,
  files: readonly string[],
  code: string,
  variables: Record<string, ShellValue> = {},
): Promise<Outcome> {
  const script = () => `${hostScript(files)()}\n${code}`;
  const outcome = await host.attempt(loader("create"), {
    stdin: stepInput(script, 200, { node: host.name, ...variables }),
  });
  return { ...outcome, stdout: answerIn(outcome.stdout) ?? outcome.stdout };
}
