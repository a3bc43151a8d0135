// What pods notice: throughput beside the Ansible role's, and how long a change or a fault interrupts them.
import { ansibleBaseline, playRole } from "../support/ansible-baseline";
import { type Cable, eventually, reaches, startPing } from "../support/lab";
import { LabMesh } from "../support/mesh";
import { linuxRoot, skipped } from "../support/skip";
import { median, secondsOf, showSeconds, using } from "./measure";
import type { Row } from "./row";

/** `a` reaches `b` by a tunnel, and `z` by a zone. */
async function threeHosts(fallback = false): Promise<LabMesh & { cable: Cable }> {
  const mesh = await LabMesh.create({ a: 1, b: 2, z: 3 });
  mesh.args.zones = { rack: { transferCidr: "172.18.191.0/24", interfaces: { a: "eno2", z: "eno2" }, fallback } };
  return Object.assign(mesh, { cable: await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("z")]) });
}

async function megabits(mesh: LabMesh, peer: string): Promise<number> {
  const [client, server] = [await mesh.pod("a"), await mesh.pod(peer)];
  await server.spawn("iperf3 --server --one-off --forceflush").waitFor(/listening/);
  const report = await client.run(["iperf3", "--json", "--time", "2", "--client", server.address]);
  return (
    (JSON.parse(report) as { end: { sum_received: { bits_per_second: number } } }).end.sum_received.bits_per_second /
    1e6
  );
}

async function throughput(ours: LabMesh, theirs: LabMesh): Promise<Row[]> {
  await ours.up();
  await playRole(theirs.lab, theirs.args);
  const rows: Row[] = [];
  for (const [path, peer] of Object.entries({ tunnel: "b", zone: "z" })) {
    // In turns, so that both see the same noise.
    const runs: [number, number][] = [];
    while (runs.length < 9) runs.push([await megabits(ours, peer), await megabits(theirs, peer)]);
    const [mine, baseline] = [median(runs.map(([a]) => a)), median(runs.map(([, b]) => b))];
    const figure = `${mine.toFixed(0)} Mbit/s, ${((100 * mine) / baseline).toFixed(0)}% of ${baseline.toFixed(0)}`;
    rows.push({ work: `pod to pod, ${path}`, figure, target: "95% of the role's", met: mine >= 0.95 * baseline });
  }
  return rows;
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

  const silenceOldAddress = `ip address add 192.0.2.44/24 dev eth0; iptables -A OUTPUT -s ${b.address} -d ${a.address} -j DROP`;
  const faults: [string, string, () => Promise<unknown>][] = [
    ["a deleted tunnel", "172.18.2.1", () => a.run("ip link del kube-wg0")],
    ["a flushed firewall", "172.18.2.1", () => a.run("iptables -P FORWARD DROP; iptables -F")],
    [
      "a flapped zone NIC",
      "172.18.3.1",
      () => a.run("ip link set eno2 down; ip link set eno2 up; ip address flush dev eno2"),
    ],
    ["a dead zone cable, with fallback", "172.18.3.1", () => mesh.cable.unplug(mesh.host("z"))],
    ["a peer's reboot", "172.18.2.1", () => b.reboot()],
    ["a DNS endpoint that moved", "172.18.2.1", () => Promise.all([b.run(silenceOldAddress), name("192.0.2.44")])],
  ];
  const pod = await mesh.pod("a");
  for (const [fault, target, cause] of faults) {
    // Just after a run is the worst time: the timer starts over.
    await Promise.all([...mesh.hosts.values()].map((host) => host.run("systemctl start kubenet.service")));
    const seconds = await secondsOf(async () => {
      await cause();
      await eventually(() => reaches(pod, target, { seconds: 1 }), { timeout: 200_000 });
    });
    rows.push({ work: `repair after ${fault}`, figure: showSeconds(seconds), target: "30 s", met: seconds <= 30 });
  }
  return rows;
}

export default async function benchmark(): Promise<Row[]> {
  if (skipped("the benchmarks of traffic", linuxRoot)) return [];
  const speeds = skipped("the comparison with Ansible", ansibleBaseline)
    ? []
    : await using(threeHosts(), (ours) => using(threeHosts(), (theirs) => throughput(ours, theirs)));
  return [...speeds, ...(await using(threeHosts(true), interruptions))];
}
