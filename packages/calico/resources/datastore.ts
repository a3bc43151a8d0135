import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { HostArgs } from "../../core/hosts";
import { entryOf, mapRecord } from "../../core/records";
import { checkLater, childOptions, retainedIf } from "../../core/resources/component";
import { Host } from "../../core/resources/host";
import type { Dependency } from "../../core/resources/step";
import { hostScript } from "../../core/scripts";
import { crdNameOf } from "../manifests/crds";
import type { CalicoObject } from "../plan/objects";
import type { CalicoScopedObject } from "../plan/policies";
import { checkAdoptedPool, fieldManager } from "../rules/live/objects";
import type { CalicoNodeSpec } from "../spec";
import type { IpPoolSpec } from "../rules/upstream/pool";
import type { Context } from "./context";
import { type Ownership, qualifiedName, write } from "./kubernetes";

/** Where Calico's objects go. */
export interface Datastore {
  put(
    context: Context,
    object: CalicoScopedObject<object>,
    ownership: Ownership,
    after?: readonly Dependency[],
  ): Dependency;
  /** For a datastore that needs one of Calico's own objects before calico-node has made it. It is never deleted. */
  ensure?(context: Context, object: CalicoObject<object>): Dependency;
  /** For a datastore that keeps a node's BGP settings apart from the Kubernetes Node. */
  putNode?(context: Context, name: string, node: CalicoNodeSpec, after: readonly Dependency[]): Dependency;
  /** Passes once the objects that are to be adopted are known to fit, where that could not be seen earlier. */
  readonly guard?: pulumi.Output<unknown>;
}

/** @param crds By name. An object waits for that of its kind. */
export function kubernetesDatastore(crds: ReadonlyMap<string, pulumi.Resource>): Datastore {
  return {
    put(context, { kind, name, namespace, labels, annotations, spec }, ownership, after = []) {
      const crd = crds.get(crdNameOf(kind));
      const manifest = { kind, name, namespace, labels, annotations, body: { spec } };
      return write(context, manifest, ownership, { after: crd ? [crd, ...after] : after });
    },
  };
}

interface WriteMode {
  /** Whether the object must be there already, or must not unless we made it. */
  readonly expect?: "present" | "absent";
  /** For an object that others write to as well: the fields to set, and how to clear them. */
  readonly patch?: object;
  readonly unpatch?: object;
}

const scripts = {
  object: hostScript(["calico/host/datastore.sh", "calico/host/object.sh"]),
  namespacedObject: hostScript(["calico/host/datastore.sh", "calico/host/namespaced.sh", "calico/host/object.sh"]),
  ensure: hostScript(["calico/host/datastore.sh", "calico/host/ensure.sh"]),
  readPools: hostScript(["calico/host/datastore.sh", "calico/host/read-pools.sh"]),
};

const apiVersion = "projectcalico.org/v3";
const ownerKey = "pulumi-podnet/owner";
const claimKey = "pulumi-podnet/claim";

export interface EtcdSetup {
  readonly controlNode: string;
  /** The control node's files: calicoctl, its wrapper and the certificates. */
  readonly prepared: Dependency;
  /** The wrapper has them. They are among the steps' inputs so that another etcd is read and written anew. */
  readonly endpoints: pulumi.Input<string>;
}

function guardAdoptedPools(
  context: Context,
  host: Host,
  { prepared, endpoints }: EtcdSetup,
): pulumi.Output<void> | undefined {
  const pools = context.plan.pools.filter((pool) => pool.adopt);
  if (pools.length === 0) return undefined;
  const variables = {
    bin_dir: context.spec.calicoctl.binDir,
    pools: pools.map(({ name }) => name).join(" "),
    endpoints,
    // Reads again whenever the args change.
    wanted: JSON.stringify(pools),
  };
  const { answer } = host.step("pools-to-adopt", { script: scripts.readPools, variables }, { dependsOn: [prepared] });
  return checkLater(context, answer, (json, report) => {
    const found = JSON.parse(json) as { metadata: { annotations?: object }; spec: IpPoolSpec }[];
    pools.forEach((pool, position) => {
      const { metadata, spec } = found[position] ?? {};
      const managedFields = ownerKey in (metadata?.annotations ?? {}) ? [{ manager: fieldManager }] : [];
      checkAdoptedPool(pool, { metadata: { managedFields }, spec }, report);
    });
  });
}

