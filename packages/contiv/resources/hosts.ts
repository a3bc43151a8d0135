import * as pulumi from "@pulumi/pulumi";
import { checksum } from "../../core/checksum";
import { cniPluginVariables } from "../../core/cni-plugins";
import { Hub } from "../../core/resources/hub";
import { remember } from "../../core/resources/memory";
import type { Dependency } from "../../core/resources/step";
import { folderVariables } from "../plan/folders";
import type { Credentials } from "./credentials";
import { scripts } from "./scripts";
import type { Context } from "./context";

export interface PreparedHosts {
  /** Depends on every host's preparation, and so on every cleanup: what depends on this is deleted before those run. */
  readonly prepared: pulumi.Output<string>;
  /** Whether some node already holds etcd's data. */
  readonly founded: pulumi.Output<boolean>;
}

/** Checks every host, and only then prepares them. */
export function prepareHosts({ name, parent, spec, nodes, members, paths }: Context): PreparedHosts {
  const checks = nodes.map((node) => {
    const controlPlane = node.address !== undefined;
    const common = {
      ...paths,
      ...folderVariables(spec),
      control_plane: controlPlane,
      netmaster_port: spec.ports.netmaster,
    };
    const variables = {
      ...common,
      own_build: spec.ownBuild,
      vlan_interface: spec.vlanInterface,
      ...(controlPlane && {
        address: node.address,
        peer_port: spec.ports.etcdPeer,
        forward_mode: spec.forwardMode,
        // Unused there, but a change of members needs a fresh answer to who holds data.
        members: members.apply((list) => list.join(" ")),
      }),
    };
    return { ...node, common, step: node.host.step("check", { script: scripts.check, variables }) };
  });
  const checked = new Hub(`${name}/checked`, "", { parent, dependsOn: checks.map(({ step }) => step.passed) });

  const preparations = checks.map(({ host, common, step }) => {
    const leaving = {
      ...paths,
      ...folderVariables(spec),
      vxlan_port: spec.ports.vxlan,
      delete_data: spec.etcd.deleteData,
    };
    const cleanup = host.cleanup(step, "cleanup", { script: scripts.cleanup, variables: leaving });
    const variables = {
      ...common,
      install_packages: spec.installPackages,
      ...cniPluginVariables(spec.cniPlugins),
      checked: checked.text,
    };
    return host.step(
      "prepare",
      { script: scripts.prepare, variables, timeoutSeconds: 900 },
      { dependsOn: [cleanup.passed] },
    ).passed;
  });
  const answers = checks.filter(({ address }) => address !== undefined).map(({ step }) => step.answer);
  return {
    prepared: new Hub(`${name}/prepared`, "", { parent, dependsOn: preparations }).text,
    founded: pulumi.all(answers).apply((printed) => printed.some((text) => text.includes("member"))),
  };
}

/** Installs each member's certificates and settings. etcd takes one change of members at a time, hence the chain. */
export function configureEtcd(context: Context, hosts: PreparedHosts, credentials: Credentials): Dependency[] {
  const { name, parent, spec, paths } = context;
  const { authority, apiProxy } = credentials;
  // If a join fails halfway and is then reverted, the old members must still look for what it left.
  const members = new Hub(
    `${name}/members`,
    context.members.apply((list) => list.join(" ")),
    { parent },
  );
  // Only the members of the first `up` may found etcd. Later ones would start with no record of the pods' addresses.
  const founders = remember(
    `${name}/founders`,
    pulumi.all([context.members, hosts.prepared]).apply(([list]) => list.join(" ")),
    { parent },
  );
  const steps: Dependency[] = [];
  for (const { host, address } of context.controlPlaneNodes) {
    const installed = host.step("credentials", {
      script: scripts.credentials,
      variables: {
        ...paths,
        address,
        install_packages: spec.installPackages,
        authority_certificate: authority.certificate,
        authority_key: authority.key,
        proxy_certificate: apiProxy?.certificate,
        proxy_key: apiProxy?.key,
      },
      timeoutSeconds: 900,
    });
    const variables = {
      ...paths,
      address,
      founded: hosts.founded,
      founders: founders.first,
      members: members.text,
      members_attempt: members.attempt,
      client_port: spec.ports.etcdClient,
      peer_port: spec.ports.etcdPeer,
    };
    const dependsOn = [installed.passed, ...steps.slice(-1)];
    steps.push(host.step("etcd", { script: scripts.etcd, variables, timeoutSeconds: 600 }, { dependsOn }).passed);
  }
  return steps;
}

/** Replaces the proxy's default logins. They are in etcd, so the first node does it and the others keep a record. */
export function replacePasswords(
  { spec, paths, controlPlaneNodes }: Context,
  { adminPassword, apiProxy }: Credentials,
  proxy: pulumi.Resource,
): void {
  if (!adminPassword) return;
  const variables = {
    ...paths,
    password: adminPassword,
    proxy_port: spec.ports.apiProxy,
    client_port: spec.ports.etcdClient,
    // A new key breaks logins until this step has run.
    certificate: apiProxy?.certificate,
  };
  let previous: Dependency = proxy;
  for (const { host } of controlPlaneNodes) {
    const step = { script: scripts.passwords, variables, timeoutSeconds: 300 };
    previous = host.step("passwords", step, { dependsOn: [previous] }).passed;
  }
}

export function recordManifests({ plan, paths, controlPlaneNodes }: Context, manifests: pulumi.Output<string>): void {
  for (const { name, host } of controlPlaneNodes) {
    const variables = { ...paths, manifests: name === plan.lead ? manifests : "" };
    host.step("manifests", { script: scripts.manifests, variables });
  }
}

/** Waits on every node, again whenever the workloads change. */
export function verifyHosts(context: Context, manifests: pulumi.Output<string>, after: Dependency[]): void {
  const { name, parent, spec } = context;
  const deployed = new Hub(`${name}/deployed`, manifests.apply(checksum), { parent, dependsOn: after });
  for (const { host } of context.nodes) {
    const variables = { ...folderVariables(spec), client_port: spec.ports.etcdClient };
    host.stepAfter(deployed, "verify", { script: scripts.verify, variables, timeoutSeconds: 400 });
  }
}
