// Whether a cluster runs a flannel that can be taken over, and how that is set up.
import { z } from "zod";
import { jsonText, type Manifests } from "../../core/importer";
import { groupBy, isRecord } from "../../core/records";
import { listWords } from "../../core/report";
import type { ClusterNode } from "./nodes";

/** By the annotations that each leaves on a Node. */
const otherNetworks = Object.entries({
  Calico: /^projectcalico\.org\//,
  Cilium: /^(io\.cilium\.|network\.cilium\.io\/)/,
  "kube-router": /^kube-router\.io\//,
  Kilo: /^kilo\.squat\.ai\//,
  Antrea: /^node\.antrea\.io\//,
  "Kube-OVN": /^ovn\.kubernetes\.io\//,
  "OVN-Kubernetes": /^k8s\.ovn\.org\//,
});

const namesOf = (nodes: readonly ClusterNode[]): string => listWords(nodes.map(({ name }) => name));

/** k3s records its arguments on each Node. Only the servers have this one. */
function isBuiltIntoK3s(nodes: readonly ClusterNode[]): boolean {
  const args = nodes.flatMap((node) => node.annotation("k3s.io/node-args") ?? []);
  return args.length > 0 && !args.some((text) => /--flannel-backend\W+none/.test(text));
}

export function checkFlannel(nodes: readonly ClusterNode[], { problems, assumed }: Manifests): void {
  const others = otherNetworks.flatMap(([name, mark]) =>
    nodes.some(({ annotationKeys }) => annotationKeys.some((key) => mark.test(key))) ? name : [],
  );
  const backends = groupBy(nodes, (node) => node.flannel("backend-type"));
  const anew = "write a mesh that takes nothing over with --no-adopt";
  if (backends.length === 0) {
    problems.push(
      others.length > 0
        ? `The Nodes run ${listWords(others)}, and only flannel can be taken over live. Remove that network first, and ${anew}.`
        : `No Node has flannel's annotations. If the cluster has no pod network yet, or you will remove it first, ${anew}.`,
    );
    return;
  }
  if (isBuiltIntoK3s(nodes)) {
    problems.push(
      `This flannel is a part of k3s, and cannot be taken over live. Start k3s with --flannel-backend=none, and ${anew}.`,
    );
  }
  for (const group of backends) {
    const backend = group[0].flannel("backend-type") ?? "";
    if (["vxlan", "host-gw"].includes(backend)) continue;
    problems.push(
      `flannel's back end is ${backend} on ${namesOf(group)}, and only vxlan and host-gw can be taken over. Change to one of them first.`,
    );
  }
  if (others.length > 0) {
    assumed.push(
      `mesh: the annotations of ${listWords(others)} are left from earlier. If it runs beside flannel, as in Canal, \`up\` refuses the hosts.`,
    );
  }
  const bare = nodes.filter((node) => !node.flannel("backend-type"));
  if (bare.length > 0) assumed.push(`mesh: flannel has never run on ${namesOf(bare)}, which will simply join.`);
  const silent = nodes.filter((node) => node.isSilent);
  if (silent.length > 0) {
    assumed.push(
      `mesh: Kubernetes has lost touch with ${namesOf(silent)}, and the take-over needs every node online. Start each, or delete its Node and import again.`,
    );
  }
}

const plugin = z.object({ delegate: z.object({ bridge: z.string().optional() }).optional() });

const configShape = z.object({
  data: z.object({
    "net-conf.json": jsonText.pipe(z.object({ Network: z.string().optional(), IPv6Network: z.string().optional() })),
    "cni-conf.json": jsonText.pipe(plugin.extend({ name: z.string(), plugins: z.array(plugin).optional() })).optional(),
  }),
});

export interface FlannelSettings {
  readonly podCidr?: string;
  readonly podCidrV6?: string;
  readonly bridge: string;
  readonly cniNetworkName: string;
}

/** From flannel's ConfigMap, if that is among the objects, and else as its manifest has them. */
export function flannelSettings(manifests: Manifests): FlannelSettings {
  const [map] = manifests.take("", "ConfigMap", ({ body }) => isRecord(body.data) && "net-conf.json" in body.data);
  const { "net-conf.json": network, "cni-conf.json": cni } = (map && manifests.read(map, configShape)?.data) ?? {};
  return {
    podCidr: network?.Network,
    podCidrV6: network?.IPv6Network,
    bridge: (cni?.plugins?.[0] ?? cni)?.delegate?.bridge ?? "cni0",
    cniNetworkName: cni?.name ?? "cbr0",
  };
}
