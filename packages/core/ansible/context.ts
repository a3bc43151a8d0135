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
  /** Whose defaults hold for Calico: the role's of 2020, or today's. By default it is told from the names. */
  readonly kubespray?: "old" | "current";
}
