import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const seed = Number(process.env.PODNET_CHAOS_SEED ?? 7);
const numRuns = Number(process.env.PODNET_CHAOS_STEPS ?? 5);
const names = ["a", "b", "c", "d"];

type Event = (mesh: LabMesh, name: string) => unknown;

/** Each is followed by `up`. Only `a` is sure to stay, and to be dialled. */
const changes: Record<string, Event> = {
  "leaves or joins": async (mesh, name) => {
    await mesh.discardPod(name);
    if (name in mesh.args.nodes && name !== "a") mesh.drop(name);
    else mesh.enlist(mesh.host(name), { index: names.indexOf(name) + 1 });
  },
  "rotates its key": (mesh, name) => (mesh.node(name).keyVersion = (mesh.node(name).keyVersion ?? 1) + 1),
  "changes its port": (mesh, name) => (mesh.node(name).listenPort = (mesh.node(name).listenPort ?? 51820) + 1),
  "changes its index": async (mesh, name) => {
    await mesh.discardPod(name);
    mesh.node(name).index += 4;
  },
  "goes behind NAT or comes out": (mesh, name) => {
    const behindNat = name !== "a" && !mesh.node(name).behindNat;
    Object.assign(mesh.node(name), { behindNat, relay: behindNat ? "a" : undefined });
  },
  "leaves or joins the zone": (mesh, name) => {
    const { rack } = mesh.args.zones ?? {};
    const members = Object.keys(rack?.interfaces ?? {});
    setZone(
      mesh,
      members.includes(name) ? members.filter((member) => member !== name) : [...members, name],
      !rack?.fallback,
    );
  },
  "is rebuilt": async (mesh, name) => {
    await mesh.discardPod(name);
    await mesh.host(name).rebuild();
    mesh.node(name).instanceId = mesh.host(name).hostKey;
  },
};

/** The hosts mend these alone. */
const faults: Record<string, Event> = {
  reboots: async (mesh, name) => {
    await mesh.discardPod(name);
    await mesh.host(name).reboot();
  },
  "loses its tunnel": (mesh, name) => mesh.host(name).run("ip link del kube-wg0"),
  "loses its routes": (mesh, name) => mesh.host(name).run("ip route flush proto 107; ip link set eno2 down"),
  "loses its rules": (mesh, name) => mesh.host(name).run("iptables -F; iptables -P FORWARD DROP"),
};

function setZone(mesh: LabMesh, members: string[], fallback = false): void {
  const interfaces = Object.fromEntries(
    members.filter((name) => name in mesh.args.nodes).map((name) => [name, "eno2"]),
  );
  mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces, fallback } };
}

describe.skipIf(skipped("random changes and faults", linuxRoot))(`all pods reach each other (seed ${seed})`, () => {
  let mesh: LabMesh;
  const kinds = Object.keys({ ...changes, ...faults });
  const events = fc.noBias(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...kinds)));

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3, d: 4 });
    await mesh.lab.cable("eno2", [...mesh.hosts.values()]);
    setZone(mesh, ["a", "b"]);
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it.each(fc.sample(events, { seed, numRuns }))("after %s %s", async (name, drawn) => {
    const event = name in mesh.args.nodes ? drawn : "leaves or joins";
    await (changes[event] ?? faults[event])?.(mesh, name);
    if (event in changes) {
      const { rack } = mesh.args.zones ?? {};
      setZone(mesh, Object.keys(rack?.interfaces ?? {}), rack?.fallback);
      await mesh.up();
      expect(await mesh.brokenPairs()).toEqual([]);
    } else {
      await eventually(async () => expect(await mesh.brokenPairs({ seconds: 1 })).toEqual([]));
    }
  });
});
