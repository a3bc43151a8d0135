// Asks the nodes for their BGP sessions: through the API server, or with etcd over SSH.
import pLimit from "p-limit";
import { digest } from "../../core/checksum";
import type { ClusterApi } from "../../core/cluster/api";
import { poll } from "../../core/cluster/poll";
import { lookUp } from "../../core/records";
import { hostScript } from "../../core/scripts";
import type { HostAccess } from "../../core/ssh/access";
import { Dialer } from "../../core/ssh/dialer";
import { HostError, Session as Shell } from "../../core/ssh/session";
import {
  type Answer,
  type NodeSessions,
  type Session,
  sessionAddress,
  type WantedSession,
} from "../rules/live/sessions";
import { storageApiVersion } from "../rules/upstream/objects";
import { calicoPath } from "./cluster";

type IsSettled = (sessions: readonly Session[]) => boolean;

/** Asks one node again and again, until its sessions are settled or the time is up. */
export type Ask = (node: string, isSettled: IsSettled, seconds: number) => Promise<Answer>;

interface StatusPeer {
  readonly peerIP: string;
  readonly type: string;
  readonly state?: string;
}

interface NodeStatus {
  readonly status?: {
    readonly lastUpdated?: string | null;
    readonly bgp?: { readonly peersV4?: readonly StatusPeer[]; readonly peersV6?: readonly StatusPeer[] };
  };
}

function sessionsIn({ status }: NodeStatus = {}): Session[] | undefined {
  if (!status?.lastUpdated) return undefined;
  return [...(status.bgp?.peersV4 ?? []), ...(status.bgp?.peersV6 ?? [])].map(({ peerIP, type, state = "Idle" }) => ({
    address: sessionAddress(peerIP),
    isMesh: type === "NodeMesh",
    state,
  }));
}

const answerSeconds = 15;

/** @param owner Tells one component's requests from another's. */
export function throughTheApi(api: ClusterApi, owner: string): Ask {
  return async (node, isSettled, seconds) => {
    const [kind, name] = ["CalicoNodeStatus", `podnet-${owner}-${digest(node)}`];
    const path = calicoPath(kind, name);
    const read = async () => sessionsIn(await api.get<NodeStatus>(path));
    // One that a killed `up` has left may hold an old answer.
    await api.delete(path);
    try {
      // A node with no sessions would have nothing to write, but for the class Agent.
      const spec = { node, classes: ["Agent", "BGP"], updatePeriodSeconds: 2 };
      await api.apply(path, { apiVersion: storageApiVersion, kind, metadata: { name }, spec });
      const first = await poll(answerSeconds, read, (sessions) => sessions !== undefined);
      const sessions = first && (await poll(seconds, read, (found) => isSettled(found ?? [])));
      return sessions ? { sessions } : { silence: "calico-node does not answer a CalicoNodeStatus. Read its log." };
    } finally {
      await api.delete(path);
    }
  };
}

const tableRow = /^\| *([\da-f][\w.:]*) *\| *(node-to-node mesh|global|node specific) *\|[^|]*\|[^|]*\| *(\w+)/gm;

/** From the tables of `calicoctl node status`. */
export const sessionsInTable = (text: string): Session[] =>
  [...text.matchAll(tableRow)].map(([, address = "", type, state = ""]) => ({
    address: sessionAddress(address),
    isMesh: type === "node-to-node mesh",
    state,
  }));

const script = hostScript(["calico/host/sessions.sh", "core/host/session.sh"]);

export function overSsh(hosts: Readonly<Record<string, HostAccess>>, binDir: string): Ask {
  return async (node, isSettled, seconds) => {
    const access = lookUp(hosts, node);
    if (!access) return { silence: "with etcd, BIRD is asked over SSH. Give each node a host in `nodes`." };
    const dialer = new Dialer({ dialErrorLimit: 2 });
    try {
      const variables = { ...access.variables, bin_dir: binDir };
      const advice = "Use a key in a file or in the agent, or a password.";
      const shell = await Shell.open(dialer, { ...access, node, variables, script, advice });
      const read = async () => sessionsInTable(await shell.request("sessions", 30));
      return { sessions: await poll(seconds, read, isSettled).finally(() => shell.close()) };
    } catch (error) {
      if (error instanceof HostError) return { silence: error.message };
      throw error;
    } finally {
      await dialer.close();
    }
  };
}

/** Upstream advises against many CalicoNodeStatus objects at once, and sshd against many logins through one bastion. */
const nodesAtOnce = 8;

/** All nodes share one deadline. Those whose turn comes after it are still asked, once. */
export function askNodes(
  ask: Ask,
  wantedByNode: ReadonlyMap<string, readonly WantedSession[]>,
  isSettled: (sessions: readonly Session[], wanted: readonly WantedSession[]) => boolean,
  seconds: number,
): Promise<NodeSessions[]> {
  const inTurn = pLimit(nodesAtOnce);
  const deadline = Date.now() + seconds * 1000;
  return Promise.all(
    [...wantedByNode].map(([node, wanted]) =>
      inTurn(async () => {
        const answer = await ask(node, (sessions) => isSettled(sessions, wanted), (deadline - Date.now()) / 1000);
        return { node, wanted, answer };
      }),
    ),
  );
}
