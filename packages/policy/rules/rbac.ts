import { z } from "zod";
import { definitions } from "../../components";
import { titleOf } from "../../core/insights/instance";
import type { KubernetesObject } from "../../core/insights/object";
import { knownText, unknownValue } from "../../core/insights/unknown";
import { isRecord } from "../../core/records";
import { listWords } from "../../core/report";
import { valueAt } from "../../core/shape";
import { rule } from "../rule";

const namesPlugin = (name: string): boolean => definitions().some(({ audit }) => audit.accounts?.test(name));

/** Plugins on a host use the node's identity. The other groups hold every plugin's account. */
const wideIdentities = /^system:(node:.+|nodes|authenticated|serviceaccounts(:kube-system)?)$/;

const recordsIn = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.filter(isRecord) : []);

const isBinding = ({ kind }: KubernetesObject): boolean => kind.endsWith("Binding");

const hasWildcard = ({ inputs }: KubernetesObject): boolean =>
  recordsIn(inputs.rules).some((granted) =>
    ["apiGroups", "resources", "verbs", "nonResourceURLs"].some((key) =>
      [granted[key]].flat().some((item) => typeof item === "string" && /^\*(\/|$)/.test(item)),
    ),
  );

function pluginAccounts(binding: KubernetesObject, accounts: readonly string[]): string[] {
  return recordsIn(binding.inputs.subjects).flatMap(({ name: given }) => {
    const name = knownText(given);
    // Until the account's name is known, the binding's own tells whose it is.
    if (name === undefined) return namesPlugin(binding.name) ? ["an account that is not known yet"] : [];
    return namesPlugin(name) || wideIdentities.test(name) || accounts.includes(name) ? [name] : [];
  });
}

const namespaceOf = ({ inputs }: KubernetesObject): unknown => valueAt(inputs, ["metadata", "namespace"]) ?? "default";

function mayBind(binding: KubernetesObject, role: KubernetesObject): boolean {
  // A component binds only its own roles. For a hand-written binding, what is not known yet may be anything.
  const mayEqual = (a: unknown, b: unknown): boolean =>
    [a, b].includes(unknownValue) ? binding.owner?.name === role.owner?.name : a === b;
  return (
    valueAt(binding.inputs, ["roleRef", "kind"]) === role.kind &&
    mayEqual(valueAt(binding.inputs, ["roleRef", "name"]), valueAt(role.inputs, ["metadata", "name"])) &&
    (role.kind === "ClusterRole" || mayEqual(namespaceOf(binding), namespaceOf(role)))
  );
}

export const noWildcardRbac = rule({
  name: "no-wildcard-rbac",
  description: "No network plugin's account gets a role with a wildcard.",
  enforcementLevel: "mandatory",
  settings: { accounts: z.array(z.string()).default([]).describe("More accounts that count as a network plugin's.") },
  readsObject: ({ group, kind }) => group === "rbac.authorization.k8s.io" && /^(Cluster)?Role(Binding)?$/.test(kind),
  checkObject(object, { objects, settings }) {
    const grant = (binding: KubernetesObject, word: (accounts: string) => string): string[] => {
      const accounts = pluginAccounts(binding, settings.accounts);
      return accounts.length > 0 ? [word(listWords(accounts))] : [];
    };
    const cure = "Spell out the role's apiGroups, resources and verbs.";
    if (!isBinding(object)) {
      return (hasWildcard(object) ? objects : [])
        .filter((binding) => isBinding(binding) && mayBind(binding, object))
        .flatMap((binding) =>
          grant(binding, (who) => `has a wildcard, and ${titleOf(binding)} gives it to ${who}. ${cure}`),
        );
    }

    const roleName = valueAt(object.inputs, ["roleRef", "name"]);
    if (roleName === "cluster-admin") {
      return grant(object, (who) => `makes ${who} cluster-admin. Bind a role with only the rights that it needs.`);
    }
    const doubt = roleName === unknownValue ? " If it binds another role, give roleRef.name as plain text." : "";
    return objects
      .filter((role) => hasWildcard(role) && mayBind(object, role))
      .flatMap((role) =>
        grant(object, (who) => `gives ${titleOf(role)}, which has a wildcard, to ${who}. ${cure}${doubt}`),
      );
  },
});
