import { spawn, type ChildProcess } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** The process is killed after this long. */
  timeoutMs?: number;
  /** Also copy the process's output to our stderr as it comes. */
  echo?: boolean;
  /** Give the process a group of its own, so that it can be signalled with all its children. */
  detached?: boolean;
}

export interface RunResult {
  /** The exit status, or -1 after a signal. */
  code: number;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  output: string;
}

export interface Running {
  child: ChildProcess;
  /** What both streams have held so far. */
  output(): string;
  /** Rejects only if the program could not be started. */
  done: Promise<RunResult>;
}

/** Starts a program, with no shell in between. */
export function start(command: string, args: readonly string[] = [], options: RunOptions = {}): Running {
  const child = spawn(command, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    detached: options.detached,
    timeout: options.timeoutMs,
    killSignal: "SIGKILL",
  });
  const text = { stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (chunk: string) => {
      text[stream] += chunk;
      text.output += chunk;
      if (options.echo) process.stderr.write(chunk);
    });
  }
  // A program may exit without reading its input; its status tells the story.
  child.stdin.on("error", () => undefined).end(options.input);

  const done = new Promise<RunResult>((resolve, reject) => {
    child.on("error", (cause) => reject(new Error(`Cannot run ${command}: ${cause.message}`, { cause })));
    child.on("close", (code, signal) => resolve({ code: code ?? -1, signal, ...text }));
  });
  return { child, output: () => text.output, done };
}

/** Runs a program to its end, whatever its exit status. */
export function tryRun(command: string, args: readonly string[] = [], options: RunOptions = {}): Promise<RunResult> {
  return start(command, args, options).done;
}

/** Runs a program and returns its stdout. A failure throws, with all of the output. */
export async function run(command: string, args: readonly string[] = [], options: RunOptions = {}): Promise<string> {
  const result = await tryRun(command, args, options);
  if (result.code === 0) return result.stdout;
  const ending = result.signal ? `was ended by ${result.signal}` : `exited with status ${result.code}`;
  throw new Error(`${[command, ...args].join(" ")} ${ending}:\n${result.output}`);
}

/** The full path of a program on PATH. */
export function which(program: string, searchPath = process.env.PATH ?? ""): string | undefined {
  return searchPath
    .split(path.delimiter)
    .filter((folder) => folder !== "")
    .map((folder) => path.resolve(folder, program))
    .find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
