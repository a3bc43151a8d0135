import type { Path } from "../report";

export type Vars = Readonly<Record<string, unknown>>;

export interface Host {
  readonly name: string;
  /** After Ansible's precedence, with their templates unrendered. */
  readonly vars: Vars;
  /** Its position in each of its groups, those that it is in through others too. */
  readonly groups: ReadonlyMap<string, number>;
}

/** A copy of Kubespray on this machine. */
export interface Checkout {
  readonly folder: string;
  /** Those of the roles that concern the network, with their templates unrendered. */
  readonly defaults: Vars;
}

export interface Inventory {
  /** By name. A vars file has none. */
  readonly hosts: readonly Host[];
  /** The hosts that `--limit` leaves out. The cluster may still rely on them, as on a bastion. */
  readonly beyondLimit?: readonly Host[];
  /** A vars file's variables. */
  readonly vars: Vars;
  /** The names of its files, without their folders. */
  readonly fileNames?: ReadonlySet<string>;
  readonly checkout?: Checkout;
  /** The variables that the command line has set. */
  readonly extraVars?: ReadonlySet<string>;
  /** Where a variable is written: `file:line` if that is known, else the source's name. */
  readonly locate: (path: Path, host?: string) => string;
}

/** A host that the inventory does not have, such as a node that a vars file names. */
export const looseHost = (name: string, vars: Vars): Host => ({ name, vars, groups: new Map() });

/** The hosts, or one without a name that has a vars file's variables. */
export const hostsOrVars = ({ hosts, vars }: Inventory): readonly Host[] =>
  hosts.length > 0 ? hosts : [looseHost("", vars)];
