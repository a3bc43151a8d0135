import * as pulumi from "@pulumi/pulumi";
import { checksum } from "../../core/checksum";
import { Hub } from "../../core/resources/hub";
import type { Credentials } from "./credentials";
import { scripts } from "./scripts";
import type { Setup } from "./context";

export interface PreparedHosts {
  /** Depends on every host's preparation, and so on every cleanup: what depends on this is deleted before those run. */
  readonly prepared: pulumi.Output<string>;
  /** Whether some node already holds etcd's data. */
  readonly founded: pulumi.Output<boolean>;
}

/** Checks every host, and only then prepares them. */
export function prepareHosts({ name, parent, spec, nodes, members, paths }: Setup): PreparedHosts {
  const checks = nodes.map((node) => {
    const controlPlane = node.address !== undefined;
    const common = { ...paths, control_plane: controlPlane, netmaster_port: spec.ports.netmaster };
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
  const checked = new Hub(`${name}/checked`, "", { parent, dependsOn: checks.map(({ step }) => step) });

  const preparations = checks.map(({ host, common, step }) => {
    const leaving = { ...paths, vxlan_port: spec.ports.vxlan, delete_data: spec.etcd.deleteData };
    const cleanup = host.cleanup("cleanup", { script: scripts.cleanup, variables: leaving }, { dependsOn: step });
    const variables = { ...common, install_packages: spec.installPackages, checked: checked.text };
    return host.step("prepare", { script: scripts.prepare, variables, timeoutSeconds: 900 }, { dependsOn: cleanup });
  });
  const answers = checks.filter(({ address }) => address !== undefined).map(({ step }) => step.stdout);
  return {
    prepared: new Hub(`${name}/prepared`, "", { parent, dependsOn: preparations }).text,
    founded: pulumi.all(answers).apply((printed) => printed.some((text) => text.includes("member"))),
  };
}

/** Installs each member's certificates and settings. etcd takes one change of members at a time, hence the chain. */
export function configureEtcd(setup: Setup, hosts: PreparedHosts, credentials: Credentials): pulumi.Resource[] {
  const { name, parent, spec, paths } = setup;
  const { authority, apiProxy } = credentials;
  // If a join fails halfway and is then reverted, the old members must still look for what it left.
  const members = new Hub(
    `${name}/members`,
    setup.members.apply((list) => list.join(" ")),
    { parent },
  );
  // Only the members of the first `up` may found etcd. Later ones would start with no record of the pods' addresses.
  const founders = new Hub(
    `${name}/founders`,
    pulumi.all([setup.members, hosts.prepared]).apply(([list]) => list.join(" ")),
    { parent, ignoreChanges: ["stdin"] },
  );
  const steps: pulumi.Resource[] = [];
  for (const { host, address } of setup.controlPlaneNodes) {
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
      founders: founders.text,
      members: members.text,
      attempt: members.attempt,
      client_port: spec.ports.etcdClient,
      peer_port: spec.ports.etcdPeer,
    };
    const dependsOn = [installed, ...steps.slice(-1)];
    steps.push(host.step("etcd", { script: scripts.etcd, variables, timeoutSeconds: 600 }, { dependsOn }));
  }
  return steps;
}

/** Replaces the proxy's default logins. They are in etcd, so the first node does it and the others keep a record. */
export function replacePasswords(
  { spec, paths, controlPlaneNodes }: Setup,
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
  let previous = proxy;
  for (const { host } of controlPlaneNodes) {
    const step = { script: scripts.passwords, variables, timeoutSeconds: 300 };
    previous = host.step("passwords", step, { dependsOn: previous });
  }
}

export function recordManifests({ lead, paths, controlPlaneNodes }: Setup, manifests: pulumi.Output<string>): void {
  for (const { name, host } of controlPlaneNodes) {
    const variables = { ...paths, manifests: name === lead ? manifests : "" };
    host.step("manifests", { script: scripts.manifests, variables });
  }
}

/** Waits on every node, again whenever the workloads change. */
export function verifyHosts(setup: Setup, manifests: pulumi.Output<string>, after: pulumi.Resource[]): void {
  const { name, parent, spec } = setup;
  const { attempt } = new Hub(`${name}/deployed`, manifests.apply(checksum), { parent, dependsOn: after });
  for (const { host } of setup.nodes) {
    const variables = { client_port: spec.ports.etcdClient, attempt };
    host.step("verify", { script: scripts.verify, variables, timeoutSeconds: 400 });
  }
}
