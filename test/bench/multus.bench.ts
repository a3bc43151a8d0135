// A preview of MultusAttachments against itself at twenty times the size.
import type { MultusAttachmentsArgs } from "../../packages/multus";
import { planMultus } from "../../packages/multus/plan";
import { Cluster, needsCluster } from "../support/cluster";
import { Lab } from "../support/lab";
import { skipped } from "../support/skip";
import { type StackOptions, TestStack } from "../support/stack";
import { growth, medianOf, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

/** Each on a VLAN and a range of its own. */
function withAttachments(count: number): MultusAttachmentsArgs {
  const attachments = Array.from({ length: count }, (_, position) => {
    const whereabouts = { range: `10.${position >> 8}.${position & 255}.0/24` };
    return [`net${position}`, { macvlan: { master: "eno2", vlanId: position + 1 }, ipam: { whereabouts } }] as const;
  });
  return { version: "4.3.0", attachments: Object.fromEntries(attachments) };
}

async function preview(count: number, options: StackOptions, deployed = false): Promise<number> {
  const stack = await TestStack.create({ ...options, config: { multus: withAttachments(count) } });
  try {
    if (deployed) await stack.up();
    const seconds = await medianOf(3, () => secondsOf(() => stack.previewText()));
    if (deployed) await stack.destroy();
    return seconds;
  } finally {
    await stack.dispose();
  }
}

async function onApiServer(lab: Lab): Promise<Row[]> {
  const cluster = await Cluster.create(lab);
  await cluster.addFakeNode("w1");
  cluster.startFakeKubelet();
  const options = { namespace: lab.namespace, kubeconfig: cluster.kubeconfig };
  return [
    growth("first preview of 200 attachments", await preview(200, options), await preview(10, options), 4),
    growth("the same once deployed", await preview(200, options, true), await preview(10, options, true), 4),
  ];
}

export default async function benchmark(): Promise<Row[]> {
  const largest = withAttachments(4000);
  const seconds = await medianOf(3, () => secondsOf(() => planMultus(largest)));
  const plan = { work: "the plan alone, 4,000 attachments", figure: showSeconds(seconds) };
  if (skipped("the previews on an API server", ...needsCluster)) return [plan];
  const lab = await Lab.create();
  return [...(await onApiServer(lab).finally(() => lab.dispose())), plan];
}
