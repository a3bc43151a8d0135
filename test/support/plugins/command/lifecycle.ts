import { randomBytes } from "node:crypto";
import type { Readable } from "node:stream";
import { diffProperties } from "../diff";
import type { Changes, Operation, ResourceType } from "../server";
import { isSecret, reveal, unknown, type Properties } from "../values";
import { check, type Shape } from "./check";
import type { Connection } from "./dial";

/** A Command's properties, in clear. */
interface Settings {
  create?: string;
  update?: string;
  delete?: string;
  stdin?: string;
  logging?: string;
  environment?: Record<string, string>;
  addPreviousOutputInEnv?: boolean;
  connection?: Connection;
  interpreter?: string[];
  dir?: string;
  stdout?: string;
  stderr?: string;
}

export interface Job {
  command: string;
  settings: Settings;
  /** The variables that carry the last run's output. */
  previousOutput: Record<string, string>;
  operation: Operation;
  capture(name: "stdout" | "stderr", stream: Readable): void;
}

/** Runs a job to its end. Resolves to the reason if the command failed, and rejects if it could not be started. */
export type Runner = (job: Job) => Promise<string | undefined>;

const unknownOutput = { stdout: unknown, stderr: unknown };

/** What local.Command and remote.Command share: all but how a command is run. */
export function commandResource(shape: Shape, runner: Runner): ResourceType {
  const names = Object.keys(shape.fields);

  const diff = (state: Properties, inputs: Properties): Changes => {
    // The real provider overlooks an input that becomes an unknown secret, as an unknown connection always is.
    const compared = names.filter(
      (name) => !(name in state && isSecret(inputs[name]) && reveal(inputs[name]) === unknown),
    );
    const changes = diffProperties(compared, state, inputs);
    if (changes.triggers) changes.triggers = `${changes.triggers as "ADD" | "DELETE" | "UPDATE"}_REPLACE`;
    return changes;
  };

  return {
    diff,
    check: (inputs) => check(shape, inputs),
    create: async (inputs, operation) => {
      const id = operation.name + randomBytes(4).toString("hex");
      if (operation.preview) return { id, state: { ...inputs, ...unknownOutput } };
      return { id, state: await execute(runner, ["create"], { ...inputs, stdout: "", stderr: "" }, operation) };
    },
    update: async (state, inputs, operation) => {
      const next = { ...inputs, stdout: state.stdout, stderr: state.stderr };
      if (!operation.preview) return execute(runner, ["update", "create"], next, operation);
      const onlyAdds = Object.keys(diffProperties(names, state, inputs)).every(
        (path) => names.includes(path) && !(path in state),
      );
      return onlyAdds ? next : { ...next, ...unknownOutput };
    },
    delete: async (state, operation) => {
      await execute(runner, ["delete"], state, operation);
    },
  };
}

/** Runs the first of the given commands that is set, and returns the state with its output. */
async function execute(
  runner: Runner,
  choices: ("create" | "update" | "delete")[],
  state: Properties,
  operation: Operation,
): Promise<Properties> {
  const settings = reveal(state) as Settings;
  const command = choices.map((name) => settings[name]).find((text) => text !== undefined);
  if (command === undefined) return state;

  const text = { stdout: "", stderr: "", both: "" };
  let logged = Promise.resolve();
  const log = (lines: string[]) => {
    for (const line of lines) logged = logged.then(() => operation.log("status", line));
  };
  const capture: Job["capture"] = (name, stream) => {
    const isLogged = [undefined, "stdoutAndStderr", name].includes(settings.logging);
    let unfinishedLine = "";
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      text[name] += chunk;
      text.both += chunk;
      if (!isLogged) return;
      const lines = (unfinishedLine + chunk).split("\n");
      unfinishedLine = lines.pop() ?? "";
      log(lines);
    });
    stream.on("end", () => log(unfinishedLine ? [unfinishedLine] : []));
  };

  const failure = await runner({ command, settings, operation, capture, previousOutput: previousOutput(settings) });
  await logged;
  // JSON quotes printable text, tabs and newlines as Go does.
  if (failure) throw new Error(`${failure}: running ${JSON.stringify(command)}:\n${text.both}`);
  return { ...state, stdout: text.stdout.replace(/\n$/, ""), stderr: text.stderr.replace(/\n$/, "") };
}

function previousOutput({ addPreviousOutputInEnv, stdout, stderr }: Settings): Record<string, string> {
  if (addPreviousOutputInEnv === false) return {};
  return { ...(stdout && { PULUMI_COMMAND_STDOUT: stdout }), ...(stderr && { PULUMI_COMMAND_STDERR: stderr }) };
}
