import * as pulumi from "@pulumi/pulumi";
import { textRule } from "../../core/fields";
import { sortedEntries } from "../../core/records";
import { whenKnown } from "../../core/resources/checked";
import type * as core from "../../core/resources/component";
import { Host } from "../../core/resources/host";
import type { ContivNetworkArgs } from "../args";
import type { ContivPlan } from "../plan";
import type { ContivSpec } from "../spec";
import { addressFault } from "../rules/nodes";
import { nodeAddressRule } from "../args/nodes";

export interface Node {
  readonly name: string;
  readonly host: Host;
  /** Set exactly on control-plane nodes. */
  readonly address?: pulumi.Input<string>;
}

/** What all parts of the component work from. */
export interface Context extends core.Context<ContivNetworkArgs, ContivSpec, ContivPlan> {
  readonly nodes: readonly Node[];
  readonly controlPlaneNodes: readonly Node[];
  /** The lead node under a name of its own, so that its steps live on when another node takes the lead. */
  readonly leadHost: Host;
  /** `name=address` of each control-plane node. */
  readonly members: pulumi.Output<string[]>;
  /** The variables of paths.sh. */
  readonly paths: { readonly config_dir: string; readonly data_dir: string };
}

export function withNodes(context: core.Context<ContivNetworkArgs, ContivSpec, ContivPlan>): Context {
  const { name, parent, args, spec, plan } = context;
  const addressRule = nodeAddressRule.pipe(textRule((text) => addressFault(text, spec)));
  const nodes = sortedEntries(args.nodes).map(([node, own]): Node => {
    const host = new Host({ component: name, node, args: own, ssh: args.ssh, parent });
    if (!own.controlPlane || own.address === undefined) return { name: node, host };
    return { name: node, host, address: whenKnown(own.address, addressRule, ["nodes", node, "address"], parent) };
  });
  const controlPlaneNodes = nodes.filter(({ address }) => address !== undefined);
  const lead = nodes.find((node) => node.name === plan.lead);
  if (!lead) throw new Error(`The lead node ${plan.lead} is not among the nodes.`);
  return {
    ...context,
    nodes,
    controlPlaneNodes,
    leadHost: lead.host.inRole("netmaster"),
    members: pulumi.all(controlPlaneNodes.map((node) => pulumi.interpolate`${node.name}=${node.address}`)),
    paths: { config_dir: spec.etcd.configDir, data_dir: spec.etcd.dataDir },
  };
}
