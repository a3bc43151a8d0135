import type { Pair } from "../../core/insights/tables";
import { sortedEntries } from "../../core/records";
import { encryptedPart, type KubenetPath, KubenetVia } from "./paths";
import type { KubenetPlan } from ".";

interface Vertex {
  readonly id: string;
  readonly label: string[];
  readonly isNode: boolean;
}

interface Edge {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly style: "tunnel" | "direct" | "relayed" | "dead";
}

/** Above this, a line for every pair is unreadable, and tunnels, sites and zones are drawn as hubs. */
const maxNodesDrawnPairwise = 10;

const styles = { tunnel: "tunnel", zone: "direct", relay: "relayed" } as const;

export function describePath({ via, zone, relay, standby = [], site, fallback }: KubenetPath): string {
  if (via === KubenetVia.Relay) return `relay ${[relay, ...standby].join(", else ")}`;
  if (via === KubenetVia.Tunnel) return site === undefined ? "tunnel" : `tunnel in site ${site}`;
  return `zone ${zone ?? ""}${fallback ? `, else ${describePath(fallback)}` : ""}`;
}

/** Ids are made up, so that no name can be taken for syntax. */
function draw(plan: KubenetPlan, deadPairs: readonly Pair[]): { vertices: Vertex[]; edges: Edge[] } {
  const vertices = new Map<string, Vertex>();
  const edges: Edge[] = [];
  const vertex = (key: string, label: (string | undefined)[] = [key], isNode = false): string => {
    const known = vertices.get(key) ?? {
      id: `v${vertices.size}`,
      label: label.filter((text) => text !== undefined),
      isNode,
    };
    vertices.set(key, known);
    return known.id;
  };
  const node = (name: string): string => vertex(`node ${name}`);
  const connect = (from: string, to: string, style: Edge["style"], label = "") =>
    edges.push({ from, to, label, style });

  const dead = new Set(deadPairs.map((pair) => pair.toSorted().join()));
  const nodes = sortedEntries(plan.nodes);
  for (const [name, { podCidr, podCidrV6 }] of nodes) {
    vertex(
      `node ${name}`,
      [name, podCidr, podCidrV6, plan.spec.nodes[name]?.behindNat ? "behind NAT" : undefined],
      true,
    );
  }
  for (const [name, { peers, zones }] of nodes) {
    const { site, relay, relays = [], routes = [] } = plan.spec.nodes[name] ?? {};
    const isPairwise = nodes.length <= maxNodesDrawnPairwise;
    for (const [peer, path] of isPairwise || dead.size > 0 ? sortedEntries(peers) : []) {
      if (dead.has(`${name},${peer}`)) connect(node(name), node(peer), "dead", `DEAD: ${describePath(path)}`);
      else if (isPairwise && name < peer) connect(node(name), node(peer), styles[path.via], describePath(path));
    }
    if (!isPairwise) {
      if (Object.values(peers).some(encryptedPart)) connect(node(name), vertex("tunnels"), "tunnel");
      if (site !== undefined) connect(node(name), vertex(`site ${site}`), "tunnel");
      if (relay !== undefined) connect(node(name), node(relay), "relayed", "relay");
      for (const standby of relays.slice(1)) connect(node(name), node(standby), "relayed", "standby relay");
      for (const [zone, link] of sortedEntries(zones)) {
        const label = [`zone ${zone}`, plan.spec.zones[zone]?.fallback ? "falls back" : undefined];
        connect(node(name), vertex(`zone ${zone}`, label), "direct", link.interface);
      }
    }
    for (const route of routes) connect(node(name), vertex(route), "direct", "LAN");
  }
  for (const [name, { tunnelAddress, relay }] of sortedEntries(plan.externalPeers)) {
    connect(vertex(`external ${name}`, [name, tunnelAddress]), node(relay), "tunnel", "external");
  }
  return { vertices: [...vertices.values()], edges };
}

/** The mesh as a Mermaid flowchart. */
export function toMermaid(plan: KubenetPlan, deadPairs: readonly Pair[] = []): string {
  // Mermaid reads labels as Markdown, in which even an underscore has a meaning.
  const escape = (text: string) => text.replace(/[^a-z0-9 .,:/-]/gi, (character) => `#${character.charCodeAt(0)};`);
  const links = { tunnel: "---", direct: "===", relayed: "-.-", dead: "x--x" };
  const { vertices, edges } = draw(plan, deadPairs);
  return [
    "flowchart LR",
    ...vertices.map(({ id, label, isNode }) => {
      const text = `["${label.map(escape).join("<br/>")}"]`;
      return `  ${id}${isNode ? text : `(${text})`}`;
    }),
    ...edges.map(({ from, to, label, style }) => `  ${from} ${links[style]}${label && `|"${escape(label)}"|`} ${to}`),
    ...edges.flatMap(({ style }, position) => (style === "dead" ? `  linkStyle ${position} stroke:red` : [])),
  ].join("\n");
}

/** The mesh in Graphviz's language. */
export function toDot(plan: KubenetPlan, deadPairs: readonly Pair[] = []): string {
  const lines = { tunnel: "solid", direct: "bold", relayed: "dashed", dead: "dotted, color=red" };
  const { vertices, edges } = draw(plan, deadPairs);
  return [
    "graph mesh {",
    ...vertices.map(
      ({ id, label, isNode }) =>
        `  ${id} [label=${JSON.stringify(label.join("\n"))}, shape=${isNode ? "box" : "oval"}];`,
    ),
    ...edges.map(
      ({ from, to, label, style }) => `  ${from} -- ${to} [label=${JSON.stringify(label)}, style=${lines[style]}];`,
    ),
    "}",
  ].join("\n");
}
