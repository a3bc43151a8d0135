// Compares the BGP sessions that nodes report with those that the args ask for.
import { canonicalHost, type Family, parseAddress } from "../../../core/addresses";
import { internalAddressesOf, type LiveNode } from "../../../core/cluster/objects";
import { groupBy } from "../../../core/records";
import { formatPath, listWords, type Path, type Report } from "../../../core/report";
import { declaredPeers, reflectorPeerings } from "../../plan/peers";
import type { CalicoSpec } from "../../spec";
import { selects } from "../upstream/selector";

/** One session, as a node's BIRD has it. */
export interface Session {
  readonly address: string;
  readonly isMesh: boolean;
  /** Idle, Connect, Active, Established and so on. */
  readonly state: string;
}

/** What a node has said, or why it has not. */
export type Answer = { readonly sessions: readonly Session[] } | { readonly silence: string };

/** A session that one of the args' peers gives a node. */
export interface WantedSession {
  readonly address: string;
  readonly path: Path;
  readonly required: boolean;
}

export interface NodeSessions {
  readonly node: string;
  readonly wanted: readonly WantedSession[];
  readonly answer: Answer;
}

/** Calico reads the address out of the session's name, where a port other than 179 follows it. */
export const sessionAddress = (reported: string): string => canonicalHost(reported.replace(/[.:]port[.:]\d+$/, ""));

function bgpAddressesOf(node: LiveNode, spec: CalicoSpec): string[] {
  if (!spec.etcd) {
    const annotated = ["IPv4Address", "IPv6Address"].map(
      (key) => node.metadata.annotations?.[`projectcalico.org/${key}`],
    );
    return annotated.flatMap((text) => (text ? [text.replace(/\/\d+$/, "")] : []));
  }
  // With etcd the annotations are missing, and only the default way to detect an address can be followed.
  return internalAddressesOf(node).filter((address) => {
    const isV6 = parseAddress(address)?.family === 6;
    const [pods, detection] = isV6 ? [spec.podCidrV6, spec.addressDetectionV6] : [spec.podCidr, spec.addressDetection];
    return spec.install && pods !== undefined && detection === "kubernetes-internal-ip";
  });
}

/**
 * By node. A node reports only what its BIRD has been told yet, so a session that is missing has to be known from here.
 *
 * @param routers Each router's address, by the name of its BGPPeer.
 */
export function wantedSessions(
  spec: CalicoSpec,
  routers: Readonly<Record<string, string | undefined>>,
  nodes: readonly LiveNode[],
): Map<string, WantedSession[]> {
  const peerings = [
    ...reflectorPeerings(spec).map((peering) => ({ path: ["nodes"], node: undefined, peer: peering.spec })),
    ...declaredPeers(spec),
  ];
  const selected = (selector = "all()") => nodes.filter(({ metadata }) => selects(selector, metadata.labels ?? {}));
  const wanted = new Map(nodes.map(({ metadata }) => [metadata.name, [] as WantedSession[]]));
  for (const { path, node, peer } of peerings) {
    const { objectName = "", required = false } = "objectName" in peer ? peer : {};
    const others = peer.peerSelector === undefined ? [] : selected(peer.peerSelector);
    for (const name of node === undefined ? selected(peer.nodeSelector).map(({ metadata }) => metadata.name) : [node]) {
      const addresses = others.flatMap((other) => (other.metadata.name === name ? [] : bgpAddressesOf(other, spec)));
      for (const address of [routers[objectName] ?? [], addresses].flat()) {
        wanted.get(name)?.push({ address: canonicalHost(address), path, required });
      }
    }
  }
  return wanted;
}

interface DownSession extends WantedSession {
  readonly state: string;
}

/** While the mesh is on, a node can have two sessions to one address, of which only one comes up. */
const upAddresses = (sessions: readonly Session[]): Set<string> =>
  new Set(sessions.filter(({ state }) => state === "Established").map(({ address }) => address));

/** The wanted sessions that are not established, and then the others. */
export function downSessions(sessions: readonly Session[], wanted: readonly WantedSession[]): DownSession[] {
  const up = upAddresses(sessions);
  const states = new Map(sessions.map(({ address, state }) => [address, state]));
  const known = new Set(wanted.map(({ address }) => address));
  const others = [...states.keys()]
    .filter((address) => !known.has(address))
    .map((address) => ({ address, path: ["bgp"], required: false }));
  return [...wanted, ...others]
    .filter(({ address }) => !up.has(address))
    .map((session) => ({ ...session, state: states.get(session.address) ?? "not configured" }));
}

const inFamily = (family: Family) => (session: { readonly address: string }) =>
  parseAddress(session.address)?.family === family;

/**
 * What a node lacks to do without the mesh, in words. Nothing, if the mesh gives it nothing.
 *
 * @param routed The families in which BIRD brings the routes to pods. Each has its own sessions.
 */
