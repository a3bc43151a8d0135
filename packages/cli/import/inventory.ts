import type { Path } from "../../core/report";

export type Vars = Readonly<Record<string, unknown>>;

export interface Host {
  readonly name: string;
  /** After Ansible's precedence, with their templates unrendered. */
  readonly vars: Vars;
  /** Those that it is in through others too. */
  readonly groups: ReadonlySet<string>;
}

export interface Inventory {
  /** By name. A vars file has none. */
  readonly hosts: readonly Host[];
  /** A vars file's variables. */
  readonly vars: Vars;
  /** Where a variable is written: `file:line` if that is known, else the source's name. */
  readonly locate: (path: Path, host?: string) => string;
}

/** A host that the inventory does not have, such as a node that a vars file names. */
export const looseHost = (name: string, vars: Vars): Host => ({ name, vars, groups: new Set() });
