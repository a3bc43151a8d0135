// How long live pods are cut off by each step of a move from flannel, and by the way back.
import { pairsOf } from "../../packages/core/records";
import { needsCluster } from "../support/cluster";
import { FlannelCluster } from "../support/flannel";
import { startPing } from "../support/lab";
import { skipped } from "../support/skip";
import type { Row } from "./row";

const nodes = ["a", "b", "c"];

/** With 200 pings a second between the pods of each pair. */
async function gapDuring({ mesh }: FlannelCluster, work: string, step: () => Promise<unknown>): Promise<Row> {
  const pings = await Promise.all(
    [...pairsOf(nodes)].map(async ([from, to]) =>
      startPing(await mesh.pod(from), (await mesh.pod(to)).address, { intervalMs: 5 }),
    ),
  );
  await step();
  const reports = await Promise.all(pings.map((ping) => ping.stop()));
  const total = (key: "sent" | "lost") => reports.reduce((sum, report) => sum + report[key], 0);
  const gapMs = Math.max(...reports.map(({ longestGapMs }) => longestGapMs));
  const figure = `${gapMs} ms; ${total("lost")} of ${total("sent")} pings lost`;
  return { work, figure, target: "under 1 s", met: gapMs < 1000 };
}

export default async function flannel(): Promise<Row[]> {
  if (skipped("the move from flannel", ...needsCluster)) return [];
  const site = await FlannelCluster.create(nodes);
  const { mesh } = site;
  try {
    for (const node of nodes) await mesh.pod(node);
    await site.import();
    await site.onAll("iptables -I INPUT -p udp --dport 51820 -j DROP");
    const failure = await gapDuring(site, "a take-over that fails", () => mesh.configured.upFailure());
    await site.onAll("iptables -D INPUT 1");
    const takeOver = await gapDuring(site, "the take-over", () => mesh.up());
    const { work, figure } = await gapDuring(site, "the way back", () => mesh.stack.destroy());
    await mesh.up();
    await site.stopFlannel();
    mesh.args.adopt = false;
    return [takeOver, failure, await gapDuring(site, "removing adopt", () => mesh.up()), { work, figure }];
  } finally {
    await site.dispose();
  }
}
