// A mesh that follows the subnets of a cluster's Nodes, and takes their flannel over.
import { z } from "zod";
import { type Cidr, contains, type Family, formatCidr, parseAddress, parseCidr } from "../../core/addresses";
import type { Importer, ImportWishes, Manifest, Manifests } from "../../core/importer";
import { textOf, withoutUndefined } from "../../core/records";
import { formatPath, type Path } from "../../core/report";
import { valueAt } from "../../core/shape";
import { familyKeys } from "../plan/slices";
import { checkFlannel, type FlannelSettings, flannelSettings } from "./flannel";
import { type ClusterNode, readNodes } from "./nodes";
import { indexOf, rangeAround, tunnelNetwork } from "./ranges";

const serviceKeys = { 4: "serviceCidr", 6: "serviceCidrV6" } as const;
const serviceShape = z.object({ spec: z.object({ cidrs: z.array(z.string()) }) });

const textOfCidr = (cidr: Cidr | undefined): string | undefined => cidr && formatCidr(cidr);
const setting = (...path: Path): string => `--set ${formatPath(["mesh", ...path])}=`;

class MeshDraft {
  private readonly flannel: FlannelSettings;
  private readonly serviceRanges: Cidr[];
  private readonly nodes: ClusterNode[];

  constructor(
    nodes: readonly ClusterNode[],
    private readonly manifests: Manifests,
    private readonly wishes: ImportWishes,
  ) {
    this.flannel = flannelSettings(manifests);
    this.serviceRanges = manifests
      .take("networking.k8s.io", "ServiceCIDR")
      // The one of that name is the API server's own, and the others extend it.
      .sort((a, b) => Number(b.name === "kubernetes") - Number(a.name === "kubernetes"))
      .flatMap((range) => manifests.read(range, serviceShape)?.spec.cidrs ?? [])
      .flatMap((text) => parseCidr(text) ?? []);
    this.nodes = nodes.filter((node) => this.canJoin(node));
    if (wishes.adopt) checkFlannel(nodes, manifests);
  }

  args(): object | undefined {
    const { adopt, rollout = adopt ? "atomic" : undefined } = this.wishes;
    const range = this.manifests.problems.length === 0 ? this.podRange(4) : undefined;
    if (!range) return undefined;
    const stray = this.nodes.find((node) => !contains(range, this.subnet(node, 4) ?? range));
    if (stray) {
      const cause = `its pods lie outside the cluster's range ${formatCidr(range)}.`;
      this.manifests.refuse(stray.manifest, `${cause} Give one that holds all Nodes with ${setting("podCidr")}RANGE.`);
      return undefined;
    }
    const rangeV6 = this.hasIpv6() ? this.podRange(6) : undefined;
    const prefixLength = this.nodes.reduce((most, node) => Math.max(most, this.subnet(node, 4)?.prefixLength ?? 0), 0);
    const slices = 2 ** (prefixLength - range.prefixLength);
    this.manifests.assumed.push(
      `mesh: each host is its Node's external address, or else its internal one. Give the login with ${setting("ssh", "user")}NAME.`,
    );
    return withoutUndefined({
      adopt: adopt || undefined,
      rollout,
      podCidr: formatCidr(range),
      nodePrefixLength: prefixLength === 24 ? undefined : prefixLength,
      ...this.otherRanges(range, slices),
      podCidrV6: textOfCidr(rangeV6),
      ...(rangeV6 && this.otherRanges(rangeV6, slices)),
      ...(adopt && { bridge: this.flannel.bridge, cniNetworkName: this.flannel.cniNetworkName }),
      nodes: Object.fromEntries(
        this.nodes.map((node) => [node.name, this.nodeArgs(node, range, prefixLength, rangeV6 !== undefined)]),
      ),
    });
  }

  private given(...path: Path): Cidr | undefined {
    return parseCidr(textOf(valueAt(this.wishes.given, path)));
  }

  private subnet(node: ClusterNode, family: Family): Cidr | undefined {
    return this.given("nodes", node.name, familyKeys[family].pods) ?? node.subnets[family];
  }

