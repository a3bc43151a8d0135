import { start, tryRun, type RunResult } from "../../../tools/run";
import { eventually } from "./eventually";

/** A string is a script for `sh -e`; an array is a program and its arguments. */
export type Command = string | readonly string[];

export interface CommandOptions {
  stdin?: string | Buffer;
  env?: Record<string, string>;
  /** The command is killed after this long. */
  timeoutMs?: number;
}

export interface Outcome {
  /** The exit status, or -1 after a signal. */
  status: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  output: string;
}

export interface Background {
  /** What both streams have held so far. */
  output(): string;
  /** Waits until the output matches. Throws if the command ends first. */
  waitFor(pattern: RegExp, options?: { timeout?: number }): Promise<void>;
  /** Signals the command and its children, and waits for them to end. */
  stop(signal?: NodeJS.Signals): Promise<Outcome>;
  done: Promise<Outcome>;
}

/** A place where commands run: the lab's own namespace, a host, a pod. */
export abstract class Shell {
  abstract readonly name: string;

  /** The command line that runs `argv` in this place. */
  abstract wrap(argv: readonly string[]): string[];

  /** Runs a command and returns its stdout. A failure throws, with all of the output. */
  async run(command: Command, options: CommandOptions = {}): Promise<string> {
    const { status, stdout, output } = await this.attempt(command, options);
    if (status === 0) return stdout;
    throw new Error(`On ${this.name}, status ${status} from: ${[command].flat().join(" ")}\n${output}`);
  }

  /** Runs a command to its end, whatever its status. */
  async attempt(command: Command, options: CommandOptions = {}): Promise<Outcome> {
    if (options.timeoutMs !== undefined) return this.spawn(command, options).done;
    const [program = "", ...args] = this.commandLine(command, options);
    return toOutcome(await tryRun(program, args, { input: options.stdin }));
  }

  /** Starts a command in the background. It ends with the lab at the latest. */
  spawn(command: Command, options: CommandOptions = {}): Background {
    const [program = "", ...args] = this.commandLine(command, options);
    const running = start(program, args, { input: options.stdin, detached: true });
    let ended = false;
    const signalGroup = (signal: NodeJS.Signals) => {
      try {
        if (!ended && running.child.pid !== undefined) process.kill(-running.child.pid, signal);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
      }
    };
    const timer = options.timeoutMs === undefined ? undefined : setTimeout(signalGroup, options.timeoutMs, "SIGKILL");
    const done = running.done.then(toOutcome).finally(() => {
      ended = true;
      clearTimeout(timer);
    });

    return {
      done,
      output: () => running.output(),
      waitFor: async (pattern, { timeout = 60_000 } = {}) => {
        const matches = () => pattern.test(running.output());
        await eventually(() => ended || matches(), { timeout, interval: 20 }).catch(() => undefined);
        if (!matches()) throw new Error(`On ${this.name}, no ${String(pattern)} in:\n${running.output()}`);
      },
      stop: (signal = "SIGTERM") => {
        signalGroup(signal);
        return done;
      },
    };
  }

  private commandLine(command: Command, { env = {} }: CommandOptions): string[] {
    const argv = typeof command === "string" ? ["sh", "-ec", command] : command;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return this.wrap(variables.length > 0 ? ["env", ...variables, ...argv] : argv);
  }
}

function toOutcome({ code, stdout, stderr, output }: RunResult): Outcome {
  return { status: code, stdout, stderr, output };
}

/** Quotes a word for `sh`. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
