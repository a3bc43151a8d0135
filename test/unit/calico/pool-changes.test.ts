import { expect, it } from "vitest";
import type { CalicoEncapsulation, CalicoNetworkArgs } from "../../../packages/calico/args";
import { planCalico } from "../../../packages/calico/plan";
import { checkCalico } from "../../../packages/calico/rules";
import type { RunningAgent } from "../../../packages/calico/rules/live/agent-changes";
import { checkPoolChanges, type RunningPool } from "../../../packages/calico/rules/live/pool-changes";
import { formatFinding, Report } from "../../../packages/core/report";

const cidr = "10.233.64.0/19";
const live = (encapsulation: CalicoEncapsulation, range = cidr): RunningPool => ({
  cidr: range,
  encapsulation,
  servesTunnels: true,
  isOwn: true,
});

async function problemsOf(
  pools: Record<string, RunningPool>,
  args: Partial<CalicoNetworkArgs>,
  agent: Partial<RunningAgent> = {},
): Promise<string> {
  const report = new Report();
  const running = {
    pools,
    agent: () => Promise.resolve({ backend: "bird", nodes: 3, updated: 3, ready: 3, ...agent }),
    holders: () => Promise.resolve([{ address: "10.233.64.9", name: "the pod default/web" }]),
  };
  await checkPoolChanges(running, planCalico({ version: "3.32.1", podCidr: "10.233.64.0/18", ...args }).spec, report);
  return report.problems.map(formatFinding).join("\n");
}

it.each<[CalicoEncapsulation, CalicoEncapsulation, string, string]>([
  ["vxlan", "none", "vxlan", "BIRD"],
  ["vxlan", "ipip", "vxlan", "BIRD and a tunnel for IPIP"],
  ["vxlan", "ipipCrossSubnet", "bird", "a tunnel for IPIP"],
  ["none", "vxlan", "bird", "a tunnel for VXLAN"],
  ["ipip", "vxlanCrossSubnet", "bird", "a tunnel for VXLAN"],
])(
  "refuses to go from %s to %s on the backend %s without %s, under a new name too",
  async (from, to, backend, need) => {
    for (const name of ["pods", "renamed"]) {
      expect(
        await problemsOf({ pods: live(from) }, { pools: { [name]: { cidr, encapsulation: to } } }, { backend }),
      ).toContain(`pools.${name}.encapsulation: ${to} would cut the pool's pods off, as it needs ${need} to be ready`);
    }
  },
);

it.each<[CalicoEncapsulation, CalicoEncapsulation]>([
  ["vxlan", "none"],
  ["vxlan", "vxlanCrossSubnet"],
  ["ipip", "none"],
])("lets a pool go from %s to %s beside BIRD", async (from, to) => {
  expect(await problemsOf({ pods: live(from) }, { pools: { pods: { cidr, encapsulation: to } } })).toBe("");
});

it("accepts the steps that it gives, from VXLAN to IPIP", async () => {
  const range = "172.31.0.0/24";
  const uses = ["tunnel" as const];
  const tunnels = { cidr: range, blockSize: 32, encapsulation: "ipip" as const, natOutgoing: false, uses };
  const first = { backend: "bird" as const, pools: { pods: { cidr }, tunnels } };
  expect(await problemsOf({ pods: live("vxlan") }, first, { backend: "vxlan" })).toBe("");
  expect(planCalico({ version: "3.32.1", podCidr: cidr, ...first }).spec.maxUnavailable).toBe(2);
  const second = { pools: { pods: { cidr, encapsulation: "ipip" as const }, tunnels } };
  expect(await problemsOf({ pods: live("vxlan"), tunnels: live("ipip", range) }, second)).toBe("");
});

it("keeps a pool on VXLAN after a rollout of BIRD that has stopped halfway", async () => {
  const pools = { pods: { cidr, encapsulation: "none" as const } };
  expect(await problemsOf({ pods: live("vxlan") }, { pools }, { updated: 2 })).toContain("needs BIRD");
});

it("keeps BIRD for the pods of a disabled pool outside podCidr", async () => {
  const args = { podCidr: "10.9.0.0/16", pools: { old: { cidr, disabled: true }, next: { cidr: "10.9.0.0/16" } } };
  expect(await problemsOf({ old: live("none") }, args)).toContain("pools.old: has pods whose routes come from BIRD");
});

it("lets a pool that outlives the stack leave the args", async () => {
  const pools = { next: { cidr: "10.233.96.0/19" } };
  expect(await problemsOf({ pods: { ...live("vxlan"), isOwn: false } }, { pools })).toBe("");
  expect(await problemsOf({ pods: live("vxlan") }, { pools })).toContain("1 address of 10.233.64.0/19 is in use");
});

it("takes a wider range under a new name for a removal", async () => {
  const pools = { wide: { cidr: "10.233.64.0/18" } };
  expect(await problemsOf({ pods: live("vxlan") }, { pools })).toContain("pools.pods: cannot be removed");
});

it("keeps a pool for the tunnels while a disabled VXLAN pool has pods", async () => {
  const pods = { cidr, disabled: true };
  const next = { cidr: "10.233.96.0/19" };
  const direct = { ...next, encapsulation: "none" as const };
  expect(await problemsOf({ pods: live("vxlan") }, { pools: { pods, next: direct } })).toContain(
    "pools.pods: has pods, but no enabled VXLAN pool would be left",
  );
  expect(await problemsOf({ pods: live("vxlan") }, { pools: { pods, next } })).toBe("");
});

it("warns of a VXLAN pool where only a pool without VXLAN serves tunnels", () => {
  const pools: CalicoNetworkArgs["pools"] = {
    pods: { cidr, uses: ["workload"] },
    direct: { cidr: "10.233.96.0/19", encapsulation: "none" },
  };
  const { warnings } = checkCalico({ version: "3.32.1", podCidr: "10.233.64.0/18", pools }).report;
  expect(warnings.map(formatFinding)).toEqual([expect.stringContaining('has no VXLAN pool with the use "tunnel"')]);
});