export function lackWithoutMesh(
  sessions: readonly Session[],
  wanted: readonly WantedSession[],
  routed: readonly Family[],
): string | undefined {
  const up = upAddresses(sessions);
  const lacks = routed.flatMap((family) => {
    const [own, asked] = [sessions.filter(inFamily(family)), wanted.filter(inFamily(family))];
    if (!own.some(({ isMesh, state }) => isMesh && state === "Established")) return [];
    if (asked.length === 0) {
      return own.some(({ isMesh, address }) => !isMesh && up.has(address)) ? [] : [`any IPv${family} peer`];
    }
    return downSessions(own, asked)
      .filter(({ address }) => asked.some((session) => session.address === address))
      .map(({ address, state }) => `${address} (${state})`);
  });
  return lacks.length > 0 ? listWords(lacks) : undefined;
}

/** Whether a node has its routes only from peers that the args do not list, which Pulumi may be about to delete. */
function hangsOnOthers({ wanted, answer }: NodeSessions, family: Family): boolean {
  const up = upAddresses("sessions" in answer ? answer.sessions.filter(inFamily(family)) : []);
  const asked = wanted.filter(inFamily(family));
  return up.size > 0 && asked.length > 0 && !asked.some(({ address }) => up.has(address));
}

/** A failed `up` deletes nothing, so a peer that is being replaced stays until its successor is up. */
export function checkOldPeersCanGo(
  nodes: readonly NodeSessions[],
  routed: readonly Family[],
  spec: CalicoSpec,
  report: Report,
): void {
  const hanging = nodes.filter((node) => routed.some((family) => hangsOnOthers(node, family))).map(({ node }) => node);
  if (spec.bgp.nodeMesh !== false || hanging.length === 0) return;
  report.problem(
    ["bgp", "peers"],
    `give ${listWords(hanging)} no established session, and the mesh is off. A peer that has left the args still ` +
      `carries the routes, and is not deleted. ${checkTheRouter(spec)}`,
  );
}

const checkTheRouter = (spec: CalicoSpec): string =>
  `Check the AS numbers and the password on both sides, and that TCP ${spec.bgp.listenPort ?? 179} is open.`;

const silentOf = (nodes: readonly NodeSessions[]) =>
  nodes.flatMap(({ node, wanted, answer }) => ("silence" in answer ? [{ node, wanted, silence: answer.silence }] : []));

export function checkSessions(nodes: readonly NodeSessions[], spec: CalicoSpec, report: Report): void {
  const down = nodes.flatMap(({ node, wanted, answer }) =>
    "sessions" in answer ? downSessions(answer.sessions, wanted).map((session) => ({ ...session, node })) : [],
  );
  for (const group of groupBy(down, ({ path, address }) => `${formatPath(path)} ${address}`)) {
    const [{ path, address, required }] = group;
    const where = listWords(group.map(({ node, state }) => `${node} (${state})`));
    const message = `the BGP session to ${address} is not established on ${where}. ${checkTheRouter(spec)}`;
    if (required) report.problem(path, message);
    else report.warn(path, message);
  }

  for (const group of groupBy(silentOf(nodes), ({ silence }) => silence)) {
    const message = `the BGP sessions of ${listWords(group.map(({ node }) => node))} are not known: ${group[0].silence}`;
    const required = group.flatMap(({ wanted }) => wanted).find((session) => session.required);
    if (required) report.problem(required.path, `is required, but ${message}`);
    else report.warn(["verify"], message);
  }

  const used = new Set(nodes.flatMap(({ wanted }) => wanted.map(({ path }) => formatPath(path))));
  for (const { path, node, peer } of declaredPeers(spec)) {
    if (!peer.required || node !== undefined || used.has(formatPath(path))) continue;
    report.problem(path, "is required, but gives no running node a session. Correct its selectors.");
  }
}

/** Refuses to turn the mesh off while a node depends on it. */
export function checkMeshCanGo(
  nodes: readonly NodeSessions[],
  routed: readonly Family[],
  spec: CalicoSpec,
  report: Report,
): void {
  const lacks = nodes.flatMap(({ node, wanted, answer }) => {
    const lack = "sessions" in answer ? lackWithoutMesh(answer.sessions, wanted, routed) : undefined;
    return lack === undefined ? [] : [{ node, lack }];
  });
  // With etcd, only the nodes can tell that the mesh is still on. Their silence must not refuse every `up`.
  const silent = spec.etcd ? [] : silentOf(nodes);
  const reasons = [
    ...groupBy(lacks, ({ lack }) => lack).map(
      (group) => `no session to ${group[0].lack} is established on ${listWords(group.map(({ node }) => node))}`,
    ),
    ...(silent.length > 0 ? [`the sessions of ${listWords(silent.map(({ node }) => node))} are not known`] : []),
  ];
  if (reasons.length === 0) return;
  report.problem(
    ["bgp", "nodeMesh"],
    `stays on, and still carries the routes: ${listWords(reasons)}. ${checkTheRouter(spec)} ` +
      "To keep the mesh beside the peers, or to change bgp.asNumber or bgp.listenPort first, set bgp.nodeMesh to true.",
  );
}
