import type { HostFacts } from "../hosts";
import { lookUp } from "../records";
import { knownText } from "./unknown";

/** One component of a stack, as its summary tells of it. */
export interface Instance<Spec = unknown> {
  /** The name of its class. */
  readonly kind: string;
  readonly name: string;
  readonly spec: Spec;
  /** Each node's `host`. It may be unknown, or a secret, so no message quotes it. */
  readonly endpoints: Record<string, unknown>;
}

/** What a node of any component may tell. */
export interface NodeFacts {
  /** Absent for a node that is not logged in to. */
  readonly host?: HostFacts;
  readonly offline?: boolean;
}

/** False for a node, zone, peer or attachment that a policy's `exceptions` names as `<component>/<part>`. */
export type Covers = (component: Instance, part: string) => boolean;

export const titleOf = ({ kind, name }: { kind: string; name: string }): string => `${kind} ${JSON.stringify(name)}`;

/** Undefined while it is not known. */
export const hostOf = ({ endpoints }: Instance, node: string): string | undefined => knownText(lookUp(endpoints, node));
