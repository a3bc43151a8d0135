// Policies, tiers, network sets and reservations. They precede calico-node, so that no pod starts without them.
import { formatPath } from "../../core/report";
import { checkLater, guardedBy } from "../../core/resources/component";
import type { Dependency } from "../../core/resources/step";
import { type CalicoEntryPlan, usedBuiltInTiers } from "../plan/policies";
import type { LiveObject } from "../rules/live/objects";
import { checkAdoptedEntry } from "../rules/live/policies";
import type { Context } from "./context";
import type { Datastore } from "./datastore";
import { ownershipOf, readAdopted } from "./kubernetes";

/** A patch would create what is missing, and then never delete it. With etcd, the object's own step looks for it. */
function onceCompared(context: Context, object: CalicoEntryPlan<object>): Context {
  if (!object.adopt || context.spec.etcd) return context;
  const live = readAdopted<LiveObject<Record<string, unknown>>>(context, object.kind, object.name, object.namespace);
  return guardedBy(
    context,
    checkLater(context, live, (found, report) => checkAdoptedEntry(object, found, report)),
  );
}

export function writePolicies(context: Context, store: Datastore): Record<"reserved" | "all", Dependency[]> {
  const { reservations, tiers, networkSets, policies } = context.plan;
  const builtIn = usedBuiltInTiers(context.spec).flatMap((tier) => store.ensure?.(context, tier) ?? []);
  const written = new Map<string, Dependency>();

  function put(object: CalicoEntryPlan<object>, first: readonly Dependency[] = []): void {
    const after = [...first, ...object.after.flatMap((path) => written.get(formatPath(path)) ?? [])];
    written.set(formatPath(object.path), store.put(onceCompared(context, object), object, ownershipOf(object), after));
  }

  for (const reservation of reservations) put(reservation);
  const reserved = [...written.values()];
  for (const object of [...tiers, ...networkSets]) put(object);
  for (const policy of policies) put(policy, builtIn);
  return { reserved, all: [...written.values()] };
}
