// What a change of policies, network sets, tiers and reservations does to traffic.
import { type EffectTable, harmless, type Judge, type ObjectEffects, unlessIdle } from "../../core/insights/effects";
import { isRecord } from "../../core/records";
import { admitsTraffic, type CalicoPolicySpec } from "../spec";

const policyAdded = "What it selects may lose the traffic that no policy allows.";
const policyChanged = "Connections that it allowed may be denied.";
const policyRemoved = "Connections that only it allows may be denied.";
const setChanged = "The rules that select it match other addresses, which may be denied.";
const tierChanged = "Its policies decide in another way, and may deny what was allowed.";
const tierRemoved = "Calico ignores the policies that are left in it.";

/** What is adopted outlives its removal. */
const isRetained = (entry: unknown): boolean => isRecord(entry) && entry.adopt === true;

const policyEffect: Judge = ({ before }) => {
  if (before === undefined) return policyAdded;
  return isRetained(before) || !admitsTraffic(before as CalicoPolicySpec) ? harmless : policyRemoved;
};

export const policySettings: EffectTable = [
  // A pod keeps its address when that is reserved.
  ["reservations", harmless],
  ["policies|networkSets|tiers * adopt|performanceHints", harmless],
  ["policies * *", policyChanged],
  ["policies *", policyEffect],
  ["networkSets * objectName", harmless],
  ["networkSets *", ({ before }) => (isRetained(before) ? harmless : setChanged)],
  ["tiers * *", tierChanged],
  ["tiers *", unlessIdle(tierRemoved)],
];

const ofPolicy = { add: policyAdded, change: policyChanged, remove: policyRemoved };
const ofSet = { add: setChanged, change: setChanged, relabel: setChanged, remove: setChanged };

/** For hand-written objects, by kind. */
export const policyObjects: Readonly<Record<string, ObjectEffects>> = {
  NetworkPolicy: ofPolicy,
  GlobalNetworkPolicy: ofPolicy,
  NetworkSet: ofSet,
  GlobalNetworkSet: ofSet,
  Tier: { add: harmless, change: tierChanged, remove: tierRemoved },
  IPReservation: { add: harmless, change: harmless, remove: harmless },
};
