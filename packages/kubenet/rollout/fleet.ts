import { listWords } from "../../core/report";
import { HostError, type Session } from "../../core/ssh/session";

/** What each host of a phase has answered, by node. */
export interface Outcome<Answer = string> {
  readonly passed: Map<string, Answer>;
  readonly failed: Map<string, string>;
}

const progressEveryMs = 5000;

/** Does one piece of work for every node at once, waits for all, and tells meanwhile whom it waits for. */
export async function runPhase<Answer>(
  title: string,
  nodes: readonly string[],
  work: (node: string) => Promise<Answer>,
  report: (progress: string) => void,
): Promise<Outcome<Answer>> {
  const outcome: Outcome<Answer> = { passed: new Map(), failed: new Map() };
  const pending = new Set(nodes);
  let lastReported: number | undefined;
  const ticker = setInterval(() => {
    // An error quotes every line, so none is repeated.
    if (pending.size === lastReported) return;
    lastReported = pending.size;
    report(
      `${title}: ${nodes.length - pending.size} of ${nodes.length} hosts done, waiting for ${listWords([...pending])}`,
    );
  }, progressEveryMs);
  const attempt = async (node: string) => {
    try {
      outcome.passed.set(node, await work(node));
    } catch (error) {
      outcome.failed.set(node, error instanceof HostError ? error.message : `${node}: ${String(error)}`);
    }
    pending.delete(node);
  };
  await Promise.all(nodes.map(attempt));
  clearInterval(ticker);
  return outcome;
}

/** The open sessions of a rollout. While it lives, each host's lease is renewed; host/program/lease.sh has the times. */
export class Fleet {
  readonly nodes: readonly string[];
  private readonly heartbeat = setInterval(() => {
    for (const session of this.sessions.values()) session.send("renew_lease");
  }, 3000);

  constructor(
    private readonly sessions: ReadonlyMap<string, Session>,
    private readonly report: (progress: string) => void,
  ) {
    this.nodes = [...sessions.keys()].sort();
  }

  /** Sends one of the requests of host/steps/session.sh. */
  ask(request: string, seconds: number, nodes = this.nodes): Promise<Outcome> {
    const work = async (node: string) => (await this.sessions.get(node)?.request(request, seconds)) ?? "";
    return runPhase(request.replace("_", " "), nodes, work, this.report);
  }

  stopRenewing(): void {
    clearInterval(this.heartbeat);
  }

  async close(): Promise<void> {
    this.stopRenewing();
    await Promise.all([...this.sessions.values()].map((session) => session.close()));
  }
}
