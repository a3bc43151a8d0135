// What the ready stack and `podnet plan` both take a stack's config keys to mean.
import { configKeys } from "../components";
import { suggest } from "../core/suggest";

/** What is wrong with a key such as `podnet:mesh`. A mistyped one would read as a component that is to be deleted. */
export function configKeyFault(key: string, project: string): string | undefined {
  const colon = key.indexOf(":");
  const [namespace, name] = [key.slice(0, colon), key.slice(colon + 1)];
  if (namespace === project)
    return configKeys.includes(name) ? undefined : `is not known. ${suggest(name, configKeys)}`;
  if (!configKeys.includes(name.toLowerCase())) return undefined;
  return `is not in this project's namespace. Did you mean "${project}:${name.toLowerCase()}"?`;
}
