// The one list of components. The policies, `podnet`, the ready stack and the docs walk it.
import type { Definition } from "./core/definition";
import { entryOf } from "./core/records";

/**
 * By config key, in the order of deployment: the primary networks come before what builds on one.
 *
 * Each is loaded on first use, so that `podnet plan` waits only for those in its file. That takes `require`, because a
 * policy pack cannot await its policies.
 */
const listed = {
  mesh: () => (require("./kubenet/definition") as typeof import("./kubenet/definition")).kubenet,
  calico: () => (require("./calico/definition") as typeof import("./calico/definition")).calico,
  contiv: () => (require("./contiv/definition") as typeof import("./contiv/definition")).contiv,
  multus: () => (require("./multus/definition") as typeof import("./multus/definition")).multus,
  enforcer: () => (require("./enforcer/definition") as typeof import("./enforcer/definition")).enforcer,
};

export const configKeys: readonly string[] = Object.keys(listed);

export const definitionFor = (configKey: string): Definition => entryOf<() => Definition>(listed, configKey)();

export const definitions = (): Definition[] => configKeys.map(definitionFor);

/** Any one of them, with the exact names that it declares. */
export type ListedDefinition = ReturnType<(typeof listed)[keyof typeof listed]>;
