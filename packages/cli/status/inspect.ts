import pLimit from "p-limit";
import type { Inspection } from "../../core/insights/inspection";
import type { ShellValue } from "../../core/scripts";
import type { Dialer } from "../../core/ssh/dialer";
import { HostError, Session } from "../../core/ssh/session";
import type { DeployedNode } from "./deployed";
import { type Fingerprints, fingerprintsIn, parts } from "../../core/insights/fingerprints";

/** How a part on the host compares with the state's. It is `unknown` until an `up` has recorded one. */
export type Match = "same" | "differs" | "missing" | "unknown";

export interface NodeStatus extends Partial<Record<keyof Fingerprints, Match>> {
  /** Null for a host that was not dialled. */
  readonly reachable: boolean | null;
  readonly health: "healthy" | "unhealthy" | "offline" | "unknown";
  readonly faults: string[];
  readonly deadPeers: string[];
  readonly confirmed?: boolean;
}

/** Each host probes all the others. If hundreds did so at once, they would lose pings to each other's load. */
const inTurn = pLimit(8);

const advice = "Correct its login in the args and run `pulumi up`, since the one in the state is used.";

function compare(
  found: Fingerprints | undefined,
  recorded: Fingerprints | undefined,
): Partial<Record<keyof Fingerprints, Match>> {
  const matchOf = (actual: string, expected: string | undefined): Match => {
    if (actual === "-") return "missing";
    if (expected === undefined) return "unknown";
    return actual === expected ? "same" : "differs";
  };
  return found ? Object.fromEntries(parts.map((part) => [part, matchOf(found[part], recorded?.[part])])) : {};
}

/** A peer counts as dead only if a second look finds it so too. */
async function answerOf(session: Session, inspection: Inspection): Promise<string> {
  const ask = () => inTurn(() => session.request("inspect", 300));
  const answer = await ask();
  return inspection.read?.(answer).deadPeers.length ? ask() : answer;
}

export async function inspectNode(
  { name: node, offline, access, fingerprints }: DeployedNode,
  inspection: Inspection,
  variables: Record<string, ShellValue>,
  dialer: Dialer,
): Promise<NodeStatus> {
  if (offline) return { reachable: null, health: "offline", faults: [], deadPeers: [] };
  if (!access) return { reachable: null, health: "unknown", faults: ["no `up` has reached it yet"], deadPeers: [] };

  let session: Session | undefined;
  try {
    session = await Session.open(dialer, {
      node,
      ...access,
      variables: { ...access.variables, ...variables },
      script: inspection.script,
      advice,
    });
    const answer = await answerOf(session, inspection);
    const { faults: more = [], deadPeers = [], confirmed } = inspection.read?.(answer) ?? {};
    const told = [...answer.matchAll(/^fault (.*)$/gm)].map(([, fault = ""]) => fault);
    const faults = [...new Set([...told, ...more])];
    const health = faults.length + deadPeers.length > 0 ? "unhealthy" : "healthy";
    return {
      reachable: true,
      health,
      ...compare(fingerprintsIn(answer).get(node), fingerprints),
      faults,
      deadPeers,
      confirmed,
    };
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    const fault = error.message.replace(`${node}: `, "");
    return { reachable: session !== undefined, health: "unknown", faults: [fault], deadPeers: [] };
  } finally {
    await session?.close();
  }
}