  private canJoin(node: ClusterNode): boolean {
    const { manifest, system, name } = node;
    if (system !== "linux" || node.isTalos) {
      const cause = node.isTalos
        ? "runs Talos, which has no SSH, and the mesh sets each node up over SSH."
        : `runs ${system}, and the mesh needs Linux.`;
      if (this.wishes.adopt)
        this.manifests.refuse(manifest, `${cause} A take-over would cut it off, so remove it first.`);
      else this.manifests.leaveOut(manifest, cause);
      return false;
    }
    if (this.subnet(node, 4)) return true;
    this.manifests.refuse(
      manifest,
      node.subnets[6]
        ? "has only an IPv6 podCIDR, and the mesh needs IPv4."
        : `has no podCIDR. Run kube-controller-manager with --allocate-node-cidrs, or give its pods' subnet with ${setting("nodes", name, "podCidr")}SUBNET.`,
    );
    return false;
  }

  private hasIpv6(): boolean {
    const nodes = this.nodes.filter((node) => this.subnet(node, 6));
    if (nodes.length === 0) return false;
    if (!this.wishes.adopt || this.given("podCidrV6") || nodes.some((node) => node.flannel("public-ipv6"))) return true;
    this.manifests.leftOut.push(
      `The Nodes' IPv6 subnets: flannel does not use them. To add them, ${setting("podCidrV6")}RANGE.`,
    );
    return false;
  }

  private podRange(family: Family): Cidr | undefined {
    const key = familyKeys[family].pods;
    const [first, ...rest] = this.nodes.flatMap((node) => this.subnet(node, family) ?? []);
    if (!first) return undefined;
    const known = this.given(key) ?? parseCidr(this.flannel[key]);
    if (known) return known;
    const guess = rangeAround([first, ...rest]);
    this.manifests.assumed.push(
      `mesh.${key}: ${formatCidr(guess)} is a guess from the Nodes' subnets. If the cluster's range is another, ${setting(key)}RANGE.`,
    );
    return guess;
  }

  private otherRanges(pods: Cidr, slices: number): Record<string, string | undefined> {
    const { family } = pods;
    const [serviceKey, tunnelKey] = [serviceKeys[family], familyKeys[family].tunnels];
    const { assumed, problems } = this.manifests;
    const services = this.given(serviceKey) ?? this.serviceRanges.find((range) => range.family === family);
    if (!services)
      assumed.push(
        `mesh.${serviceKey}: is left out, since Nodes do not tell it. Add it with ${setting(serviceKey)}RANGE.`,
      );

    const addresses = this.nodes.flatMap((node) => node.addresses).flatMap((text) => parseAddress(text) ?? []);
    const taken = [pods, ...(services ? [services] : []), ...this.serviceRanges, ...addresses];
    const tunnels = this.given(tunnelKey) ?? tunnelNetwork(family, slices, taken);
    if (!tunnels)
      problems.push(
        `mesh.${tunnelKey}: the cluster uses all that would be chosen. Give a free range with ${setting(tunnelKey)}RANGE.`,
      );
    else if (!this.given(tunnelKey))
      assumed.push(
        `mesh.${tunnelKey}: nothing that the objects show uses ${formatCidr(tunnels)}. If another network of yours does, ${setting(tunnelKey)}RANGE.`,
      );
    return { [tunnelKey]: textOfCidr(tunnels), [serviceKey]: textOfCidr(services) };
  }

  private nodeArgs(node: ClusterNode, range: Cidr, prefixLength: number, hasIpv6: boolean): object {
    const subnet = this.subnet(node, 4);
    const endpoint = node.flannel("public-ip") ?? node.address("InternalIP");
    return withoutUndefined({
      index: subnet && indexOf(subnet, range, prefixLength),
      host: node.address("ExternalIP", "InternalIP") ?? endpoint ?? node.address("Hostname") ?? node.name,
      endpoint,
      podCidr: textOfCidr(subnet),
      podCidrV6: hasIpv6 ? textOfCidr(this.subnet(node, 6)) : undefined,
    });
  }
}

/** Beside Calico's own objects, Nodes are there for their BGP settings, unless they run flannel too or a mesh is asked for. */
function areCalicos({ rest }: Manifests, { given }: ImportWishes): boolean {
  const runsFlannel = ({ kind, body }: Manifest) =>
    kind === "Node" &&
    Object.keys(valueAt(body, ["metadata", "annotations"]) ?? {}).some((key) => key.endsWith("/backend-type"));
  return (
    rest.some(({ group }) => group.endsWith("projectcalico.org")) &&
    !rest.some(runsFlannel) &&
    Object.keys(given).length === 0
  );
}

export const importer: Importer = {
  resources: "nodes",
  draft(manifests, wishes) {
    if (areCalicos(manifests, wishes)) return undefined;
    const nodes = readNodes(manifests);
    return nodes.length > 0 ? new MeshDraft(nodes, manifests, wishes).args() : undefined;
  },
};
