import * as pulumi from "@pulumi/pulumi";
import { mapRecord } from "../../core/records";
import { claimCluster, recordInstallation } from "../../core/resources/cluster-owner";
import { construct, guardedBy } from "../../core/resources/component";
import { whenDone } from "../../core/resources/step";
import { componentType } from "../../core/summary";
import type { CalicoEncapsulation, CalicoNetworkArgs } from "../args";
import { calico } from "../definition";
import { guardChanges } from "./changes";
import { configure } from "./configuration";
import { createCrds, loadUpstreamCrds } from "./crds";
import { etcdDatastore, kubernetesDatastore } from "./datastore";
import { guardAddresses, guardAdoption, guardDatastore, guardHandOver, guardPools } from "./guards";
import { prepareHosts } from "./hosts";
import { etcdAccess } from "./inputs";
import { install } from "./installation";
import { writePolicies } from "./policies";
import { verify } from "./verify";

/** A pool, with its defaults filled in. */
export interface CalicoPoolOutputs {
  /** The pool's range. */
  readonly cidr: string;
  /** The prefix length of its blocks. */
  readonly blockSize: number;
  /** How its packets travel between nodes. */
  readonly encapsulation: CalicoEncapsulation;
  /** Whether it has stopped giving out addresses. */
  readonly disabled: boolean;
}

/**
 * Installs Calico on a cluster, and manages its pools, BGP and Felix settings.
 *
 * @example
 * new CalicoNetwork("calico", { version: "3.32.1", podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" });
 */
export class CalicoNetwork extends pulumi.ComponentResource {
  /** @internal */
  static readonly __pulumiType = componentType("CalicoNetwork");

  /** The pools, by the name that the annotation `cni.projectcalico.org/ipv4pools` takes. */
  readonly pools: Record<string, CalicoPoolOutputs>;
  /** Resolves once all is applied and, with `verify`, packets have passed. A preview knows it from the first `up` on. */
  readonly ready: pulumi.Output<boolean>;

  constructor(name: string, args: CalicoNetworkArgs, opts?: pulumi.ComponentResourceOptions) {
    const { type, inputs, contextOf } = construct(calico, name, args);
    super(type, name, inputs, opts);
    let context = contextOf(this);
    const { spec } = context;

    // What is adopted is retained, so that no move can delete it.
    const claim = spec.install && !spec.adopt ? claimCluster(context, "calico") : undefined;
    const upstreamCrds = loadUpstreamCrds(context);
    const leftovers = guardAdoption(context);
    // The first guards reach the rest through this one, so that no child depends on every machine.
    const { guard, deployed } = guardDatastore(
      guardedBy(context, claim, upstreamCrds, leftovers, guardAddresses(context), guardHandOver(context)),
    );
    const isRetained = opts?.retainOnDelete === true;
    const compared = guardChanges(context, deployed, isRetained);
    context = guardedBy(context, guard, compared);
    context = guardedBy(context, guardPools(context));

    const etcd = etcdAccess(context);
    const hosts = prepareHosts(context, etcd);
    const crds = createCrds(context, upstreamCrds);
    const controlHost = spec.etcd && hosts.get(spec.etcd.controlNode);
    const store =
      spec.etcd && etcd && controlHost
        ? etcdDatastore(context, {
            controlNode: spec.etcd.controlNode,
            prepared: controlHost.prepared,
            endpoints: etcd.endpoints,
          })
        : kubernetesDatastore(crds);
    context = guardedBy(context, store.guard);

    const { reserved, all: policies } = writePolicies(context, store);
    // A cluster that is to get Calico may not exist yet in the first preview. One that runs it does.
    const setup = { store, hosts, reserved, isRetained, deployed: spec.install && !spec.adopt ? deployed : "" };
    const configured = [...crds.values(), ...configure(context, setup), ...policies];
    const { agent, installed = [] } = spec.install ? install(context, { etcd, hosts, configured, leftovers }) : {};
    if (spec.install) recordInstallation(context, installed, spec.adopt || isRetained);

    const last = [...configured, ...installed, ...[...hosts.values()].map(({ prepared }) => prepared)];
    const verified = verify(context, { store, hosts, agent, after: last });
    this.ready = pulumi.all([deployed, compared, whenDone(last), verified]).apply(() => true);
    this.pools = mapRecord(spec.pools, ({ cidr, blockSize, encapsulation, disabled }) => ({
      cidr,
      blockSize,
      encapsulation,
      disabled,
    }));
    this.registerOutputs({ pools: this.pools, ready: this.ready });
  }
}
