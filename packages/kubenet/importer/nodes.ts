// What a Node tells of its machine and of the network that it runs.
import { z } from "zod";
import { type Cidr, type Family, parseCidr } from "../../core/addresses";
import type { Manifest, Manifests } from "../../core/importer";
import { compareText, textOf } from "../../core/records";
import { quoted } from "../../core/report";

const scalars = z.record(z.string(), z.unknown()).nullish();

const nodeShape = z.object({
  metadata: z.object({ name: z.union([z.string(), z.number()]), annotations: scalars, labels: scalars }),
  spec: z.object({ podCIDR: z.string().nullish(), podCIDRs: z.array(z.string()).nullish() }).nullish(),
  status: z
    .object({
      addresses: z.array(z.object({ type: z.string(), address: z.string() })).nullish(),
      conditions: z.array(z.object({ type: z.string(), status: z.unknown() })).nullish(),
      nodeInfo: z.object({ operatingSystem: z.string().nullish(), osImage: z.string().nullish() }).nullish(),
    })
    .nullish(),
});

export class ClusterNode {
  readonly name: string;
  readonly subnets: Partial<Record<Family, Cidr>> = {};

  constructor(
    readonly manifest: Manifest,
    private readonly object: z.infer<typeof nodeShape>,
  ) {
    this.name = manifest.name;
  }

  get system(): string {
    const { metadata, status } = this.object;
    return status?.nodeInfo?.operatingSystem || (textOf(metadata.labels?.["kubernetes.io/os"]) ?? "linux");
  }

  get isTalos(): boolean {
    const osImage = this.object.status?.nodeInfo?.osImage ?? "";
    return osImage.startsWith("Talos") || this.annotationKeys.some((key) => /^(\w+\.)?talos\.dev\//.test(key));
  }

  /** Whether its kubelet has stopped reporting. A Node that only lacks a pod network says "False". */
  get isSilent(): boolean {
    return (
      this.object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "Unknown") ?? false
    );
  }

  get annotationKeys(): string[] {
    return Object.keys(this.object.metadata.annotations ?? {});
  }

  /** All that it has, and those at which flannel reaches it. */
  get addresses(): string[] {
    const own = (this.object.status?.addresses ?? []).map(({ address }) => address);
    return [...own, ...["public-ip", "public-ipv6"].flatMap((name) => this.flannel(name) ?? [])];
  }

  /** The first of these types that it has. IPv4 comes before IPv6, which whoever runs Pulumi may lack. */
  address(...types: ("ExternalIP" | "InternalIP" | "Hostname")[]): string | undefined {
    const entries = this.object.status?.addresses ?? [];
    const all = types.flatMap((type) => entries.filter((entry) => entry.type === type)).map(({ address }) => address);
    return all.find((address) => !address.includes(":")) ?? all[0];
  }

  annotation(key: string): string | undefined {
    return textOf(this.object.metadata.annotations?.[key]) || undefined;
  }

  /** One of flanneld's annotations, whose prefix is a setting. */
  flannel(name: string): string | undefined {
    const mark = "kube-subnet-manager";
    const prefix = this.annotationKeys.find((key) => key.endsWith(mark))?.slice(0, -mark.length);
    return this.annotation(`${prefix ?? "flannel.alpha.coreos.com/"}${name}`);
  }
}

/** By name. */
export function readNodes(manifests: Manifests): ClusterNode[] {
  const nodes = manifests.take("", "Node").flatMap((manifest) => {
    const object = manifests.read(manifest, nodeShape);
    if (!object) return [];
    const node = new ClusterNode(manifest, object);
    for (const text of [object.spec?.podCIDR ?? "", ...(object.spec?.podCIDRs ?? [])].filter(Boolean)) {
      const subnet = parseCidr(text.trim());
      if (subnet) node.subnets[subnet.family] = subnet;
      else manifests.refuse(manifest, `its podCIDR ${quoted(text)} is not a network. Give what kubectl prints.`);
    }
    return node;
  });
  return nodes.sort((a, b) => compareText(a.name, b.name));
}
