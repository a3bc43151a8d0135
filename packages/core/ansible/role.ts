import type { Cluster } from "./kubespray";

/** How `podnet import` reads the variables of an Ansible role that a component replaces. */
export interface Role {
  /** A draft of the args, or undefined if the inventory does not use the role. */
  draft(cluster: Cluster): unknown;

  /** Its value of Kubespray's `kube_network_plugin`. A role that has one is drafted only if it is the chosen one. */
  readonly plugin?: { readonly name: string; readonly isDefault?: boolean };
  /** Whether the variables show it to be the primary network. Asked where `kube_network_plugin` is not set. */
  seemsPrimary?(cluster: Cluster): boolean;
  /** Whether the variables show a playbook other than Kubespray, whose default network then does not hold. */
  rulesOutDefault?(cluster: Cluster): boolean;

  /** Matches the names of its variables. One that nothing has read is listed as not carried over. */
  readonly variables: RegExp;
  /**
   * Matches the paths, with dots, of the variables that the network does not depend on. One that cannot be read or
   * expressed counts as not set, and is listed as not carried over.
   */
  readonly dispensable?: RegExp;
  /** Why a variable is not read, by its path with dots. */
  readonly unreadReasons?: readonly (readonly [path: RegExp, reason: string])[];
}
