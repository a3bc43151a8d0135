import * as pulumi from "@pulumi/pulumi";
import { claimCluster } from "../../core/resources/cluster-owner";
import { construct, guardedBy } from "../../core/resources/component";
import { componentType } from "../../core/summary";
import type { NetworkPolicyEnforcerArgs } from "../args";
import { enforcer } from "../definition";
import { agentName } from "../manifests/agent";
import { createAgent } from "./agent";
import { verify } from "./verify";

/**
 * Enforces NetworkPolicies on a network that does not, such as the mesh, by installing kube-network-policies.
 *
 * @example
 * new NetworkPolicyEnforcer("policies", { version: "1.1.1" });
 */
export class NetworkPolicyEnforcer extends pulumi.ComponentResource {
  /** @internal */
  static readonly __pulumiType = componentType("NetworkPolicyEnforcer");

  /** Resolves once all is applied and, with `verify`, every node has been seen to enforce. Every preview knows it. */
  readonly ready: pulumi.Output<boolean>;

  constructor(name: string, args: NetworkPolicyEnforcerArgs, opts?: pulumi.ComponentResourceOptions) {
    const { type, inputs, contextOf } = construct(enforcer, name, args);
    super(type, name, inputs, opts);
    const checked = contextOf(this);
    const context = guardedBy(checked, claimCluster(checked, agentName, "Remove it there first"));

    const agent = createAgent(context);
    this.ready = pulumi.all([agent.urn, verify(context, agent)]).apply(() => true);
    this.registerOutputs({ ready: this.ready });
  }
}
