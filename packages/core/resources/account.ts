import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { PolicyRule } from "../manifests/rbac";

export interface AccountArgs {
  /** The name of the account, and of its roles and bindings. */
  readonly name: string;
  readonly namespace: string;
  readonly labels: Record<string, string>;
  /** Rights in the whole cluster. */
  readonly rules: readonly PolicyRule[];
  /** Rights in the account's own namespace. */
  readonly namespaceRules?: readonly PolicyRule[];
}

export interface Account {
  /** For `serviceAccountName`. What uses it is made after the rights and deleted before them. */
  readonly name: pulumi.Output<string>;
  /** For `dependsOn`, where the name is not used. */
  readonly resources: pulumi.Resource[];
}

/** A ServiceAccount with its rights. The resources are called `<component>/<account>`. */
export function createAccount(component: string, args: AccountArgs, opts: pulumi.CustomResourceOptions): Account {
  const { name, namespace, labels, rules, namespaceRules = [] } = args;
  const id = `${component}/${name}`;
  const account = new k8s.core.v1.ServiceAccount(id, { metadata: { name, namespace, labels } }, opts);
  const subjects = [{ kind: "ServiceAccount", name: account.metadata.name, namespace }];
  const bindingTo = (kind: string, role: pulumi.Output<string>) => ({
    subjects,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: role },
  });

  const resources: pulumi.Resource[] = [account];
  if (rules.length > 0) {
    const metadata = { name, labels };
    const role = new k8s.rbac.v1.ClusterRole(id, { metadata, rules: [...rules] }, opts);
    const binding = { metadata, ...bindingTo("ClusterRole", role.metadata.name) };
    resources.push(role, new k8s.rbac.v1.ClusterRoleBinding(id, binding, opts));
  }
  if (namespaceRules.length > 0) {
    const metadata = { name, namespace, labels };
    const role = new k8s.rbac.v1.Role(id, { metadata, rules: [...namespaceRules] }, opts);
    const binding = { metadata, ...bindingTo("Role", role.metadata.name) };
    resources.push(role, new k8s.rbac.v1.RoleBinding(id, binding, opts));
  }
  // A URN is always known, so the name stays readable in a preview while it carries the dependencies.
  return { name: pulumi.all(resources.map(({ urn }) => urn)).apply(() => name), resources };
}
