import { describe, expect, it } from "vitest";
import type { LivePod } from "../../../packages/core/cluster/objects";
import { Report } from "../../../packages/core/report";
import { lenientPolicies, type LivePolicy } from "../../../packages/enforcer/rules/lenient-policies";
import { describeLaggards } from "../../../packages/enforcer/rules/rollout";
import { checkOutcomes, type Outcome, outcomeOf, troubleInLog } from "../../../packages/enforcer/rules/verdicts";
import { toSpec } from "../../../packages/enforcer/spec";

const spec = toSpec({ version: "1.1.1" });

function problemsOf(...outcomes: Outcome[]): string[] {
  const report = new Report();
  checkOutcomes(outcomes, { spec, lenient: [] }, report);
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
      expect.stringMatching(/denies passes on a and d\. .*CONFIG_NFT_QUEUE.*bridge-nf-call-iptables and -ip6tables/),
      expect.stringMatching(/allows is dropped on c\. .*CONFIG_NETFILTER_NETLINK_GLUE_CT.*nft delete table/),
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

  it("forget a failed watch once the enforcer has had news again, and not before", () => {
    const [failure, sync] = [
      'E] "Failed to watch" err="refused"',
      'I] "Syncing nftables rules" logger="nftables-sync"',
    ];
    expect(troubleInLog(`${failure}\n${sync}\n`)).toBeUndefined();
    expect(troubleInLog(`${sync}\n${failure}\n`)).toContain("Failed to watch");
  });
});

describe("the policies that may let the probes through", () => {
  const among = [{ from: [{ podSelector: {} }], ports: undefined }];
  const cases: [string, Record<string, LivePolicy["spec"]>, string[]][] = [
    ["one for both directions", { own: { podSelector: {}, ingress: among, egress: [{}] }, deny: {} }, ["own"]],
    ["one for each", { in: { ingress: among }, out: { egress: [{}] } }, ["in", "out"]],
    ["no direction alone", { in: { ingress: among }, dns: { egress: [{ ports: [{ port: 53 }] }] } }, []],
    ["none for other pods", { dns: { podSelector: { matchLabels: { a: "b" } }, ingress: [{}], egress: [{}] } }, []],
  ];
  it.each(cases)("are %s", (_, specs, names) => {
    expect(lenientPolicies(Object.entries(specs).map(([name, one]) => ({ metadata: { name }, spec: one })))).toEqual(
      names,
    );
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
    ["e", podWith({ containerStatuses: [{ state: { waiting: { message: "no such image" } } }] })],
  ]);
  const rollout = { nodes: ["a", "b", "c", "d", "e"], silent: [], unselected: [], current, outdated: new Set(["c"]) };
  expect(describeLaggards(rollout, { ...spec, failOpen: true })[0]).toBe(
    "the enforcer crashes on b. On b: unknown flag.",
  );
  expect(describeLaggards(rollout, spec)).toEqual([
    expect.stringMatching(/crashes on b\. On b: unknown flag\. Removing the component .*nft delete table/),
    expect.stringMatching(/has not reached c\. .*timeoutSeconds/),
    expect.stringMatching(/no pod on d\. .*Pod Security/),
    "the enforcer does not start on e. On e: no such image.",
  ]);
});
