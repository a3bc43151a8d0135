import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Path } from "../../core/report";
import { childOptions, retainedIf } from "../../core/resources/component";
import { bgpPassword } from "../args/peers";
import { accounts } from "../manifests/rbac";
import type { Context } from "./context";
import { inputAt } from "./inputs";
import { autoName, autoNamed, createSecret } from "./kubernetes";

export interface Passwords {
  /** By the name of the BGPPeer, and under `meshKey` for the node mesh. */
  readonly refs: ReadonlyMap<string, { secretKeyRef: { name: pulumi.Output<string>; key: string } }>;
  /** Lets calico-node read those Secrets, and no others. */
  readonly rights: pulumi.Resource[];
}

/** No BGPPeer has this name. */
export const meshKey = "";

/** One Secret for each session's password, so that changing one restarts no other session. */
export function createPasswords(context: Context): Passwords {
  const { plan, spec } = context;
  const sessions: { key: string; path: Path; adopt: boolean }[] = [
    { key: meshKey, path: ["bgp", "nodeMeshPassword"], adopt: spec.adopt },
    ...plan.peers.flatMap(({ name, path, adopt }) => (path ? [{ key: name, path: [...path, "password"], adopt }] : [])),
  ];
  const secrets = sessions.flatMap(({ key, path, adopt }) => {
    const password = inputAt(context, path, bgpPassword);
    if (password === undefined) return [];
    const part = key === meshKey ? "mesh-password" : `peer-password-${key}`;
    return [{ key, adopt, name: createSecret(context, part, { password }, adopt) }];
  });
  const refs = new Map(secrets.map(({ key, name }) => [key, { secretKeyRef: { name, key: "password" } }]));
  if (secrets.length === 0) return { refs, rights: [] };

  const id = autoName(context, "bgp-passwords");
  const metadata = autoNamed(context);
  const options = { ...childOptions(context), ...retainedIf(secrets.some(({ adopt }) => adopt)) };
  const rule = {
    apiGroups: [""],
    resources: ["secrets"],
    verbs: ["get", "list", "watch"],
    resourceNames: secrets.map(({ name }) => name),
  };
  const role = new k8s.rbac.v1.Role(id, { metadata, rules: [rule] }, options);
  const binding = {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: role.metadata.name },
    subjects: [{ kind: "ServiceAccount", name: accounts.node, namespace: spec.namespace }],
  };
  return { refs, rights: [role, new k8s.rbac.v1.RoleBinding(id, binding, options)] };
}
