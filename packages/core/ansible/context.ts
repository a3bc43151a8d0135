import type { Inventory } from "./inventory";
import type { Journal } from "./journal";

/** What each role's importer works from. */
export interface Context {
  readonly inventory: Inventory;
  readonly journal: Journal;
  /** The cluster runs already. */
  readonly adopt: boolean;
  /** How a mesh is to roll its changes out. */
  readonly rollout?: "steps" | "atomic";
  /** The minor of the Kubespray release whose defaults hold. By default the inventory's signs tell. */
  readonly kubespray?: number;
}
