import * as pulumi from "@pulumi/pulumi";
import { RandomBytes } from "@pulumi/random";
import { joinHostPort } from "../../core/addresses";
import { digest } from "../../core/checksum";
import { entryOf, mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import { whenKnown } from "../../core/resources/checked";
import { checkLater, construct, type Context } from "../../core/resources/component";
import { Hub } from "../../core/resources/hub";
import { withoutStackTraces } from "../../core/resources/stack-traces";
import type { KubenetMeshArgs } from "../args";
import { kubenet } from "../definition";
import { toMermaid } from "../plan/graph";
import type { KubenetPlan } from "../plan";
import type { KubenetSpec } from "../spec";
import { checkRoster, type Roster } from "../plan/roster";
import { publicKeyRule } from "../args/component";
import { hostProgramDigest } from "../plan/scripts";
import { Views } from "../plan/view";
import { wgQuickConfig } from "../plan/wg-quick";
import { KubenetNode } from "./node";
import { rollOutAtomically } from "./atomic-rollout";
import { rollOutInSteps } from "./step-rollout";
import { KubenetExternalPeer, KubenetSettings, KubenetZone } from "./parts";

/** The addresses that the args give a node. */
export interface KubenetNodeAddresses {
  /** The subnet of its pods. */
  readonly podCidr: string;
  /** The IPv6 subnet of its pods. */
  readonly podCidrV6?: string;
  /** Every node and pod reaches it here, so this can be kubelet's `--node-ip`. */
  readonly tunnelAddress: string;
  /** Its IPv6 tunnel address. */
  readonly tunnelAddressV6?: string;
}

/** What a mesh knows of one of its nodes. */
export interface KubenetNodeOutputs extends KubenetNodeAddresses {
  /** Its WireGuard key. Empty while it has never been online. */
  readonly publicKey: pulumi.Output<string>;
  /** The address and port at which it is dialled. Empty if it is `behindNat`. */
  readonly endpoint: pulumi.Output<string>;
  /**
   * Resolves when its pod network works, so let `kubeadm join` wait for this. False while it is `offline`.
   * A preview knows it from the node's first `up` on.
   */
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
  /**
   * Each node's addresses alone. In other languages than TypeScript, a first preview knows these, but nothing of `nodes`.
   */
  readonly addresses: Record<string, KubenetNodeAddresses>;
  /** Each external peer's address and configuration. */
  readonly externalPeers: Record<string, KubenetExternalPeerOutputs>;
  /** The topology, as a Mermaid flowchart. */
  readonly graph: string;

  constructor(name: string, args: KubenetMeshArgs, opts?: pulumi.ComponentResourceOptions) {
    const { type, inputs, contextOf } = construct(kubenet, name, args);
    // The CLI would list every node around one that changes. The children show all that these two hold.
    const hideDiffs = ["spec", "endpoints", ...(opts?.hideDiffs ?? [])];
    super(type, name, { ...inputs, hostProgram: hostProgramDigest() }, { ...opts, hideDiffs });
    const context = contextOf(this);
    const { spec, plan } = context;
    const child = { parent: this };

    new KubenetSettings(`${name}/settings`, spec, args.listenPort, child);
    for (const [zone, zoneSpec] of sortedEntries(spec.zones)) new KubenetZone(`${name}/${zone}`, zoneSpec, child);
    const presharedKey = spec.usePresharedKey
      ? pulumi.secret(new RandomBytes(`${name}/preshared-key`, { length: 32 }, child).base64)
      : undefined;
    const nodes = mapRecord(args.nodes, (node, nodeName) =>
      withoutStackTraces(() => new KubenetNode({ mesh: name, name: nodeName, args: node, ssh: args.ssh, plan }, child)),
    );

    const { hub, roster } = gatherRoster(context, nodes);
    const views = roster.apply((known) => new Views(plan, known));
    const rollOut = { steps: rollOutInSteps, atomic: rollOutAtomically }[spec.rollout];
    const lastSteps = rollOut(context, nodes, { hub, roster, views, presharedKey });

    this.addresses = mapRecord(plan.nodes, ({ podCidr, podCidrV6, tunnelAddress, tunnelAddressV6 }) =>
      withoutUndefined({ podCidr, podCidrV6, tunnelAddress, tunnelAddressV6 }),
    );
    this.nodes = mapRecord(this.addresses, (addresses, node) => {
      const { endpointPort } = entryOf(spec.nodes, node);
      const { entry } = entryOf(nodes, node);
      return {
        ...addresses,
        publicKey: entry.apply((known) => known?.publicKey ?? ""),
        endpoint: entry.apply((known) => (known?.endpoint ? joinHostPort(known.endpoint, endpointPort) : "")),
        ready: entryOf(nodes, node).readyAfter(entryOf(lastSteps, node)),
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
  context: Context<KubenetMeshArgs, KubenetSpec, KubenetPlan>,
  nodes: Record<string, KubenetNode>,
): { hub: Hub; roster: pulumi.Output<Roster> } {
  const { name, parent: mesh, args, spec, plan } = context;
  const externalPeers = mapRecord(args.externalPeers, ({ publicKey }, peer) => {
    const key = whenKnown(publicKey, publicKeyRule, ["externalPeers", peer, "publicKey"], mesh);
    new KubenetExternalPeer(`${name}/${peer}`, { ...entryOf(spec.externalPeers, peer), publicKey }, { parent: mesh });
    return pulumi.output(key).apply((known) => ({ publicKey: known.trim() }));
  });
  const entries = pulumi.output({ ...mapRecord(nodes, (node) => node.entry), ...externalPeers });
  const text = checkLater(context, entries, (known, report) => {
    const roster = withoutUndefined(known) as Roster;
    report.problems.push(...checkRoster(spec, roster).problems);
    // With the digest, every change that reaches a host is a new attempt, also one in how a release writes views.
    const views = new Views(plan, roster);
    const sent = [JSON.stringify(spec), hostProgramDigest(), ...Object.keys(spec.nodes).map((node) => views.of(node))];
    // The word in front keeps the CLI from unfolding the JSON in a preview.
    return `roster ${JSON.stringify({ digest: digest(sent.join()), roster })}`;
  });
  const hub = new Hub(`${name}/roster`, text, { parent: mesh });
  const read = (echoed: string) => (JSON.parse(echoed.replace(/^roster /, "")) as { roster: Roster }).roster;
  return { hub, roster: hub.text.apply(read) };
}
