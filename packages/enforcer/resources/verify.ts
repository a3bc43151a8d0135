import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { checkLive, requireSameCluster } from "../../core/resources/cluster-api";
import { agentPath, awaitAgents, wasDeleted } from "../rollout/agents";
import { checkEnforcement } from "../rollout/probes";
import type { Context } from "./context";

/** Runs in every `up`. It starts pods, so it never runs in a preview. */
export function verify(context: Context, agent: k8s.apps.v1.DaemonSet): pulumi.Output<unknown> | undefined {
  const { spec, plan, parent } = context;
  if (!spec.verify || pulumi.runtime.isDryRun()) return undefined;
  return checkLive(context, {
    what: "the check that policies are enforced, which verify: false turns off",
    after: agent.metadata.uid,
    // The enforcer's pods are Ready whether they enforce or not, so nothing else would tell.
    isRequired: true,
    async run(api, report, uid: string | undefined) {
      // `--target` has left the new DaemonSet out.
      if (uid === undefined) return;
      if (await wasDeleted(api, spec)) {
        const cure = "`pulumi up --refresh` creates it again.";
        report.problem(["verify"], `the enforcer's DaemonSet has been deleted, so no node enforces policies. ${cure}`);
        return;
      }
      await requireSameCluster(api, agentPath(spec), uid);
      const advise = (text: string) => void pulumi.log.warn(text, parent);
      const agents = await awaitAgents(api, { spec, plan, advise }, report);
      if (report.ok) await checkEnforcement(api, { spec, plan, agents, uid }, report);
    },
  });
}
