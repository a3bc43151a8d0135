// How long a pair behind NAT is cut off when its relay dies, and when that returns.
import { eventually, startPing } from "../support/lab";
import { LabMesh } from "../support/mesh";
import { linuxRoot, skipped } from "../support/skip";
import { showSeconds, using } from "./measure";
import type { Row } from "./row";

/** `x` and `y` reach each other through `a`, and else through `b`. */
async function gaps(mesh: LabMesh): Promise<Row[]> {
  for (const [name, index] of [
    ["x", 3],
    ["y", 4],
  ] as const) {
    const host = await mesh.lab.addHost(name, { debian: 12, behind: await mesh.lab.addNat(`${name}-nat`) });
    mesh.enlist(host, { index, behindNat: true, relays: ["a", "b"] });
  }
  await mesh.up();
  const [relay, x, y] = [mesh.host("a"), mesh.host("x"), mesh.host("y")];
  const gap = async (event: string, cause: () => Promise<unknown>, endsOn: string): Promise<Row> => {
    const ping = await startPing(await mesh.pod("x"), (await mesh.pod("y")).address);
    await Promise.all([x, y].map((host) => host.run("systemctl start kubenet.service")));
    await cause();
    await eventually(async () => {
      const [there, back] = [(await mesh.status("x")).peers.y, (await mesh.status("y")).peers.x];
      return [there, back].every((end) => end?.path === `relay ${endsOn}` && end.state !== "down");
    });
    const seconds = (await ping.stop()).longestGapMs / 1000;
    return { work: `gap when ${event}`, figure: showSeconds(seconds), target: "30 s", met: seconds <= 30 };
  };
  return [
    await gap("a relay dies", () => relay.stop(), "b"),
    await gap("that relay returns", () => relay.start(), "a"),
    await gap("one end loses the relay", () => y.run(`iptables -A OUTPUT -d ${relay.address} -j DROP`), "b"),
    await gap("that end has it again", () => y.run("iptables -F OUTPUT"), "a"),
  ];
}

export default async function benchmark(): Promise<Row[]> {
  if (skipped("the benchmark of relays", linuxRoot)) return [];
  return using(LabMesh.create({ a: 1, b: 2 }, { debian: 12 }), gaps);
}
