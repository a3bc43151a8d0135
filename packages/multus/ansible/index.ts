// Two roles: the one with a macvlan network and its macvlan_* variables, and Kubespray's, which only installs Multus.
import type { Cluster } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import type { Draft } from "../../core/ansible/setting";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../args";

/** What Kubespray installs today. */
const defaultVersion = "4.2.2";

const hasMacvlanRole = ({ vars }: Cluster): boolean => vars.has(/^macvlan_(master|subnet)$/);

function macvlanOf({ vars, context }: Cluster): Draft<MultusAttachmentArgs> {
  context.journal.notes.add(
    "multus: whereabouts gives out the macvlan range. The role's host-local gives pods on different nodes one address.",
  );
  context.journal.notes.add(
    "multus: pods now name macvlan-networkobj in the annotation k8s.v1.cni.cncf.io/networks, and no longer flannel. " +
      "The primary network needs its own file in /etc/cni/net.d again, in place of the role's 10-multus.conf.",
  );
  return {
    macvlan: { master: vars.get("macvlan_master"), mode: "vepa" },
    ipam: {
      whereabouts: {
        range: vars.get("macvlan_subnet"),
        rangeStart: vars.get("macvlan_range_start"),
        rangeEnd: vars.get("macvlan_range_end"),
        gateway: vars.get("macvlan_gateway"),
      },
      routes: [{ dst: "0.0.0.0/0" }],
    },
  };
}

function installationOf(cluster: Cluster) {
  const { vars } = cluster;
  const version = vars
    .get("multus_version")
    .or(defaultVersion)
    .map((text) => text.replace(/^v/, ""));
  const repository = `${vars.standard("github_image_repo").value ?? ""}/k8snetworkplumbingwg/multus-cni`;
  return {
    version,
    namespaceIsolation: vars.get("multus_namespace_isolation").flag().unless(false),
    images: {
      registry: vars.get("github_image_repo").unless("ghcr.io"),
      multus: cluster.image("multus", repository, `v${version.value ?? ""}`),
    },
  };
}

function draft(cluster: Cluster): Draft<MultusAttachmentsArgs> | undefined {
  const { vars, context } = cluster;
  const isKubesprays = vars.isOn("kube_network_plugin_multus");
  if (!isKubesprays && !hasMacvlanRole(cluster)) return undefined;
  const staysInstalled = isKubesprays && context.adopt;
  if (staysInstalled) {
    context.journal.notes.add(
      "multus: Kubespray's Multus stays, hence install: false. --no-adopt installs it instead.",
    );
  }
  const logins = cluster.logins("multus");
  return {
    ...(staysInstalled ? { install: false } : installationOf(cluster)),
    cniConfigDir: vars.get("multus_cni_conf_dir_host").unless("/etc/cni/net.d"),
    cniBinDir: vars.get("multus_cni_bin_dir_host").unless("/opt/cni/bin"),
    attachments: hasMacvlanRole(cluster) ? { "macvlan-networkobj": macvlanOf(cluster) } : undefined,
    ssh: logins.shared,
    nodes: cluster.byNode(logins.of),
  };
}

export const role: Role = {
  draft,
  rulesOutDefault: hasMacvlanRole,
  variables: /^(multus|macvlan)(_.*)?$/i,
  dispensable: /^(kube_network_plugin_multus|multus_version)$/,
};
