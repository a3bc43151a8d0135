// The stack's config. docs/kubeadm.md describes each key.
import * as pulumi from "@pulumi/pulumi";
import type { KubenetNodeArgs, SshLoginArgs } from "pulumi-podnet";

/** A node of the mesh, with no more of a login than a plain Command understands. */
export type Machine = Omit<KubenetNodeArgs, "ssh"> & { ssh?: SshLoginArgs };

const config = new pulumi.Config();

export const nodes = config.requireObject<Record<string, Machine>>("nodes");
export const controlPlane = config.require("controlPlane", { allowedValues: Object.keys(nodes) });
export const ssh = { user: config.get("sshUser") ?? "root", privateKey: config.getSecret("sshKey") };
export const podCidr = config.get("podCidr") ?? "10.244.0.0/16";
export const serviceCidr = config.get("serviceCidr") ?? "10.96.0.0/12";
export const drainTimeout = config.get("drainTimeout", { pattern: /^[1-9]\d*[smh]$/ }) ?? "5m";
export const verifyPolicies = config.getBoolean("verifyPolicies") ?? true;
export const ignorePreflightErrors = config.getObject<string[]>("ignorePreflightErrors") ?? [];
export const kubelet = config.getObject<object>("kubelet") ?? {};
export const kubeProxy = config.getObject<object>("kubeProxy") ?? {};

for (const [name, node] of Object.entries(nodes)) {
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name)) {
    throw new pulumi.RunError(`"${name}" cannot name a Node. Use up to 63 small letters, digits and inner hyphens.`);
  }
  if (node.ssh && "knownHosts" in node.ssh) {
    throw new pulumi.RunError(`${name}: kubeadm's steps cannot check ssh.knownHosts. Give the node a hostKey instead.`);
  }
  if (node.ssh && "sudoPassword" in node.ssh) {
    throw new pulumi.RunError(`${name}: kubeadm's steps take no ssh.sudoPassword. Use root, or sudo with no password.`);
  }
}
if (nodes[controlPlane].offline) throw new pulumi.RunError(`The control plane, ${controlPlane}, cannot be offline.`);
