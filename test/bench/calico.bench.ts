// CalicoNetwork against itself at twenty times the size. Every node has its own AS number and router, and for
// each there is a policy.
import type { CalicoNetworkArgs, CalicoPolicyArgs } from "../../packages/calico/args";
import { mapRecord } from "../../packages/core/records";
import { planCalico } from "../../packages/calico/plan";
import { ranges, Site } from "../engine/calico/support";
import { needsCluster } from "../support/cluster";
import { skipped } from "../support/skip";
import type { TestStack } from "../support/stack";
import { growth, medianOf, numbered, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

const policyFor = (index: number): CalicoPolicyArgs => ({
  tier: "apps",
  selector: `app == 'app-${index}'`,
  ingress: [
    { action: "allow", protocol: "tcp", source: { selector: "site == 'office'" }, destination: { ports: ["443"] } },
    { action: "allow", source: { selector: `app == 'app-${index + 1}'` } },
  ],
});

function argsFor(count: number): CalicoNetworkArgs {
  const nodes = mapRecord(numbered(count), (index) => ({
    asNumber: 4_200_000_000 + index,
    peers: { router: { address: `198.18.${index >> 8}.${index & 255}`, asNumber: 65000 } },
  }));
  const policies = mapRecord(numbered(count), policyFor);
  const networkSets = { office: { nets: ["198.51.100.0/24"], labels: { site: "office" } } };
  return { version: "3.32.1", ...ranges, nodes, policies, networkSets, tiers: { apps: { order: 100 } }, verify: false };
}

const previewOf = (stack: TestStack) => medianOf(3, () => secondsOf(() => stack.previewText()));

/** On a real API server: before the first `up`, and after it, when every Node is read. */
async function previews(count: number): Promise<{ first: number; later: number }> {
  const site = await Site.create();
  try {
    for (const name of Object.keys(numbered(count))) await site.cluster.addFakeNode(name, { address: "192.0.2.1" });
    const stack = (await site.addStack()).configure({ calico: argsFor(count) });
    const first = await previewOf(stack);
    await stack.up();
    return { first, later: await previewOf(stack) };
  } finally {
    await site.dispose();
  }
}

export default async function benchmark(): Promise<Row[]> {
  const largest = argsFor(1000);
  const seconds = await medianOf(3, () => secondsOf(() => planCalico(largest)));
  const plan = { work: "the plan alone, 1,000 nodes and policies", figure: showSeconds(seconds) };
  if (skipped("the previews of Calico", ...needsCluster)) return [plan];
  const [large, small] = [await previews(200), await previews(10)];
  return [
    growth("first preview of 200 nodes and policies", large.first, small.first, 5),
    growth("preview of 200 nodes and policies, nothing changed", large.later, small.later, 5),
    plan,
  ];
}
