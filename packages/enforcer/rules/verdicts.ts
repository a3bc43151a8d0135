// Says what the probes have found, and what to do about it.
import { groupBy } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import type { EnforcerSpec } from "../spec";
import { removalIsNoCure } from "./leftovers";

/** All but the last are the words of host/client.sh. */
export type Verdict = "enforced" | "open" | "blocked" | "untested";

export interface Outcome {
  readonly node: string;
  readonly verdict: Verdict;
  /** Why the node is untested, or the end of its enforcer's log. */
  readonly evidence?: string;
}

export function outcomeOf(node: string, lastWords: string): Outcome {
  const verdict = (["enforced", "open", "blocked"] as const).find((word) => word === lastWords.trim());
  return verdict ? { node, verdict } : { node, verdict: "untested", evidence: lastWords };
}

/** The last line in which the enforcer tells of trouble, leaving out what it has got over. */
export function troubleInLog(log: string): string | undefined {
  const complaint = /"syncing nftables rules" .*error=|nftables sync failed|nfqueue socket|failed to set verdict/;
  const lines = (log.split("Policy engine is ready").at(-1) ?? "").split("\n");
  // News from the API server sets off a sync, so a watch that failed before one works again.
  const lastSync = lines.findLastIndex((one) => one.includes('"Syncing nftables rules"'));
  const line = lines.findLast((one, at) => complaint.test(one) || (at > lastSync && one.includes('"Failed to watch"')));
  return line?.replace(/^.*?\] /, "").slice(0, 300);
}

const kernelNeeds =
  "The kernel needs CONFIG_NFT_QUEUE and CONFIG_NETFILTER_NETLINK_GLUE_CT: look for both in /boot/config-$(uname -r) " +
  "or /proc/config.gz, and boot a kernel that has them.";

/** What `checkOutcomes` knows beside the outcomes. */
export interface Setting {
  readonly spec: EnforcerSpec;
  /** The namespace's own policies that may let the probes through: see `lenientPolicies`. */
  readonly lenient: readonly string[];
}

function causeOf(verdict: "open" | "blocked", log: string | undefined, { spec, lenient }: Setting): string {
  if (log?.includes("Failed to watch")) {
    return "The enforcer cannot read the API server. Check kube-proxy on that node, or set apiServer.";
  }
  if (log?.includes("nfqueue socket")) {
    return `Remove any other kube-network-policies from that node. ${kernelNeeds}`;
  }
  if (log !== undefined) return kernelNeeds;
  if (verdict === "blocked") {
    return `${kernelNeeds} If it has them, check that two pods on that node reach each other with no policy.`;
  }
  const onNode = `${kernelNeeds} If it has them, check that net.bridge.bridge-nf-call-iptables and -ip6tables are 1.`;
  if (lenient.length === 0) return onNode;
  return (
    `Policies add up, and ${listWords(lenient)} in ${spec.namespace} may allow it: narrow that, or choose another ` +
    `namespace for the enforcer. Otherwise the node is at fault. ${onNode}`
  );
}

export function checkOutcomes(outcomes: readonly Outcome[], setting: Setting, report: Report): void {
  for (const group of groupBy(outcomes, ({ verdict }) => verdict)) {
    const [{ node, verdict, evidence }] = group;
    if (verdict === "enforced") continue;
    const where = listWords(group.map((outcome) => outcome.node));
    if (verdict === "untested") {
      const reason = (evidence ?? "").replace(/[.\s]+$/, "");
      report.problem(
        ["verify"],
        `the probes gave no result on ${where}, so nothing shows that policies are enforced there. On ${node}: ${reason}.`,
      );
      continue;
    }
    const fault =
      verdict === "open" ? "a connection that a policy denies passes" : "a connection that a policy allows is dropped";
    const log = evidence === undefined ? "" : ` The enforcer on ${node} logs: ${evidence}`;
    // One that cannot open its queue stays Ready, and skips its clean-up.
    const removal = verdict === "blocked" && !setting.spec.failOpen ? ` ${removalIsNoCure}` : "";
    report.problem(["verify"], `${fault} on ${where}. ${causeOf(verdict, evidence, setting)}${removal}${log}`);
  }
}
