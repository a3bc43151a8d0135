// The changes that a component's own inputs show.
import { lookUp, mapRecord, sortedEntries } from "../../core/records";
import { listWords } from "../../core/report";
import { declaredPeers } from "../../calico/plan/peers";
import type { KubenetSpec } from "../../kubenet/spec";
import { type Component, type Kind, readComponent } from "../../policy/component";
import { knownText } from "../../policy/inputs";
import { type Difference, differences } from "./differences";
import { effectOf, tunnelsPause, unjudged } from "./effects";
import type { Step } from "./preview";
import { type Change, describe } from "./words";

type Mesh = Component<"KubenetMesh">;

/** Follows from other keys. */
const derived = ["release", "ownBuild"];

/** What a preview prints in place of a secret. */
const masked = "[secret]";

/** An update whose inputs look the same has changed one that is masked. */
function secretChanges({ op, before, after }: Step, text: string): Change[] {
  const isHidden =
    op === "update" &&
    differences(before?.inputs, after?.inputs).length === 0 &&
    JSON.stringify(after?.inputs ?? {}).includes(JSON.stringify(masked));
  return isHidden ? [{ action: "change", text, interruption: tunnelsPause }] : [];
}

function hostOf({ endpoints }: Component, node: string): string | undefined {
  const host = knownText(lookUp(endpoints, node));
  return host === masked ? undefined : host;
}

/** The new name of each node that keeps its machine and its index. */
function renames(before: Mesh, after: Mesh): Map<string, string> {
  const added = sortedEntries(after.spec.nodes).filter(([name]) => !lookUp(before.spec.nodes, name));
  return new Map(
    sortedEntries(before.spec.nodes).flatMap(([old, { index }]) => {
      const host = lookUp(after.spec.nodes, old) ? undefined : hostOf(before, old);
      const [name] = added.find(([one, node]) => node.index === index && hostOf(after, one) === host) ?? [];
      return host !== undefined && name !== undefined ? [[old, name] as const] : [];
    }),
  );
}

function renamed(mesh: Mesh, names: ReadonlyMap<string, string>): Mesh {
  const rekey = <T>(record: Record<string, T>) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [names.get(name) ?? name, value]));
  const rerouted = <T extends { relay?: string }>(one: T): T =>
    one.relay === undefined ? one : { ...one, relay: names.get(one.relay) ?? one.relay };
  const spec: KubenetSpec = {
    ...mesh.spec,
    nodes: rekey(mapRecord(mesh.spec.nodes, rerouted)),
    zones: mapRecord(mesh.spec.zones, (zone) => ({ ...zone, interfaces: rekey(zone.interfaces) })),
    externalPeers: mapRecord(mesh.spec.externalPeers, rerouted),
  };
  return { ...mesh, spec, endpoints: rekey(mesh.endpoints) };
}

function settingChanges(before: Component, after: Component): Change[] {
  const staying = new Set(Object.keys(after.spec.nodes).filter((node) => Object.hasOwn(before.spec.nodes, node)));
  const hosts = differences(before.endpoints, after.endpoints)
    .filter((host) => host.before !== undefined && host.after !== undefined)
    .map((host): Difference => ({ ...host, path: ["nodes", ...host.path, "host"] }));
  return [...differences(before.spec, after.spec), ...hosts]
    .filter(({ path: [key = ""] }) => !derived.includes(key))
    .map((difference) => describe(difference, effectOf(after.kind, difference, staying)));
}

function updateChanges(before: Component, after: Component): Change[] {
  if (before.kind !== "KubenetMesh" || after.kind !== before.kind) return settingChanges(before, after);
  const names = renames(before, after);
  return [
    ...[...names].map(([old, name]): Change => ({ action: "change", text: `Node ${old} is renamed to ${name}.` })),
    ...settingChanges(renamed(before, names), after),
  ];
}

function contents(component: Component): string {
  const { spec } = component;
  const named = (noun: string, record: object = {}) => {
    const names = Object.keys(record);
    return names.length > 0 ? [`${noun}${names.length > 1 ? "s" : ""} ${listWords(names)}`] : [];
  };
  const parts = [
    ...("attachments" in spec ? named("attachment", spec.attachments) : []),
    ...("attachments" in spec ? [] : [spec.podCidr, "podCidrV6" in spec ? spec.podCidrV6 : undefined])
      .filter((range) => range !== undefined)
      .map((range) => `pods in ${range}`),
    ...("zones" in spec ? named("zone", spec.zones) : []),
    ...named("node", spec.nodes),
  ];
  return parts.length > 0 ? `: ${parts.join("; ")}` : "";
}

/** Not so a mesh with `adopt`: only its hosts know whether there is an Ansible role to go back to. */
function outlivesTheStack({ kind, spec }: Component): boolean {
  if (kind !== "CalicoNetwork") return false;
  const peers = declaredPeers(spec).map(({ peer }) => peer);
  return [spec, ...Object.values(spec.pools), ...peers].every(({ adopt }) => adopt);
}

function creation(component: Component): Change {
  if (component.kind !== "CalicoNetwork" || !component.spec.adopt) {
    return { action: "add", text: `It is created${contents(component)}.` };
  }
  // What is live is read and not changed, so the steps do not show it.
  const interruption = "Live settings that differ, such as NAT, are overwritten. The preview warns of each.";
  return { action: "add", text: `It takes over a running Calico${contents(component)}.`, interruption };
}

function removal(component: Component): Change {
  if (outlivesTheStack(component)) {
    return { action: "remove", text: "It leaves the stack. What it has adopted keeps running." };
  }
  return { action: "remove", text: `It is removed${contents(component)}.`, interruption: "Pods lose this network." };
}

export function componentChanges(kind: Kind, step: Step): Change[] {
  const { name, op } = step;
  const [before, after] = [step.before, step.after].map((state) => state && readComponent(kind, name, state.inputs));
  if (typeof before === "string" || typeof after === "string") {
    const text = typeof after === "string" ? `It ${after}` : `In the state, it ${before as string}`;
    return [{ action: "change", text, interruption: unjudged }];
  }
  if (!before) return after ? [creation(after)] : [];
  if (!after) return [removal(before)];
  const isUpgraded = op === "update" && step.before?.inputs.hostProgram !== step.after?.inputs.hostProgram;
  const upgrade: Change = { action: "change", text: "The program on the hosts is upgraded." };
  const hidden = kind === "KubenetMesh" ? secretChanges(step, "A node's host changes, which is a secret.") : [];
  return [...updateChanges(before, after), ...hidden, ...(isUpgraded ? [upgrade] : [])];
}

/** What may be unknown in a preview is an input of the node, and not a part of the mesh's spec. */
export const meshNodeChanges = (node: string, step: Step): Change[] => [
  ...differences(step.before?.inputs, step.after?.inputs, ["nodes", node])
    .filter(({ path }) => ["endpoint", "siteEndpoint", "instanceId"].includes(path[2] ?? ""))
    .map((difference) => describe(difference, effectOf("KubenetMesh", difference))),
  ...secretChanges(step, `Node ${node}: an endpoint or instanceId changes, which is a secret.`),
];

export const externalKeyChanges = (peer: string, { before, after }: Step): Change[] =>
  differences(before?.inputs, after?.inputs, ["externalPeers", peer])
    .filter(({ path }) => path[2] === "publicKey")
    .map((difference) => describe(difference, effectOf("KubenetMesh", difference)));
