// For how long traffic passes that a policy denies. The enforcing node is emulated, so a real one is quicker.
import type { KubePod } from "../support/cluster";
import { needsEnforcer, networkPolicy } from "../support/enforcer";
import { connects, EnforcerSite, flows, openStream } from "../support/enforcer/site";
import { eventually } from "../support/lab";
import { skipped } from "../support/skip";
import { medianOf, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

const patience = { timeout: 240_000 };
const labels = { isolated: "true" };
const isolation = networkPolicy("isolate", {
  podSelector: { matchLabels: labels },
  policyTypes: ["Ingress", "Egress"],
});

/** Each ping is a new connection, and prints a line that starts with the time if it passes. */
const knocking = (address: string) =>
  `while :; do ping -c1 -W1 ${address} >/dev/null && cat /proc/uptime; sleep 0.1; done`;

/** From the first line's time to the last one's. */
function spanOf(output: string): number {
  const times = [...output.matchAll(/^\d+\.\d+/gm)].map(Number);
  return (times.at(-1) ?? 0) - (times[0] ?? 0);
}

const isCut = (client: KubePod, server: KubePod) =>
  eventually(async () => !(await connects(client, server.address, 80, 2)), patience);

async function newPod({ cluster }: EnforcerSite, client: KubePod): Promise<number> {
  const pod = await cluster.startPod("new", { node: "vm", labels, command: ["sh", "-c", knocking(client.address)] });
  await eventually(async () => (await pod.attempt(["ping", "-c1", "-W2", client.address])).status === 1, patience);
  const span = spanOf(await cluster.kubectl(["logs", "new"]));
  await cluster.kubectl(["delete", "pod", "new"]);
  return span;
}

async function restart({ cluster }: EnforcerSite, client: KubePod, server: KubePod): Promise<number> {
  const knocks = client.spawn(knocking(server.address));
  await cluster.kubectl(["delete", "pod", "--namespace=kube-system", "--selector=k8s-app=kube-network-policies"]);
  await isCut(client, server);
  return spanOf((await knocks.stop()).output);
}

async function openConnection({ cluster }: EnforcerSite, client: KubePod, server: KubePod): Promise<number> {
  await cluster.kubectl(["delete", "networkpolicy", "isolate"]);
  await eventually(() => connects(client, server.address), patience);
  const stream = await openStream(client, server.address);
  await cluster.apply(isolation);
  const before = spanOf(stream.output());
  await eventually(async () => !(await flows(stream)), patience);
  return spanOf((await stream.stop()).output) - before;
}

export default async function benchmark(): Promise<Row[]> {
  if (skipped("the enforcer in a virtual machine", ...needsEnforcer)) return [];
  const site = await EnforcerSite.create();
  try {
    const server = await site.startPod("server", { node: "vm", labels });
    const client = await site.startPod("client", { node: "far" });
    await site.cluster.apply(isolation);
    await site.configured().up();
    const figures = {
      "up with no change": await secondsOf(() => site.stack.up()),
      "unfiltered: a new pod, from the start of its container": await medianOf(3, () => newPod(site, client)),
      "unfiltered: a node whose enforcer restarts": await medianOf(3, () => restart(site, client, server)),
      "unfiltered: an open connection after a new deny": await medianOf(3, () => openConnection(site, client, server)),
    };
    return Object.entries(figures).map(([work, seconds]) => ({ work, figure: showSeconds(seconds) }));
  } finally {
    await site.dispose();
  }
}
