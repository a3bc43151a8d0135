import { describe, expect, it } from "vitest";
import { formatFinding, specOrThrow } from "../../../packages/core/report";
import { agentDaemonSet } from "../../../packages/enforcer/manifests/agent";
import { serverPod } from "../../../packages/enforcer/manifests/probe";
import { planFromSpec } from "../../../packages/enforcer/plan";
import { checkEnforcer } from "../../../packages/enforcer/rules";

const check = (changes: object) => checkEnforcer({ version: "1.1.1", ...changes });
const specOf = (changes: object = {}) => specOrThrow("It", check(changes));

function podOf(changes: object = {}) {
  const spec = specOf(changes);
  return agentDaemonSet(spec, planFromSpec(spec), { account: "ours", apiServerHost: spec.apiServer && "api.test" })
    .template;
}

describe("the enforcer's args", () => {
  it.each([
    [{ version: undefined }, /^version: is required/],
    [{ version: "0.9.2" }, /^version: "0.9.2" is not a supported release/],
    [{ version: "1.01.1" }, /^version: "1.01.1" is not a supported release/],
    [{ version: 1.1 }, /^version: /],
    [{ failopen: true }, /Did you mean "failOpen"/],
    [{ images: { busybox: "https://example.com/busybox" } }, /^images.busybox: .*no scheme/],
    [{ nodeAgent: { requests: { memory: "50MB" } } }, /^nodeAgent.requests.memory: .*not a quantity/],
    [{ nodeAgent: { nodeSelector: { "kubernetes.io/os": "windows" } } }, /Linux alone/],
    [{ apiServer: { port: 6443 } }, /^apiServer.host: is required/],
    [{ maxUnavailable: 0 }, /^maxUnavailable: .*out of range/],
  ])("refuse %j", (changes, problem) => {
    expect(check(changes).report.problems.map(formatFinding)).toEqual([expect.stringMatching(problem)]);
  });

  it("warn of a memory limit unless a killed enforcer lets traffic pass", () => {
    const nodeAgent = { limits: { memory: "40Mi" } };
    expect(check({ nodeAgent }).report.warnings).toMatchObject([{ path: "nodeAgent.limits.memory" }]);
    expect(check({ nodeAgent, failOpen: true }).report.warnings).toEqual([]);
  });

  it.each([
    ["1.0.0", [/node's own traffic.*reach its own node/]],
    ["v1.1.0", [/node's own traffic[^.]*\. Use 1\.1\.1/]],
    ["1.1.1", []],
    ["1.10.0", []],
  ])("warn of the known faults of %s", (version, faults) => {
    const warnings = check({ version }).report.warnings.map(formatFinding);
    expect(warnings).toEqual(faults.map((fault): unknown => expect.stringMatching(fault)));
  });

  it("request nothing by default that could exceed a limit", () => {
    expect(specOf({ nodeAgent: { limits: { memory: "40Mi" } } }).nodeAgent.requests).toEqual({ cpu: "100m" });
  });

  it("name exactly the images that run", () => {
    expect(specOf({ version: "v1.1.0", images: { registry: "mirror.test" } }).images).toEqual({
      enforcer: "mirror.test/networking/kube-network-policies:v1.1.0",
      busybox: "mirror.test/library/busybox:1.37.0",
    });
    expect(specOf({ verify: false }).images.busybox).toBeUndefined();
  });
});

describe("the enforcer's pods", () => {
  it("have one capability, no path of the host, and no port that others can reach", () => {
    const pod = podOf();
    expect(pod).toHaveProperty("spec.containers.0.securityContext.capabilities", { drop: ["ALL"], add: ["NET_ADMIN"] });
    expect(pod).toHaveProperty(
      "spec.containers.0.args",
      expect.arrayContaining(["--metrics-bind-address=127.0.0.1:0"]),
    );
    expect(JSON.stringify(pod)).not.toMatch(/hostPath|"privileged"/);
  });

  it("serve metrics, reach the API server and pull as they are told", () => {
    const changes = { metrics: true, apiServer: { host: "api.test" }, images: { pullSecrets: ["mirror"] } };
    const pod = podOf(changes);
    expect(pod).toHaveProperty(["metadata", "annotations", "prometheus.io/port"], "9080");
    expect(pod).toHaveProperty("spec.containers.0.args", expect.arrayContaining(["--metrics-bind-address=:9080"]));
    expect(JSON.stringify(pod)).toMatch(/SERVICE_HOST","value":"api.test".*SERVICE_PORT","value":"6443"/);
    expect(pod).toHaveProperty("spec.imagePullSecrets", [{ name: "mirror" }]);
    expect(serverPod(specOf(changes))).toHaveProperty("imagePullSecrets", [{ name: "mirror" }]);
  });
});
