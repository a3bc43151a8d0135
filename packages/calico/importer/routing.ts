// The args of pools, BGP peers and filters: the reverse of plan/objects.ts.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { withoutUndefined } from "../../core/records";
import { encapsulationOf } from "../plan/objects";
import type { BgpFilterRule, BgpFilterSpec } from "../rules/upstream/bgp";
import type { BgpPeerSpec } from "../rules/upstream/peer";
import { blockSizeOf, type IpPoolSpec } from "../rules/upstream/pool";
import { unless, wordOf } from "./parts";

export function poolArgs(pool: IpPoolSpec): object {
  const uses = (pool.allowedUses ?? ["Workload", "Tunnel"]).map(wordOf);
  return withoutUndefined({
    cidr: pool.cidr,
    blockSize: unless(blockSizeOf({ cidr: pool.cidr }), blockSizeOf(pool)),
    // The defaults of these two depend on the other args.
    encapsulation: encapsulationOf(pool),
    natOutgoing: pool.natOutgoing ?? false,
    disabled: unless(false, pool.disabled),
    nodeSelector: unless("all()", pool.nodeSelector),
    namespaceSelector: pool.namespaceSelector,
    uses: uses.join() === "workload,tunnel" ? undefined : uses,
    manualAssignment: pool.assignmentMode === "Manual" || undefined,
    disableBgpExport: unless(false, pool.disableBGPExport),
  });
}

export function peerArgs(peer: BgpPeerSpec, objectName: string | undefined): object {
  const [, v6, v4, port] = /^(?:\[(.*)\]|([\d.]+)):(\d+)$/.exec(peer.peerIP ?? "") ?? [];
  return withoutUndefined({
    objectName,
    address: v6 ?? v4 ?? peer.peerIP,
    port: port && Number(port),
    asNumber: peer.asNumber,
    localAsNumber: peer.localASNumber,
    nodeSelector: peer.nodeSelector,
    peerSelector: peer.peerSelector,
    reversePeering: peer.reversePeering && peer.reversePeering === "Auto",
    localWorkloadSelector: peer.localWorkloadSelector,
    sourceAddress: peer.sourceAddress === "None" ? "none" : undefined,
    filters: peer.filters,
    numAllowedLocalAsNumbers: peer.numAllowedLocalASNumbers,
    keepOriginalNextHop: peer.keepOriginalNextHop,
    nextHopMode: peer.nextHopMode && wordOf(peer.nextHopMode),
    reachableBy: peer.reachableBy,
    ttlSecurity: peer.ttlSecurity,
    maxRestartTime: peer.maxRestartTime,
    keepaliveTime: peer.keepaliveTime,
  });
}

/** What does not fit is dropped here, and then found by the comparison with the original. */
const changesShape = z
  .object({
    communities: z.object({ values: z.array(z.string()) }).optional(),
    operations: z
      .array(
        z.object({
          addCommunity: z.object({ value: z.string() }).optional(),
          prependASPath: z.object({ prefix: z.array(z.number()) }).optional(),
          setPriority: z.object({ value: z.number() }).optional(),
        }),
      )
      .optional(),
  })
  .catch({});

function filterRuleArgs(rule: BgpFilterRule, ipVersion?: number): object {
  const { communities, operations = [] } = changesShape.parse(rule);
  const added = operations.flatMap(({ addCommunity }) => addCommunity?.value ?? []);
  return withoutUndefined({
    action: wordOf(rule.action),
    ipVersion: rule.cidr === undefined ? ipVersion : undefined,
    cidr: rule.cidr,
    match: rule.matchOperator && unless("in", wordOf(rule.matchOperator)),
    minPrefixLength: rule.prefixLength?.min,
    maxPrefixLength: rule.prefixLength?.max,
    interface: rule.interface,
    fromRemotePeers: rule.source && true,
    peerType: rule.peerType && (rule.peerType === "eBGP" ? "external" : "internal"),
    community: communities?.values[0],
    asPathPrefix: rule.asPathPrefix,
    priority: rule.priority,
    addCommunities: added.length > 0 ? added : undefined,
    prependAsPath: operations.find(({ prependASPath }) => prependASPath)?.prependASPath?.prefix,
    setPriority: operations.find(({ setPriority }) => setPriority)?.setPriority?.value,
  });
}

/** Calico has a list for each family, and the args have one. The rules that end both lists are written once. */
function filterRules(v4: readonly BgpFilterRule[] = [], v6: readonly BgpFilterRule[] = []): object[] | undefined {
  let shared = 0;
  while (shared < v4.length && isDeepStrictEqual(v4.at(-1 - shared), v6.at(-1 - shared))) shared++;
  const rules = [
    ...v4.slice(0, v4.length - shared).map((rule) => filterRuleArgs(rule, 4)),
    ...v6.slice(0, v6.length - shared).map((rule) => filterRuleArgs(rule, 6)),
    ...v4.slice(v4.length - shared).map((rule) => filterRuleArgs(rule)),
  ];
  return rules.length > 0 ? rules : undefined;
}

export const filterArgs = (filter: BgpFilterSpec): object =>
  withoutUndefined({
    import: filterRules(filter.importV4, filter.importV6),
    export: filterRules(filter.exportV4, filter.exportV6),
  });
