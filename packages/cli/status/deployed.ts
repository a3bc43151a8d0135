// What a stack's state says of each component's hosts.
import { InputError } from "../../core/input-error";
import { titleOf } from "../../core/insights/instance";
import { compareText, sortedEntries, textOf } from "../../core/records";
import { shellVariables } from "../../core/scripts";
import type { HostAccess, Login } from "../../core/ssh/access";
import { sudoPasswordIn } from "../../core/sudo-password";
import { type Component, definitionOf, nodesOf, readComponent } from "../../policy/component";
import { parseUrn } from "../../policy/object";
import { type Fingerprints, fingerprintsIn } from "../../core/insights/fingerprints";
import type { Resource } from "./state";

export interface DeployedNode {
  readonly name: string;
  readonly offline: boolean;
  /** Undefined if no step has passed on its host yet. */
  readonly access?: HostAccess;
  /** What the last rollout that passed left on its host. */
  readonly fingerprints?: Fingerprints;
  /** The names of the Commands that set its host up, and that are safe to run again. */
  readonly steps: string[];
}

export interface Deployed {
  readonly component: Component;
  readonly nodes: DeployedNode[];
}

const nameOf = ({ urn }: Resource): string => parseUrn(urn).name;

/** Its Commands at any depth, the oldest first. A parent precedes its children in the state. */
function commandsUnder(component: Resource, resources: readonly Resource[]): Resource[] {
  const family = new Set([component.urn]);
  for (const { urn, parent = "" } of resources) if (family.has(parent)) family.add(urn);
  return resources
    .filter(({ urn, type }) => family.has(urn) && type.startsWith("command:"))
    .sort((a, b) => compareText(a.modified, b.modified));
}

/** By name alone, a node could pass for a role that another holds. */
const isStepOf = (command: Resource, component: Component, node: string): boolean =>
  nameOf(command).startsWith(`${component.name}/${node}/`) &&
  (textOf(command.inputs.stdin) ?? "").includes(`\n${shellVariables({ node })}\n`);

const sudoPasswordOf = (step: Resource): string | undefined => sudoPasswordIn(textOf(step.inputs.stdin) ?? "");

/** With a sudo password, every step's stdout is a secret. */
const printsSecret = (step: Resource): boolean =>
  sudoPasswordOf(step) === undefined ? step.additionalSecretOutputs.includes("stdout") : step.inputs.logging === "none";

/** A step that prints a secret may have made it, and would make another. */
const isSafeToRepeat = (step: Resource): boolean =>
  !step.inputs.delete && !printsSecret(step) && !nameOf(step).includes("/retry-");

function nodesIn(resource: Resource, component: Component, commands: readonly Resource[]): DeployedNode[] {
  const [stack = "", project = ""] = parseUrn(resource.urn).stack.replace("urn:pulumi:", "").split("::");
  const fingerprints = fingerprintsIn(commands.map(({ outputs }) => textOf(outputs.stdout) ?? "").join("\n"));
  return sortedEntries(nodesOf(component)).flatMap(([name, { host, offline }]) => {
    if (!host) return [];
    const own = commands.filter((one) => isStepOf(one, component, name));
    const newest = own.at(-1);
    const login = newest?.inputs.connection as Login | undefined;
    const sudoPassword = newest && sudoPasswordOf(newest);
    const variables = {
      node: name,
      owner: `${project}/${stack}/${component.name}/${name}`,
      is_claimed: own.some(({ inputs }) => inputs.create && inputs.delete),
    };
    const steps = own.filter(isSafeToRepeat).map(nameOf);
    return {
      name,
      offline: offline ?? host.offline,
      access: login && { login, sudoPassword, variables },
      fingerprints: fingerprints.get(name),
      steps: steps.sort(compareText),
    };
  });
}

/** The components that have hosts. */
export function deployedIn(resources: readonly Resource[]): Deployed[] {
  return resources.flatMap((resource) => {
    const definition = definitionOf(resource.type);
    if (!definition?.loadInspection) return [];
    const name = nameOf(resource);
    const component = readComponent(definition, name, resource.inputs);
    if (typeof component === "string") {
      throw new InputError(`In the state, ${titleOf({ kind: definition.className, name })} ${component}`);
    }
    const nodes = nodesIn(resource, component, commandsUnder(resource, resources));
    return nodes.length > 0 ? { component, nodes } : [];
  });
}
