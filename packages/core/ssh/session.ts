import type { Client, ClientChannel } from "ssh2";
import { type HostScript, loader, noAnswer, stepInput } from "../scripts";
import { withoutSudoPassword } from "../sudo-password";
import type { HostAccess } from "./access";
import { LoginRefused } from "./credentials";
import type { Dialer } from "./dialer";

/** A request that did not pass. Its message names the node. */
export class HostError extends Error {}

const framedAnswer = /podnet:answer (\d+)\r?\n([^]*?)\r?\npodnet:end/;

/** Ends the root shell of a session whose client has vanished. */
const lifetimeSeconds = 3600;

/** A root shell on a host, which has read a script with core/host/session.sh in it and takes requests one at a time. */
export class Session {
  private printed = "";
  private hasEnded = false;
  private exitStatus?: number | null;
  private onNews?: () => void;

  private constructor(
    readonly node: string,
    private readonly channel: ClientChannel,
    client: Client,
  ) {
    // A login's wrapper may join the two streams.
    for (const stream of [channel, channel.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.printed += text;
        this.onNews?.();
      });
    }
    const end = () => {
      this.hasEnded = true;
      this.onNews?.();
    };
    channel.on("exit", (code: number | null) => (this.exitStatus = code));
    channel.on("close", end).on("error", end);
    client.on("close", end);
  }

  /** @param advice What to do about a login that is refused. */
  static async open(
    dialer: Dialer,
    {
      node,
      login,
      sudoPassword,
      variables,
      script,
      advice,
    }: HostAccess & { node: string; script: HostScript; advice: string },
  ): Promise<Session> {
    let session: Session;
    try {
      const client = await dialer.dial(login);
      // Made in the callback, since a login that runs nothing may have ended before an `await` returns.
      session = await new Promise((resolve, reject) =>
        client.exec(loader("update"), (error, channel) =>
          error ? reject(error) : resolve(new Session(node, channel, client)),
        ),
      );
    } catch (error) {
      const cure = error instanceof LoginRefused ? advice : "If the machine is down, set offline on its node.";
      throw new HostError(`${node}: cannot log in: ${(error as Error).message}. ${cure}`);
    }
    session.channel.write(stepInput(script, lifetimeSeconds, variables, sudoPassword));
    await session.greet();
    return session;
  }

  /** Runs the script's function `on_<name>`, and returns what it printed. */
  async request(name: string, seconds: number): Promise<string> {
    this.send(`request ${name}`);
    const [, status, text = ""] = await this.nextAnswer(name, seconds);
    if (status !== "0") throw new HostError(text || `${this.node}: ${name} failed with status ${status ?? ""}.`);
    return text;
  }

  /** A line for the shell, with no answer. */
  send(line: string): void {
    if (!this.hasEnded && this.channel.writable) this.channel.write(`${line}\n`);
  }

  /** Lets the shell end, and waits a little for that. */
  async close(): Promise<void> {
    this.channel.end();
    await this.until(() => this.hasEnded, 5);
  }

  private async greet(): Promise<void> {
    try {
      await this.request("hello", 60);
    } catch (error) {
      if (this.exitStatus === 0) throw new HostError(noAnswer(this.node, this.printed));
      const printed = withoutSudoPassword(this.printed).trim();
      throw printed ? new HostError(`${this.node}: no root shell starts: ${printed}`) : error;
    }
  }

  private async nextAnswer(name: string, seconds: number): Promise<RegExpExecArray> {
    await this.until(() => this.hasEnded || framedAnswer.test(this.printed), seconds);
    const answer = framedAnswer.exec(this.printed);
    if (answer) {
      this.printed = "";
      return answer;
    }
    const what = this.hasEnded ? "the connection was lost" : `no answer came in ${seconds} s`;
    // A late answer must not be taken for that to the next request.
    this.hasEnded = true;
    throw new HostError(`${this.node}: ${what}, at the request to ${name}.`);
  }

  private until(condition: () => boolean, seconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, seconds * 1000);
      this.onNews = () => {
        if (!condition()) return;
        clearTimeout(timer);
        resolve();
      };
      this.onNews();
    });
  }
}