export function etcdDatastore(context: Context, setup: EtcdSetup): Datastore {
  const { controlNode, prepared, endpoints } = setup;
  const { name: component, parent, args, spec } = context;
  // Not under the node's name: another control node must update the objects' resources, not replace them.
  const login = entryOf(args.nodes ?? {}, controlNode) as HostArgs;
  const host = new Host({ component, node: "etcd", args: login, ssh: args.ssh, parent });
  const owner = [pulumi.getProject(), pulumi.getStack(), component].join("/");
  // object.sh fills in the claim.
  const metadata = { annotations: { [claimKey]: "@claim@", [ownerKey]: owner } };

  const step = (
    guarded: Context,
    { kind, name, namespace, labels, spec: fields, adopt }: CalicoScopedObject<object>,
    mode: WriteMode,
    after: readonly Dependency[],
  ) => {
    const variables = {
      bin_dir: spec.calicoctl.binDir,
      kind,
      name,
      ...(namespace !== undefined && { namespace }),
      endpoints,
      owner_key: ownerKey,
      claim_key: claimKey,
      format_1_mark: createHash("sha256").update(owner).digest("hex").slice(0, 16),
      expect: mode.expect,
      manifest: pulumi.jsonStringify({
        apiVersion,
        kind,
        metadata: { name, namespace, labels, ...metadata },
        spec: fields,
      }),
      patch: mode.patch && pulumi.jsonStringify({ metadata, spec: mode.patch }),
      unpatch: JSON.stringify({
        metadata: { annotations: { [ownerKey]: null, [claimKey]: null } },
        spec: mode.unpatch,
      }),
    };
    const options = { ...childOptions(guarded, [prepared, ...after]), ...retainedIf(adopt) };
    const script = namespace === undefined ? scripts.object : scripts.namespacedObject;
    const title = `${kind}/${qualifiedName(name, namespace)}`;
    return host.object(title, { script, variables, timeoutSeconds: 300 }, options).passed;
  };

  return {
    guard: guardAdoptedPools(context, host, setup),
    put(guarded, object, ownership, after = []) {
      if (!object.kind.endsWith("Configuration")) {
        return step(guarded, object, { expect: object.adopt ? "present" : "absent" }, after);
      }
      const unpatch = mapRecord(object.spec as Record<string, unknown>, () => null);
      return step(guarded, object, ownership === "own" ? {} : { patch: object.spec, unpatch }, after);
    },
    ensure(guarded, { kind, name, spec: fields }) {
      const manifest = JSON.stringify({ apiVersion, kind, metadata: { name }, spec: fields });
      const variables = { bin_dir: spec.calicoctl.binDir, kind, name, endpoints, manifest };
      const work = { script: scripts.ensure, variables, timeoutSeconds: 300 };
      return host.step(`built-in/${kind}/${name}`, work, childOptions(guarded, [prepared])).passed;
    },
    putNode(guarded, name, { asNumber, routeReflectorClusterId }, after) {
      const bgp = { asNumber, routeReflectorClusterID: routeReflectorClusterId };
      const fields = { bgp, orchRefs: [{ nodeName: name, orchestrator: "k8s" }] };
      const patch = { bgp: mapRecord(bgp, (value) => value ?? null) };
      const unpatch = { bgp: mapRecord(bgp, () => null) };
      return step(guarded, { kind: "Node", name, spec: fields, adopt: spec.adopt }, { patch, unpatch }, after);
    },
  };
}
