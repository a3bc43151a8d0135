import * as pulumi from "@pulumi/pulumi";
import { obstacleFiles } from "../../core/obstacles";
import { pemBlocks } from "../../core/pem";
import { sortedEntries } from "../../core/records";
import { checkLater, childOptions, retainedIf } from "../../core/resources/component";
import { Host } from "../../core/resources/host";
import type { Dependency } from "../../core/resources/step";
import { hostScript, ownerFiles, readShell, shellVariables } from "../../core/scripts";
import { cniFileName } from "../manifests/cni";
import { hostCertDir } from "../manifests/wiring";
import { hostNeeds } from "../plan/host-needs";
import type { Context } from "./context";
import type { EtcdAccess, TyphaFiles } from "./inputs";

const files = "calico/host/files.sh";
const packages = "core/host/packages.sh";

const scripts = {
  prepare: hostScript(
    [
      packages,
      "core/host/download.sh",
      ...ownerFiles.toCheck,
      files,
      ...obstacleFiles("calico"),
      "calico/host/prepare.sh",
    ],
    () => ({
      wrapper: readShell("calico/host/calicoctl.sh"),
    }),
  ),
  cleanup: hostScript([...ownerFiles.toClean, files, "calico/host/cleanup.sh"]),
  typha: hostScript([
    packages,
    "core/host/certificates.sh",
    "core/host/kept.sh",
    files,
    "calico/host/typha-certificates.sh",
  ]),
  verify: hostScript(["core/host/wait.sh", "core/host/cni-configs.sh", "calico/host/verify.sh"]),
};

export interface PreparedHost {
  readonly host: Host;
  /** What uses the host's files depends on this, and is then deleted before they are. */
  readonly prepared: Dependency;
}

function prepareVariables({ spec }: Context, node: string, etcd: EtcdAccess | undefined) {
  const { download, url, sha256, binDir } = spec.calicoctl;
  const pathOf = (template: string | undefined) => template?.replaceAll("{node}", node);
  const settings = {
    bin_dir: binDir,
    cni_dir: spec.cni.configDir,
    cert_dir: spec.etcd && spec.etcd.tls !== "none" ? hostCertDir : undefined,
    etcd_endpoints: etcd?.endpoints,
  };
  return {
    ...settings,
    ...hostNeeds(spec),
    wrapper_settings: pulumi.output(settings).apply(shellVariables),
    install_packages: spec.installPackages,
    wireguard: spec.wireguard,
    calicoctl_url: download ? url.replaceAll("{version}", spec.version) : undefined,
    calicoctl_sums: sortedEntries(sha256)
      .map((entry) => entry.join(" "))
      .join("\n"),
    etcd_ca: etcd?.pem?.ca,
    etcd_cert: etcd?.pem?.cert,
    etcd_key: etcd?.pem?.key,
    etcd_ca_file: pathOf(spec.etcd?.files?.ca),
    etcd_cert_file: pathOf(spec.etcd?.files?.cert),
    etcd_key_file: pathOf(spec.etcd?.files?.key),
    etcd_revision: spec.etcd?.files?.revision,
    etcd_patience: Math.min(60, spec.rolloutTimeoutSeconds),
  };
}

/** Prepares each node that has a host. */
export function prepareHosts(context: Context, etcd: EtcdAccess | undefined): Map<string, PreparedHost> {
  const { name: component, parent, args, spec } = context;
  const hosts = new Map<string, PreparedHost>();
  for (const [node, { host: address, ...options }] of sortedEntries(args.nodes)) {
    if (address === undefined) continue;
    const host = new Host({ component, node, args: { ...options, host: address }, ssh: args.ssh, parent });
    const ownership = { other_owners: spec.adopt ? "replace" : "refuse" };
    const variables = { ...prepareVariables(context, node, etcd), ...ownership };
    const first = host.step(
      "prepare",
      { script: scripts.prepare, variables, timeoutSeconds: 900 },
      childOptions(context),
    );
    // An adopted Calico outlives the stack, and still needs its certificates and the drop-in.
    const cleanup = host.cleanup(
      first,
      "cleanup",
      { script: scripts.cleanup, variables: ownership },
      retainedIf(spec.adopt),
    );
    hosts.set(node, { host, prepared: cleanup.passed });
  }
  return hosts;
}

export function generateTyphaFiles(context: Context, { host, prepared }: PreparedHost): pulumi.Output<TyphaFiles> {
  const { installPackages, typha } = context.spec;
  const variables = {
    install_packages: installPackages,
    server_name: typha?.tls?.serverName,
    client_name: typha?.tls?.clientName,
  };
  const step = host.step(
    "typha-certificates",
    { script: scripts.typha, variables, secretOutput: true, timeoutSeconds: 600 },
    { dependsOn: [prepared] },
  );
  return checkLater(context, step.answer, (bundle, report) => {
    const [ca = "", serverCert = "", serverKey = "", clientCert = "", clientKey = ""] = pemBlocks(bundle);
    if (clientKey === "") {
      report.problem(
        ["typha", "tls", "generateOn"],
        "is offline, and has made no certificates yet. Choose another node.",
      );
    }
    return { ca, serverCert, serverKey, clientCert, clientKey };
  });
}

export function verifyHosts({ spec }: Context, hosts: Iterable<PreparedHost>, agent: pulumi.Resource): Dependency[] {
  const patience = Math.min(300, spec.rolloutTimeoutSeconds);
  const variables = { patience, namespace: spec.namespace, cni_dir: spec.cni.configDir, cni_file: cniFileName };
  return [...hosts].map(
    ({ host, prepared }) =>
      host.step(
        "verify",
        { script: scripts.verify, variables, timeoutSeconds: patience + 30 },
        { dependsOn: [agent, prepared] },
      ).passed,
  );
}
