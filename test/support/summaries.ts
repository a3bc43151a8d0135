// Components as the engine sees them, with no engine: the real checks, and the summary that the constructor registers.
import { checkCalico } from "../../packages/calico/rules";
import { checkContiv } from "../../packages/contiv/rules";
import { type Checked, specOrThrow } from "../../packages/core/report";
import { summarize } from "../../packages/core/resources/checked";
import { componentType } from "../../packages/core/summary";
import { checkEnforcer } from "../../packages/enforcer/rules";
import { checkKubenet } from "../../packages/kubenet/rules";
import { checkMultus } from "../../packages/multus/rules";

export interface Registered {
  /** From the root, joined by $, as in a URN. */
  type: string;
  name: string;
  inputs: Record<string, unknown>;
}

/** What the engine puts in place of a value that is not known in a preview. */
export const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl";

export const urnOf = ({ type, name }: Pick<Registered, "type" | "name">, stack = "test"): string =>
  `urn:pulumi:${stack}::podnet::${type}::${name}`;

export const baseArgs = {
  mesh: {
    podCidr: "172.18.0.0/16",
    nodes: { a: { index: 1, host: "192.0.2.1", hostKey }, b: { index: 2, host: "192.0.2.2", hostKey } },
  },
  calico: { version: "3.32.1", podCidr: "10.244.0.0/16", serviceCidr: "10.96.0.0/12" },
  contiv: {
    version: "1.2.1",
    acceptEndOfLife: true,
    containerRuntime: "docker",
    podCidr: "10.233.64.0/18",
    serviceCidr: "10.233.0.0/18",
    apiServer: { host: "192.0.2.10", port: 6443 },
    nodes: { m1: { host: "192.0.2.10", address: "192.0.2.10", controlPlane: true, hostKey } },
  },
  multus: {
    version: "4.3.0",
    attachments: { storage: { macvlan: { master: "eno2" }, ipam: { whereabouts: { range: "10.56.0.0/24" } } } },
  },
  enforcer: { version: "1.1.1" },
};

const maker =
  (kind: string, key: keyof typeof baseArgs, check: (args: never) => Checked<unknown>) =>
  (changes: object = {}, name: string = key): Registered => {
    const args: object = { ...baseArgs[key], ...changes };
    const checked = check(args as never);
    specOrThrow(kind, checked);
    const inputs = JSON.parse(JSON.stringify(summarize(checked, args))) as Record<string, unknown>;
    return { type: componentType(kind), name, inputs };
  };

/** Each takes the keys that replace those of its `baseArgs`. */
export const mesh = maker("KubenetMesh", "mesh", checkKubenet);
export const calico = maker("CalicoNetwork", "calico", checkCalico);
export const contiv = maker("ContivNetwork", "contiv", checkContiv);
export const multus = maker("MultusAttachments", "multus", checkMultus);
export const enforcer = maker("NetworkPolicyEnforcer", "enforcer", checkEnforcer);

/** The base mesh's nodes, with keys of node `a` replaced. */
export const withNodeA = (changes: object) => ({
  nodes: { ...baseArgs.mesh.nodes, a: { ...baseArgs.mesh.nodes.a, ...changes } },
});

export const handWritten = (type: string, name: string, inputs: object): Registered => ({
  type: `kubernetes:${type}`,
  name,
  inputs: { metadata: { name }, ...inputs },
});

/** The same object, as one that the component made. */
export const madeBy = (component: Registered, object: Registered): Registered => ({
  ...object,
  type: `${component.type}$${object.type}`,
  name: `${component.name}/${object.name}`,
});
