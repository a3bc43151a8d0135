// Pools, BGP and Felix's settings. None of it waits for calico-node, which is not ready until its peers are there.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { entryOf, mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import { checkLater, childOptions, guardedBy, retainedIf } from "../../core/resources/component";
import { requireNode } from "../../core/resources/nodes";
import type { Dependency } from "../../core/resources/step";
import { isPending, valueAt } from "../../core/shape";
import type { CalicoPeerPlan } from "../plan/peers";
import { checkAdoptedNode, checkAdoptedObject, type LiveObject } from "../rules/live/objects";
import { type CalicoObject, peerIp } from "../plan/objects";
import { recordPool } from "./changes";
import type { Context } from "./context";
import type { Datastore } from "./datastore";
import type { PreparedHost } from "./hosts";
import { routerAddress } from "./inputs";
import { ownershipOf, patchAnnotations, readAdopted } from "./kubernetes";
import { createPasswords, meshKey, type Passwords } from "./passwords";
import { guardMesh } from "./verify";

/** A patch would create what is missing, and then never delete it. So what is adopted is read first. */
function onceFound(context: Context, object: CalicoObject<object>): Context {
  if (!object.adopt || context.spec.etcd) return context;
  const live = readAdopted<LiveObject<object>>(context, object.kind, object.name);
  return guardedBy(
    context,
    checkLater(context, live, (found, report) => checkAdoptedObject(object, found, report)),
  );
}

function onceCompared(context: Context, name: string, { metadata }: k8s.core.v1.Node): Context {
  if (!context.spec.adopt) return context;
  const plan = entryOf(context.plan.nodes, name);
  return guardedBy(
    context,
    checkLater(context, metadata, (found, report) => checkAdoptedNode(name, plan, { metadata: found }, report)),
  );
}

function peerSpec(context: Context, { name, path, spec }: CalicoPeerPlan, passwords: Passwords): object {
  const address = path && routerAddress(context, path);
  const port = path && (valueAt(context.args, [...path, "port"]) as number | undefined);
  const pending = isPending(address) && { peerIP: pulumi.output(address).apply((known) => peerIp(known ?? "", port)) };
  return withoutUndefined({ ...spec, ...pending, password: passwords.refs.get(name) });
}

function configureNode(context: Context, store: Datastore, name: string, after: Dependency[]): Dependency[] {
  const { spec, plan } = context;
  const node = entryOf(spec.nodes, name);
  const { labels, annotations } = entryOf(plan.nodes, name);
  const resources: Dependency[] = [];
  if (Object.keys({ ...labels, ...annotations }).length > 0) {
    const metadata = { name, labels, annotations: { ...annotations, ...patchAnnotations } };
    const options = { ...childOptions(context, after), ...retainedIf(spec.adopt) };
    resources.push(new k8s.core.v1.NodePatch(`${context.name}/${name}`, { metadata }, options));
  }
  if (store.putNode && (node.asNumber ?? node.routeReflectorClusterId) !== undefined) {
    resources.push(store.putNode(context, name, node, after));
  }
  return resources;
}

export interface ConfigurationSetup {
  readonly store: Datastore;
  readonly hosts: ReadonlyMap<string, PreparedHost>;
  /** The reservations, which a new pool must not give out meanwhile. */
  readonly reserved: readonly Dependency[];
  /** Whether the component has the option `retainOnDelete`. */
  readonly isRetained: boolean;
  /** Unknown for as long as the cluster may not exist. */
  readonly deployed: pulumi.Input<string>;
}

/**
 * A node with a cluster ID leaves the mesh at once. So the peerings come first, then the nodes, and last the
 * BGPConfiguration that turns the mesh off, once the new sessions are up.
 */
export function configure(context: Context, setup: ConfigurationSetup): Dependency[] {
  const { store, hosts, reserved, isRetained, deployed } = setup;
  const { name: component, parent, args, spec, plan } = context;
  const passwords = createPasswords(context);
  const found = mapRecord(args.nodes, ({ host, address }, name) =>
    requireNode(component, name, [deployed, host ?? "", address ?? ""], { parent }),
  );

  const pools = plan.pools.map((pool) => {
    const written = store.put(context, pool, ownershipOf(pool), reserved);
    recordPool(context, pool, written, isRetained);
    return written;
  });
  const filters = plan.filters.map((filter) => store.put(onceFound(context, filter), filter, ownershipOf(filter)));

  const peersByNode = new Map<string | undefined, Dependency[]>();
  for (const peer of plan.peers) {
    const { node, filters: named } = peer.spec;
    const after = [
      ...(node === undefined ? [] : [entryOf(found, node)]),
      ...(passwords.refs.has(peer.name) ? passwords.rights : []),
      ...(named ? filters : []),
    ];
    const object = { ...peer, spec: peerSpec(context, peer, passwords) };
    const resource = store.put(peer.path ? onceFound(context, peer) : context, object, ownershipOf(peer), after);
    peersByNode.set(node, [...(peersByNode.get(node) ?? []), resource]);
  }
  const nodes = sortedEntries(found).flatMap(([name, exists]) => {
    const peers = [undefined, name].flatMap((scope) => peersByNode.get(scope) ?? []);
    return [exists, ...configureNode(onceCompared(context, name, exists), store, name, [exists, ...peers])];
  });
  const bgp = [...passwords.rights, ...filters, ...[...peersByNode.values()].flat(), ...nodes];

  // Calico makes the singletons itself where they are missing, so a cluster that runs it may have them or not.
  const ownership = spec.install || spec.adopt ? ownershipOf(spec) : "shared";
  const singleton = (object: CalicoObject<object> | undefined, after?: Dependency[], guard?: pulumi.Output<unknown>) =>
    object ? [store.put(guardedBy(context, guard), object, ownership, after)] : [];
  const bgpConfiguration = plan.bgpConfiguration && {
    ...plan.bgpConfiguration,
    spec: withoutUndefined({ ...plan.bgpConfiguration.spec, nodeMeshPassword: passwords.refs.get(meshKey) }),
  };
  return [
    ...pools,
    ...(bgpConfiguration ? singleton(bgpConfiguration, bgp, guardMesh(context, hosts, bgp)) : bgp),
    ...singleton(plan.felixConfiguration),
    ...singleton(plan.ipamConfig),
  ];
}
