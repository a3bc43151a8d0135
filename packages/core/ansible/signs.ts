// What in an inventory tells of the Kubespray that it was written for.
import type { Cluster } from "./kubespray";
import { newestRelease, oldestRelease, type Span, spanOfCalico, spanOfKubernetes } from "./releases";

export interface Sign extends Span {
  /** As a message names it. */
  readonly name: string;
}

/** Variables and files of Kubespray's sample inventory, which people copy, by the first release that has them. */
const added: Record<number, string[]> = {
  15: ["no_proxy_exclude_workers", "force_certificate_regeneration"],
  16: ["auto_renew_certificates", "kube_pods_subnet_ipv6"],
  17: ["nodelocaldns_bind_metrics_host_ip", "cri-o.yml"],
  18: ["enable_nodelocaldns_secondary", "argocd_enabled"],
  19: ["calico_cni_name", "k8s-net-kube-ovn.yml"],
  20: ["unsafe_show_logs"],
  21: ["kubeadm_patches"],
  22: ["allow_unsupported_distribution_setup"],
  24: ["k8s-net-custom-cni.yml"],
  25: ["remove_anonymous_access"],
  27: ["kubeadm_patches_dir"],
  28: ["ipv4_stack", "ipv6_stack"],
};

/** By the last release that has them. Later ones ignore them, so they stay in an inventory that is kept up. */
const dropped: Record<number, string[]> = {
  14: ["kube_api_pwd", "kube_users", "helm_deployment_type", "k8s-net-contiv.yml"],
  15: ["force_certificate_regeneration"],
  17: ["ingress_ambassador_enabled"],
  18: ["etcd_kubeadm_enabled"],
  19: ["kube_apiserver_insecure_port", "dynamic_kubelet_configuration"],
  21: ["k8s-net-canal.yml"],
  23: ["podsecuritypolicy_enabled"],
  27: ["krew_enabled"],
};

/** Later releases accept them too, but a cluster that is older than the new names may still have its first network. */
const renamedGroups: Record<number, string[]> = { 15: ["kube-master", "kube_master", "k8s-cluster"] };

const lastWithIpip = 18;

/** Later releases stop where these are set. */
const refused: Record<number, string[]> = { 18: ["ipip", "ipip_mode"] };

/** @param reached A release that has run on this inventory, as far as a version or a checkout shows. */
export function nameSigns({ nodes, vars, context }: Cluster, reached: number): Sign[] {
  const hasGroup = (name: string) => nodes.some(({ groups }) => groups.has(name));
  const describe = (name: string) => {
    if (name.endsWith(".yml")) return context.inventory.fileNames?.has(name) ? `the file ${name}` : undefined;
    if (hasGroup(name)) return `the group ${name}`;
    return vars.has(name) ? `the variable ${name}` : undefined;
  };
  const found = (table: Record<number, string[]>) =>
    Object.entries(table).flatMap(([release, names]) => {
      const name = names.map(describe).find(Boolean);
      return name === undefined ? [] : { name, release: Number(release) };
    });

  // The import itself makes the new group from an old one.
  const hasNewGroup = hasGroup("kube_control_plane") && !hasGroup("kube-master") && !hasGroup("kube_master");
  const since = [...(hasNewGroup ? [{ name: "the group kube_control_plane", release: 16 }] : []), ...found(added)];
  const keptUpTo = Math.max(oldestRelease, ...since.map(({ release }) => release));
  const until = [
    // People keep their hosts when they copy a newer sample. One from before VXLAN leaves the first network likely.
    ...found(renamedGroups).flatMap(({ name, release }) => {
      const newer = since.find((sign) => sign.release === keptUpTo && keptUpTo > release);
      if (!newer) return { name, release };
      return keptUpTo <= lastWithIpip ? { name: `${name} with ${newer.name}`, release: keptUpTo } : [];
    }),
    ...found(dropped).filter(({ release }) => release >= Math.max(keptUpTo, reached)),
    ...found(refused),
  ];
  return [
    ...since.map(({ name, release }) => ({ name, from: release, to: newestRelease })),
    ...until.map(({ name, release }) => ({ name, from: oldestRelease, to: release })),
  ];
}

export function versionSign({ vars }: Cluster, variable: "kube_version" | "calico_version"): Sign | undefined {
  const version = /^v?[\d.]{1,16}/.exec(vars.glance(variable) ?? "")?.[0] ?? "";
  const span = variable === "kube_version" ? spanOfKubernetes(version) : spanOfCalico(version);
  return span && { name: `${variable} ${version}`, ...span };
}

/** On the command line, today's Calico is the one to install, and says nothing of the one that runs. */
function calicoSign(cluster: Cluster): Sign | undefined {
  const sign = versionSign(cluster, "calico_version");
  const isWish = cluster.context.inventory.extraVars?.has("calico_version") && sign?.likely?.includes(newestRelease);
  return isWish ? undefined : sign;
}

/** The most telling comes first. */
export function signsOf(cluster: Cluster): Sign[] {
  const versions = [versionSign(cluster, "kube_version"), calicoSign(cluster)].flatMap((sign) => sign ?? []);
  return [...versions, ...nameSigns(cluster, versions[0]?.from ?? oldestRelease)];
}
