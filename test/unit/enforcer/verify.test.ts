import { describe, expect, it } from "vitest";
import type { LivePod } from "../../../packages/core/cluster/objects";
import { Report } from "../../../packages/core/report";
import { describeLaggards } from "../../../packages/enforcer/rules/rollout";
import { checkOutcomes, type Outcome, outcomeOf, troubleInLog } from "../../../packages/enforcer/rules/verdicts";
import { toSpec } from "../../../packages/enforcer/spec";

const spec = toSpec({ version: "1.1.1" });

function problemsOf(...outcomes: Outcome[]): string[] {
  const report = new Report();
  checkOutcomes(outcomes, spec, report);
  return report.problems.map(({ message }) => message);
}

describe("the probes' verdicts", () => {
  it.each(["", "not enforced", "enforced\nopen", "wget: can't connect to remote host: Connection refused"])(
    "do not take %j for a yes",
    (words) => {
      expect(problemsOf(outcomeOf("a", words))).toEqual([expect.stringContaining("no result on a")]);
    },
  );

  it("name the nodes of each fault once, and none that enforces", () => {
    const words = { a: "open", b: "enforced\n", c: "blocked", d: "open" };
    expect(problemsOf(...Object.entries(words).map(([node, word]) => outcomeOf(node, word)))).toEqual([
      expect.stringMatching(/denies passes on a and d\. .*CONFIG_NFT_QUEUE.*no policy in kube-system allows all/),
      expect.stringMatching(/allows is dropped on c\. .*CONFIG_NETFILTER_NETLINK_GLUE_CT/),
    ]);
  });

  it("blame the API server and not the kernel where the log does", () => {
    const log = [
      'I0101 10:00:00.000000       1 controller.go:186] "Waiting for the policy engine to become ready..."',
      'E0101 10:00:30.000000       1 reflector.go:227] "Failed to watch" err="dial tcp 10.96.0.1:443: i/o timeout"',
    ].join("\n");
    const [problem] = problemsOf({ node: "a", verdict: "open", evidence: troubleInLog(log) });
    expect(problem).toMatch(/set apiServer\. The enforcer on a logs: "Failed to watch"/);
    expect(problem).not.toContain("CONFIG_");
  });

  it("forget a complaint that a later start of the engine has overtaken", () => {
    expect(troubleInLog('E] "Failed to watch" err="refused"\nI] "Policy engine is ready."\n')).toBeUndefined();
  });
});

it("says why each node lags", () => {
  const podWith = (status: LivePod["status"]): LivePod => ({ metadata: { name: "pod" }, spec: {}, status });
  const crashed = {
    state: { waiting: { message: "back-off 10s" } },
    lastState: { terminated: { exitCode: 2, message: "one\nunknown flag\n" } },
  };
  const current = new Map([
    ["a", podWith({ conditions: [{ type: "Ready", status: "True" }] })],
    ["b", podWith({ containerStatuses: [crashed] })],
  ]);
  expect(
    describeLaggards({ nodes: ["a", "b", "c", "d"], silent: [], current, outdated: new Set(["c"]) }, spec),
  ).toEqual([
    "the enforcer does not start on b. On b: unknown flag.",
    expect.stringMatching(/has not reached c\. .*timeoutSeconds/),
    expect.stringMatching(/no pod on d\. .*Pod Security/),
  ]);
});
