// What the ready stack and `podnet plan` both take a stack's config keys to mean.
import { suggest } from "../core/suggest";

export const configKeys = ["mesh", "calico", "contiv", "multus"] as const;
export type ConfigKey = (typeof configKeys)[number];

export const isConfigKey = (name: string): name is ConfigKey => configKeys.some((key) => key === name);

/** What is wrong with a key such as `podnet:mesh`. A mistyped one would read as a component that is to be deleted. */
export function configKeyFault(key: string, project: string): string | undefined {
  const colon = key.indexOf(":");
  const [namespace, name] = [key.slice(0, colon), key.slice(colon + 1)];
  if (namespace === project) return isConfigKey(name) ? undefined : `is not known. ${suggest(name, configKeys)}`;
  if (!isConfigKey(name.toLowerCase())) return undefined;
  return `is not in this project's namespace. Did you mean "${project}:${name.toLowerCase()}"?`;
}
