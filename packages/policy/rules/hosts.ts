import { z } from "zod";
import type { Definition } from "../../core/definition";
import type { HostFacts } from "../../core/hosts";
import type { NodeFacts } from "../../core/insights/instance";
import type { Context } from "../../core/insights/policy";
import { sortedEntries } from "../../core/records";
import { listWords } from "../../core/report";
import { type Component, nodesOf } from "../component";
import { rule } from "../rule";

const hasNodes = (definition: Definition): boolean => "nodes" in definition;

const nodesWhere = (component: Component, { covers }: Context, holds: (node: NodeFacts) => boolean): string[] =>
  sortedEntries(nodesOf(component)).flatMap(([name, node]) => (covers(component, name) && holds(node) ? [name] : []));

/** An offline host is never dialled, and a dead one must stay removable. */
const dialled = (component: Component, context: Context, holds: (host: HostFacts) => boolean): string[] =>
  nodesWhere(component, context, ({ host }) => host !== undefined && !host.offline && holds(host));

const about = (nodes: string[], word: (names: string) => string): string[] =>
  nodes.length > 0 ? [word(listWords(nodes))] : [];

export const requireHostKey = rule({
  name: "require-host-key",
  description: "Every node and bastion that is logged in to has a pinned host key.",
  enforcementLevel: "mandatory",
  readsComponent: hasNodes,
  checkComponent: (component, context) => [
    ...about(
      dialled(component, context, (host) => !host.hostKeyPinned),
      (names) => `logs in to ${names} with no pinned host key. Set each node's hostKey, or ssh.knownHosts.`,
    ),
    ...about(
      dialled(component, context, ({ proxy }) => proxy?.hostKeyPinned === false),
      (names) =>
        `reaches ${names} through a bastion with no pinned host key. Set ssh.proxy.hostKey, or ssh.knownHosts.`,
    ),
  ],
});

export const noSshPasswords = rule({
  name: "no-ssh-passwords",
  description: "No node or bastion is logged in to with a password.",
  enforcementLevel: "advisory",
  readsComponent: hasNodes,
  checkComponent: (component, context) =>
    about(
      dialled(component, context, (host) => host.passwordLogin || host.proxy?.passwordLogin === true),
      (names) => `uses a password to reach ${names}. Use ssh.privateKey or the SSH agent, for a bastion too.`,
    ),
});

export const maxOfflineNodes = rule({
  name: "max-offline-nodes",
  description: "Nodes are not left offline and forgotten.",
  enforcementLevel: "advisory",
  settings: { max: z.int().min(0).default(0).describe("How many nodes of one component may be offline.") },
  readsComponent: hasNodes,
  checkComponent(component, context) {
    const offline = nodesWhere(component, context, (node) => node.offline ?? node.host?.offline ?? false);
    const { max } = context.settings;
    if (offline.length <= max) return [];
    return [`has ${listWords(offline)} offline, and the limit is ${max}. Bring each back, or remove it.`];
  },
});
