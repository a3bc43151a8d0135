// The one list of components. The policies, `podnet`, the ready stack and the docs walk it.
import { calico } from "./calico/definition";
import { contiv } from "./contiv/definition";
import type { Definition } from "./core/definition";
import { kubenet } from "./kubenet/definition";
import { multus } from "./multus/definition";

/** In the order of deployment: the primary networks come before what builds on one. */
const listed = [kubenet, calico, contiv, multus] as const;

export const definitions: readonly Definition[] = listed;

/** Any one of them, with the exact names that it declares. */
export type ListedDefinition = (typeof listed)[number];
