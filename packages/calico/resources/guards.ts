// The checks that need more than the args: what is live, what the stack did before, and what other resources produce.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ipAddress } from "../../core/fields";
import { mapRecord } from "../../core/records";
import { whenKnown } from "../../core/resources/checked";
import { guardInstallation } from "../../core/resources/cluster-owner";
import { checkLater, childOptions, guardedBy } from "../../core/resources/component";
import { remember } from "../../core/resources/memory";
import { isPending } from "../../core/shape";
import { cniSourceOf, type LiveDaemonSet } from "../rules/live/daemon-set";
import { checkPoolLayout, layoutOf, type PoolLayout } from "../rules/live/objects";
import { checkTakeOver, type Leftovers, type LiveCalico, objectsToAdopt } from "../rules/live/take-over";
import { checkMachines } from "../rules/network";
import { nodeName } from "../manifests/node";
import type { Context } from "./context";
import { readAdopted } from "./kubernetes";

/** The live calico-node, and the ConfigMap that it takes its CNI list from. */
function readAdoptedAgent({ name, parent, spec: { namespace } }: Context) {
  const idOf = (part: string) => `${name}/${part}/must-exist-unless-adopt-is-false`;
  const { metadata, spec } = k8s.apps.v1.DaemonSet.get(idOf(nodeName), `${namespace}/${nodeName}`, { parent });
  const agent = pulumi.output<unknown>({ metadata, spec }) as pulumi.Output<LiveDaemonSet>;
  const configMap = agent.apply((live) => `${namespace}/${cniSourceOf(live)?.name ?? "calico-config"}`);
  return { agent, config: k8s.core.v1.ConfigMap.get(idOf("config"), configMap, { parent }).data };
}

/** Compares what is to be adopted with the args. */
export function guardAdoption(context: Context): pulumi.Output<Leftovers> | undefined {
  const { spec, plan } = context;
  const { pools, singletons } = objectsToAdopt(plan);
  const adoptsAgent = spec.adopt && spec.install;
  if (pools.length + singletons.length === 0 && !adoptsAgent) return undefined;

  const live = pulumi.output<unknown>({
    pools: Object.fromEntries(pools.map(({ kind, name }) => [name, readAdopted(context, kind, name)])),
    singletons: Object.fromEntries(singletons.map(({ kind, name }) => [kind, readAdopted(context, kind, name)])),
    ...(adoptsAgent && readAdoptedAgent(context)),
  }) as pulumi.Output<LiveCalico>;
  return checkLater(context, live, (found, report) => checkTakeOver(plan, found, report));
}

/** Keeps a value in the state, and from then on hands back that first one. */
function fix<Value>(context: Context, what: string, value: Value) {
  const { deployed, first } = remember(`${context.name}/fixed-${what}`, JSON.stringify(value), childOptions(context));
  return { deployed, first: first.apply((text) => JSON.parse(text) as Value) };
}

export function guardHandOver(context: Context): pulumi.Output<void> | undefined {
  if (context.spec.install) return undefined;
  return guardInstallation(
    context,
    "Calico, and would delete calico-node. To hand Calico over, first run `up` with the resource option " +
      "retainOnDelete or with adopt set to true, and then set install to false. To remove Calico, remove the component.",
  );
}

/** @returns `deployed`, which is unknown until the stack's first `up`. */
export function guardDatastore(context: Context): { guard: pulumi.Output<void>; deployed: pulumi.Output<string> } {
  const datastore = context.spec.etcd ? "etcd" : "Kubernetes";
  const { deployed, first } = fix(context, "datastore", datastore);
  const guard = checkLater(context, first, (was, report) => {
    if (was === datastore) return;
    const cure = "Put it back. To move, follow Calico's datastore migration, and take the result over in a new stack.";
    report.problem(
      ["etcd"],
      `would change the datastore from ${was} to ${datastore}, and lose every pod's address. ${cure}`,
    );
  });
  return { guard, deployed };
}

/**
 * Refuses a new range or block size for a pool, which 3.31's CRDs and the compact ones would accept. A pool is
 * remembered by its range and by its name, so that renaming it does not slip a new block size through.
 */
export function guardPools(context: Context): pulumi.Output<void> {
  // An adopted pool is compared with the live one instead, so that a refused first attempt is not remembered.
  const pools = context.plan.pools
    .filter(({ adopt }) => !adopt)
    .map(({ name, spec }) => ({ name, layout: layoutOf(spec) }));
  const guardBy = (guarded: Context, keyOf: (pool: (typeof pools)[number]) => string) => {
    const firsts = pools.map((pool) => fix<PoolLayout>(guarded, keyOf(pool), pool.layout).first);
    return checkLater(context, pulumi.all(firsts), (known, report) => {
      pools.forEach(({ name, layout }, position) => checkPoolLayout(name, known[position] ?? layout, layout, report));
    });
  };
  const byRange = guardBy(context, ({ layout }) => `range/${layout.cidr.replaceAll(":", "-")}`);
  return guardBy(guardedBy(context, byRange), ({ name }) => `pool/${name}`);
}

/** Runs the rules for machines' addresses again, once other resources have produced them. */
export function guardAddresses(context: Context): pulumi.Output<void> | undefined {
  const { args, spec, parent } = context;
  if (!Object.values(args.nodes ?? {}).some(({ host, address }) => isPending(host) || isPending(address)))
    return undefined;
  const machines = mapRecord(args.nodes, ({ host, address }, name) => ({
    host,
    address: address === undefined ? undefined : whenKnown(address, ipAddress(), ["nodes", name, "address"], parent),
  }));
  return checkLater(context, pulumi.output(machines), (known, report) => checkMachines(known, spec, report));
}
