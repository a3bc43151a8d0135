import { expect, test } from "vitest";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../../../packages/calico/args";
import { warnOfFewBlocks } from "../../../packages/calico/rules/blocks";
import { Report } from "../../../packages/core/report";
import { dualStack, findings, linesOf, planOf } from "./args";

const twoBlocks = { cidr: "10.233.64.0/23", blockSize: 24 };
const beside = (second: Partial<CalicoPoolArgs>) => ({
  pools: { p: twoBlocks, q: { cidr: "10.233.96.0/24", blockSize: 24, ...second } },
});

function warnings(changes: Partial<CalicoNetworkArgs>, nodeCount: number): string[] {
  const report = new Report();
  warnOfFewBlocks(planOf(changes).spec, nodeCount, report);
  return linesOf(report).warnings;
}

test("the component warns once its nodes outnumber the blocks", () => {
  const pools = { p: twoBlocks };
  expect(findings({ pools, nodes: { a: {}, b: {} } }).warnings).toEqual([]);
  expect(findings({ pools, nodes: { a: {}, b: {}, c: {} } }).warnings).toEqual([
    expect.stringMatching(/^pools: have 2 IPv4 blocks for 3 nodes\. .*borrows addresses.*Add a pool/),
  ]);
});

test("with strict affinity, the warning says that pods cannot start", () => {
  expect(warnings({ ipam: { strictAffinity: true } }, 257)).toEqual([
    expect.stringMatching(/256 IPv4 blocks for 257 nodes.*can start no pod/),
  ]);
});

test("the pools of one family add up, and the families do not", () => {
  const pools = { ...beside({}).pools, r: { cidr: "fd00:10::/122" } };
  expect(warnings({ ...dualStack, pools }, 3)).toEqual([expect.stringContaining("1 IPv6 block for 3 nodes")]);
});

test.each<Partial<CalicoPoolArgs>>([{ disabled: true }, { manualAssignment: true }, { uses: ["loadBalancer"] }])(
  "a pool with %j has no block for an ordinary pod",
  (second) => {
    expect(warnings(beside(second), 3)).toEqual([expect.stringContaining("2 IPv4 blocks")]);
  },
);

test.each([{ ipam: { hostLocal: true } }, { install: false }])("with %j the blocks say nothing", (changes) => {
  expect(warnings({ pools: { p: twoBlocks }, ...changes }, 3)).toEqual([]);
});
