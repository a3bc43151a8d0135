import * as k8s from "@pulumi/kubernetes";
import { hostAddress } from "../../core/fields";
import { skipRolloutWait } from "../../core/manifests/rollouts";
import { createAccount } from "../../core/resources/account";
import { whenKnown } from "../../core/resources/checked";
import { childOptions } from "../../core/resources/component";
import { agentDaemonSet, agentLabels, agentName, agentRules } from "../manifests/agent";
import type { Context } from "./context";

/** The DaemonSet and its rights. Its pods have stopped, and removed their rules, before the rights are deleted. */
export function createAgent(context: Context): k8s.apps.v1.DaemonSet {
  const { name, args, spec, plan, parent } = context;
  const identity = { name: agentName, namespace: spec.namespace, labels: agentLabels };
  const wiring = {
    account: createAccount(name, { ...identity, rules: agentRules }, childOptions(context)).name,
    apiServerHost: args.apiServer && whenKnown(args.apiServer.host, hostAddress, ["apiServer", "host"], parent),
  };
  return new k8s.apps.v1.DaemonSet(
    `${name}/${agentName}`,
    // The provider's wait would never end beside a dead node, so `verify` does the waiting.
    { metadata: { ...identity, annotations: skipRolloutWait }, spec: agentDaemonSet(spec, plan, wiring) },
    // A node has room for one, and the old one would take the new one's table with it.
    { ...childOptions(context), deleteBeforeReplace: true },
  );
}
