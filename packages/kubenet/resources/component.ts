import * as pulumi from "@pulumi/pulumi";
import { RandomBytes } from "@pulumi/random";
import { joinHostPort } from "../../core/addresses";
import { entryOf, mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import { describeProblems } from "../../core/report";
import { enforce, plainError, summarize, whenKnown } from "../../core/resources/checked";
import { Hub } from "../../core/resources/hub";
import { withoutStackTraces } from "../../core/resources/stack-traces";
import { componentType } from "../../core/summary";
import type { KubenetMeshArgs } from "../args";
import { checkKubenet } from "../rules";
import { toMermaid } from "../plan/graph";
import { type KubenetPlan, planFromSpec } from "../plan";
import { checkRoster, type Roster } from "../plan/roster";
import { publicKeyRule } from "../args/component";
import { digest, hostProgramDigest } from "./scripts";
import { Views } from "../plan/view";
import { wgQuickConfig } from "../plan/wg-quick";
import { KubenetNode } from "./node";
import { KubenetExternalPeer, KubenetZone } from "./parts";

/** What a mesh knows of one of its nodes. */
export interface KubenetNodeOutputs {
  /** The subnet of its pods. */
  readonly podCidr: string;
  /** The IPv6 subnet of its pods. */
  readonly podCidrV6?: string;
  /** Every node and pod reaches it here, so this can be kubelet's `--node-ip`. */
  readonly tunnelAddress: string;
  /** Its IPv6 tunnel address. */
  readonly tunnelAddressV6?: string;
  /** Its WireGuard key. Empty while it has never been online. */
  readonly publicKey: pulumi.Output<string>;
  /** The address and port at which it is dialled. Empty if it is `behindNat`. */
  readonly endpoint: pulumi.Output<string>;
  /** Resolves when its pod network works, so let `kubeadm join` wait for this. False while it is `offline`. */
  readonly ready: pulumi.Output<boolean>;
}

/** What an external peer needs. */
export interface KubenetExternalPeerOutputs {
  /** Its address in the mesh. */
  readonly tunnelAddress: string;
  /** Its IPv6 address in the mesh. */
  readonly tunnelAddressV6?: string;
  /** A wg-quick file, in which `<private key>` stands for the peer's own. A secret with `usePresharedKey`. */
  readonly config: pulumi.Output<string>;
}

/**
 * A pod network of WireGuard tunnels and direct links, with no agent and no use of the Kubernetes API.
 *
 * @example
 * new KubenetMesh("pods", {
 *   podCidr: "172.18.0.0/16",
 *   nodes: { a: { index: 1, host: "192.0.2.1" }, b: { index: 2, host: "192.0.2.2" } },
 * });
 */
export class KubenetMesh extends pulumi.ComponentResource {
  /** Each node's addresses and key. */
  readonly nodes: Record<string, KubenetNodeOutputs>;
  /** Each external peer's address and configuration. */
  readonly externalPeers: Record<string, KubenetExternalPeerOutputs>;
  /** The topology, as a Mermaid flowchart. */
  readonly graph: string;

  constructor(name: string, args: KubenetMeshArgs, opts?: pulumi.ComponentResourceOptions) {
    const checked = checkKubenet(args);
    super(componentType("KubenetMesh"), name, { ...summarize(checked, args), hostProgram: hostProgramDigest() }, opts);
    const plan = planFromSpec(enforce(checked, `KubenetMesh "${name}"`, this));
    const { spec } = plan;
    const child = { parent: this };

    for (const [zone, zoneSpec] of sortedEntries(spec.zones)) new KubenetZone(`${name}/${zone}`, zoneSpec, child);
    const presharedKey = spec.usePresharedKey
      ? pulumi.secret(new RandomBytes(`${name}/preshared-key`, { length: 32 }, child).base64)
      : undefined;
    const nodes = mapRecord(args.nodes, (node, nodeName) =>
      withoutStackTraces(() => new KubenetNode({ mesh: name, name: nodeName, args: node, ssh: args.ssh, plan }, child)),
    );

    const { hub, roster } = gatherRoster(name, this, plan, nodes, args);
    const views = roster.apply((known) => new Views(plan, known));
    const applies = mapRecord(nodes, (node) => node.apply({ hub, views, presharedKey }));
    // Whatever makes a node apply again makes all verify.
    const sent = pulumi.all(Object.values(applies).map(({ stdin }) => stdin)).apply((all) => digest(all.join()));
    const applied = new Hub(`${name}/applied`, pulumi.unsecret(sent), child);
    const verifies = mapRecord(nodes, (node) => (spec.verify ? node.verify(applied) : undefined));

    this.nodes = mapRecord(plan.nodes, ({ podCidr, podCidrV6, tunnelAddress, tunnelAddressV6 }, node) => {
      const { endpointPort, host } = entryOf(spec.nodes, node);
      const { entry } = entryOf(nodes, node);
      return {
        ...withoutUndefined({ podCidr, podCidrV6, tunnelAddress, tunnelAddressV6 }),
        publicKey: entry.apply((known) => known?.publicKey ?? ""),
        endpoint: entry.apply((known) => (known?.endpoint ? joinHostPort(known.endpoint, endpointPort) : "")),
        ready: (verifies[node]?.stdout ?? applied.text).apply(() => !host.offline),
      };
    });
    this.externalPeers = mapRecord(plan.externalPeers, ({ tunnelAddress, tunnelAddressV6 }, peer) => ({
      ...withoutUndefined({ tunnelAddress, tunnelAddressV6 }),
      config: pulumi.all([roster, presharedKey]).apply(([known, key]) => wgQuickConfig(plan, known, peer, key)),
    }));
    this.graph = toMermaid(plan);
    this.registerOutputs({ nodes: this.nodes, externalPeers: this.externalPeers, graph: this.graph });
  }
}

/** Collects every key and endpoint, checks them together, and passes them through one hub. */
function gatherRoster(
  name: string,
  mesh: pulumi.Resource,
  plan: KubenetPlan,
  nodes: Record<string, KubenetNode>,
  args: KubenetMeshArgs,
): { hub: Hub; roster: pulumi.Output<Roster> } {
  const externalPeers = mapRecord(args.externalPeers, ({ publicKey }, peer) => {
    const key = whenKnown(publicKey, publicKeyRule, ["externalPeers", peer, "publicKey"], mesh);
    new KubenetExternalPeer(`${name}/${peer}`, { publicKey }, { parent: mesh });
    return pulumi.output(key).apply((known) => ({ publicKey: known.trim() }));
  });
  const text = pulumi.output({ ...mapRecord(nodes, (node) => node.entry), ...externalPeers }).apply((entries) => {
    const roster = withoutUndefined(entries) as Roster;
    const { problems } = checkRoster(plan.spec, roster);
    if (problems.length > 0) throw plainError(describeProblems(`KubenetMesh "${name}"`, problems), mesh);
    // With the digest, every change that reaches a host is a new attempt.
    return JSON.stringify({ digest: digest(JSON.stringify(plan.spec) + hostProgramDigest()), roster });
  });
  const hub = new Hub(`${name}/roster`, text, { parent: mesh });
  return { hub, roster: hub.text.apply((echoed) => (JSON.parse(echoed) as { roster: Roster }).roster) };
}
