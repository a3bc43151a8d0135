// What pods notice: throughput beside the Ansible role's, and how long a change or a fault interrupts them.
import { ansibleBaseline, playRole } from "../support/ansible-baseline";
import { type Cable, eventually, reaches, startPing } from "../support/lab";
import { forbidDialling, LabMesh } from "../support/mesh";
import { linuxRoot, skipped } from "../support/skip";
import { median, secondsOf, showSeconds, using } from "./measure";
import type { Row } from "./row";

const rack = { transferCidr: "172.18.191.0/24", interfaces: { a: "eno2", z: "eno2" } };

/** `a` reaches `b` by a tunnel, and `z` by a zone. */
async function threeHosts(): Promise<LabMesh & { cable: Cable }> {
  const mesh = await LabMesh.create({ a: 1, b: 2, z: 3 }, { debian: 12 });
  mesh.args.zones = { rack };
  return Object.assign(mesh, { cable: await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("z")]) });
}

async function megabits(mesh: LabMesh, peer: string): Promise<number> {
  const [client, server] = [await mesh.pod("a"), await mesh.pod(peer)];
  await server.spawn("iperf3 --server --one-off --forceflush").waitFor(/listening/);
  const report = await client.run(["iperf3", "--json", "--time", "1", "--client", server.address]);
  return (
    (JSON.parse(report) as { end: { sum_received: { bits_per_second: number } } }).end.sum_received.bits_per_second /
    1e6
  );
}

/** Runs differ by a tenth, so each of ours is set against the role's next to it, and the two take turns to go first. */
async function compare(work: string, ours: LabMesh, theirs: LabMesh, peer: string): Promise<Row> {
  const runs: { mine: number; baseline: number }[] = [];
  while (runs.length < 40) {
    runs.push({ mine: await megabits(ours, peer), baseline: await megabits(theirs, peer) });
    runs.push({ baseline: await megabits(theirs, peer), mine: await megabits(ours, peer) });
  }
  const share = 100 * median(runs.map(({ mine, baseline }) => mine / baseline));
  const figure = `${median(runs.map(({ mine }) => mine)).toFixed(0)} Mbit/s, ${share.toFixed(1)}%`;
  return { work, figure, target: "95% of the role's", met: share >= 95 };
}

async function throughput(ours: LabMesh, theirs: LabMesh): Promise<Row[]> {
  await ours.up();
  await playRole(theirs.lab, theirs.args);
  const rows = [
    await compare("pod to pod, tunnel", ours, theirs, "b"),
    await compare("pod to pod, zone", ours, theirs, "z"),
  ];
  // The role's hosts have no NAT rule, so they track no connections. Ours do, and so does any node with kube-proxy.
  for (const host of theirs.hosts.values())
    await host.run("iptables -t nat -A POSTROUTING -s 172.18.0.0/16 ! -d 172.18.0.0/16 -j MASQUERADE");
  const alike = [
    await compare("tunnel, when the role's hosts masquerade too", ours, theirs, "b"),
    await compare("zone, when the role's hosts masquerade too", ours, theirs, "z"),
  ];
  return [...rows, ...alike.map(({ work, figure }) => ({ work, figure }))];
}

async function interruptions(mesh: LabMesh & { cable: Cable }): Promise<Row[]> {
  const [a, b] = [mesh.host("a"), mesh.host("b")];
  const name = (address: string) => a.run(`sed -i /b.example/d /etc/hosts; echo ${address} b.example >>/etc/hosts`);
  await name(b.address);
  await mesh.host("z").run(`echo ${b.address} b.example >>/etc/hosts`);
  mesh.node("b").endpoint = "b.example";
  await mesh.up();

  const ping = await startPing(await mesh.pod("a"), (await mesh.pod("b")).address);
  mesh.node("b").keyVersion = 2;
  await mesh.up();
  const rows: Row[] = [
    { work: "gap of a node whose key is rotated", figure: showSeconds((await ping.stop()).longestGapMs / 1000) },
  ];

  const repair = async (fault: string, target: string, cause: () => Promise<unknown>) => {
    const pod = await mesh.pod("a");
    // Just after a run is the worst time: the timer starts over.
    await Promise.all([...mesh.hosts.values()].map((host) => host.run("systemctl start kubenet.service")));
    const seconds = await secondsOf(async () => {
      await cause();
      await eventually(() => reaches(pod, target, { seconds: 1 }), { timeout: 200_000 });
    });
    rows.push({ work: `repair after ${fault}`, figure: showSeconds(seconds), target: "30 s", met: seconds <= 30 });
  };
  const [byTunnel, byZone] = ["172.18.2.254", "172.18.3.254"];
  const silenceOldAddress = `ip address add 192.0.2.44/24 dev eth0; iptables -A OUTPUT -s ${b.address} -d ${a.address} -j DROP`;

  await repair("a deleted tunnel", byTunnel, () => a.run("ip link del kube-wg0"));
  await repair("a deleted route", byTunnel, () => a.run("ip route del 172.18.0.0/16"));
  await repair("a flushed firewall", byTunnel, () => a.run("iptables -P FORWARD DROP; iptables -F"));
  await repair("a flapped zone NIC", byZone, () => a.run("ip link set eno2 down; ip link set eno2 up"));
  await repair("a peer's reboot", byTunnel, () => b.reboot());
  await forbidDialling(b, a);
  await mesh.discardPod("a");
  await a.run("sed -i /b.example/d /etc/hosts; rm /var/lib/kubenet/endpoints");
  await a.reboot();
  await repair("a name that did not resolve at boot", byTunnel, () => name(b.address));
  await b.run("iptables -F OUTPUT");
  mesh.args.zones = { rack: { ...rack, fallback: true } };
  await mesh.up();
  await repair("a dead zone cable, with fallback", byZone, () => mesh.cable.unplug(mesh.host("z")));
  await repair("a DNS endpoint that moved", byTunnel, () =>
    Promise.all([b.run(silenceOldAddress), name("192.0.2.44")]),
  );
  return rows;
}

export default async function benchmark(): Promise<Row[]> {
  if (skipped("the benchmarks of traffic", linuxRoot)) return [];
  const speeds = skipped("the comparison with Ansible", ansibleBaseline)
    ? []
    : await using(threeHosts(), (ours) => using(threeHosts(), (theirs) => throughput(ours, theirs)));
  return [...speeds, ...(await using(threeHosts(), interruptions))];
}
