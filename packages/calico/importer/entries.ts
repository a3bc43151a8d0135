// Each object that is one entry of the args: a pool, a peer, a filter, a policy, a tier, a network set or a reservation.
import type { Manifests } from "../../core/importer";
import { entryOf, withoutUndefined } from "../../core/records";
import { formatFinding, listWords } from "../../core/report";
import type { Change } from "../../core/shape";
import type { IpReservationSpec, NetworkSetSpec } from "../rules/upstream/nets";
import { checkCalicoObject } from "../rules/upstream/objects";
import type { BgpPeerSpec } from "../rules/upstream/peer";
import type { PolicySpec } from "../rules/upstream/policy";
import type { IpPoolSpec } from "../rules/upstream/pool";
import type { CalicoRelease } from "../rules/upstream/releases";
import type { TierSpec } from "../rules/upstream/tier";
import { type LeaveOut, type Part, unless, wordOf } from "./parts";
import { policyArgs } from "./policies";
import { filterArgs, peerArgs, poolArgs } from "./routing";
import { isCalicos, isPolicy, type Source } from "./sources";

export class Entries {
  private readonly keys = { policies: new Set<string>(), networkSets: new Set<string>() };

  constructor(
    private readonly manifests: Manifests,
    private readonly leaveOut: LeaveOut,
    private readonly release: CalicoRelease,
    private readonly adopt: boolean,
  ) {}

  /** None for an object that Calico itself would refuse or ignore. */
  partsOf(source: Source): Part[] {
    const { manifest, kind, name, namespace, spec } = source;
    const [problem] = checkCalicoObject({ group: manifest.group, kind, metadata: { name }, spec }).problems;
    if (problem) {
      this.leaveOut(source, formatFinding(problem));
      return [];
    }
    if (namespace !== undefined && !manifest.namespace)
      this.manifests.assume(manifest, "names no namespace, so it is taken to be in default.");
    if (!this.adopt) this.listLostMetadata(source);
    return [{ source, args: [this.entryOf(source)] }];
  }

  /** An adopted object keeps its metadata. A new one has only what the args can say: a network set's labels. */
  private listLostMetadata({ manifest, kind, labels, hiddenAnnotations }: Source): void {
    const lostLabels = kind.endsWith("Set") ? [] : Object.keys(labels).filter((key) => !isCalicos(key));
    const lost = [
      ...lostLabels.map((key) => `the label ${key}`),
      ...hiddenAnnotations.map((key) => `the annotation ${key}`),
    ];
    if (lost.length > 0) this.manifests.leaveOut(manifest, `only ${listWords(lost)}, for which there is no arg.`);
  }

  private entryOf(source: Source): Change {
    const { kind, name } = source;
    const kinds: Record<string, (spec: never) => Change> = {
      IPPool: (pool: IpPoolSpec) => [["pools", name], poolArgs(pool)],
      BGPFilter: (filter) => [["bgp", "filters", name], filterArgs(filter)],
      BGPPeer: (peer: BgpPeerSpec) => [
        peer.node === undefined ? ["bgp", "peers", name] : ["nodes", peer.node, "peers", name],
        // Otherwise its name would be Kubespray's, or start with the node's.
        peerArgs(peer, this.adopt || peer.node !== undefined ? name : undefined),
      ],
      IPReservation: ({ reservedCIDRs = [] }: Partial<IpReservationSpec>) => [
        ["reservations", name],
        { cidrs: reservedCIDRs },
      ],
      Tier: ({ order, defaultAction = "Deny" }: Partial<TierSpec>) => [
        ["tiers", name],
        withoutUndefined({ order, defaultAction: unless("deny", wordOf(defaultAction)) }),
      ],
      Policy: (policy) => this.policy(source, policy),
      Set: (set) => this.networkSet(source, set),
    };
    // `partsOf` has checked the spec against the shape of its kind.
    return entryOf(kinds, isPolicy(kind) ? "Policy" : kind.endsWith("Set") ? "Set" : kind)(source.spec as never);
  }

  private policy({ name, namespace }: Source, policy: PolicySpec): Change {
    const isInDefaultTier = (policy.tier ?? "default") === "default";
    // The component adds the prefix for as long as the release needs it.
    const objectName = this.release === "3.31" && isInDefaultTier ? name.replace(/^default\.(?=[^.]+$)/, "") : name;
    const key = this.freeKey("policies", objectName, namespace);
    const isImplied = key === objectName && (isInDefaultTier || key.includes("."));
    const place = withoutUndefined({ namespace, objectName: isImplied ? undefined : objectName });
    return [["policies", key], { ...place, ...policyArgs(policy) }];
  }

  private networkSet(source: Source, { nets = [] }: Partial<NetworkSetSpec>): Change {
    const { manifest, name, namespace, labels, hiddenAnnotations } = source;
    if (this.adopt && hiddenAnnotations.length > 0) {
      const loss = "which the take-over drops along with calicoctl's copy of its labels.";
      this.manifests.leaveOut(manifest, `only the annotations ${listWords(hiddenAnnotations)}, ${loss}`);
    }
    const key = this.freeKey("networkSets", name, namespace);
    const ownLabels = Object.keys(labels).length > 0 ? labels : undefined;
    return [
      ["networkSets", key],
      withoutUndefined({ namespace, objectName: unless(key, name), labels: ownLabels, nets }),
    ];
  }

  /** Namespaces may have objects of one name. */
  private freeKey(arg: keyof Entries["keys"], name: string, namespace = "global"): string {
    const taken = this.keys[arg];
    const qualified = `${namespace}-${name}`;
    let key = taken.has(name) ? qualified : name;
    for (let number = 2; taken.has(key); number++) key = `${qualified}-${number}`;
    taken.add(key);
    return key;
  }
}
