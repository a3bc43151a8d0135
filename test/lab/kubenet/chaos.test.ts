import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Pair } from "../../../packages/core/insights/tables";
import { pairsOf } from "../../../packages/core/records";
import { planKubenet } from "../../../packages/kubenet/plan";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { holdAt, killAll, phases, settled } from "../../support/rollout";
import { linuxRoot, skipped } from "../../support/skip";

const seed = Number(process.env.PODNET_CHAOS_SEED ?? 7);
const numRuns = Number(process.env.PODNET_CHAOS_STEPS ?? 5);
const relays = ["a", "b"];
const names = [...relays, "c", "d"];

type Event = (mesh: LabMesh, name: string) => unknown;

/** Each is followed by `up`. Only `a` and `b` are sure to stay and to be dialled, as they are the relays. */
const changes: Record<string, Event> = {
  "leaves or joins": async (mesh, name) => {
    await mesh.discardPod(name);
    if (name in mesh.args.nodes && !relays.includes(name)) mesh.drop(name);
    else mesh.enlist(mesh.host(name), { index: names.indexOf(name) + 1 });
  },
  "rotates its key": (mesh, name) => (mesh.node(name).keyVersion = (mesh.node(name).keyVersion ?? 1) + 1),
  "changes its port": (mesh, name) => (mesh.node(name).listenPort = (mesh.node(name).listenPort ?? 51820) + 1),
  "changes its index": async (mesh, name) => {
    await mesh.discardPod(name);
    mesh.node(name).index += 4;
  },
  "goes behind NAT or comes out": (mesh, name) => {
    const behindNat = !relays.includes(name) && !mesh.node(name).behindNat;
    Object.assign(mesh.node(name), { behindNat, relays: behindNat ? relays : undefined });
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
  // If it is a relay, the others need its standby.
  "is dead for a while": async (mesh, name) => {
    await mesh.discardPod(name);
    await mesh.host(name).stop();
    const nodes = Object.keys(mesh.args.nodes).filter((other) => other !== name);
    await eventually(async () => expect(await mesh.brokenPairs({ nodes, seconds: 1 })).toEqual([]));
    await mesh.host(name).start();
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

/** Each takes the place of `up`, which must undo it. */
const mishaps: Record<string, Event> = {
  "gets a port that is blocked": async (mesh, name) => {
    const { listenPort } = mesh.node(name);
    const paths = Object.values(planKubenet(mesh.args).nodes[name]?.peers ?? {});
    if (!paths.some(({ via }) => via === "tunnel")) return;
    const rules = (verb: string) =>
      `iptables ${verb} INPUT -p udp --dport 4999 -j DROP; iptables ${verb} OUTPUT -p udp --sport 4999 -j DROP`;
    await mesh.host(name).run(rules("-A"));
    mesh.node(name).listenPort = 4999;
    expect(await mesh.configured.upFailure()).toContain(
      "The change is rolled back: every host is on its last configuration.",
    );
    expect(await mesh.brokenPairs()).toEqual([]);
    await mesh.host(name).run(rules("-D"));
    mesh.node(name).listenPort = listenPort;
  },
  "rotates its key, and Pulumi is killed": async (mesh, name) => {
    const keyVersion = (mesh.node(name).keyVersion ?? 1) + 1;
    const hold = await holdAt(mesh.host(name), phases[keyVersion % phases.length] ?? "stage");
    mesh.node(name).keyVersion = keyVersion;
    const up = mesh.configured.startUp();
    await hold.reached();
    await killAll(up);
    await hold.release();
    await settled(mesh);
    await mesh.stack.pulumi(["cancel", "--yes"]);
    await mesh.up();
  },
};

/** The pairs that an event on this node is not about: it is neither one of their ends nor their relay. */
function bystanders(mesh: LabMesh, name: string): Pair[] {
  const { nodes } = planKubenet(mesh.args);
  return [...pairsOf(Object.keys(nodes))].filter(([a, b]) => {
    const { relay, fallback } = nodes[a]?.peers[b] ?? {};
    return ![a, b, relay, fallback?.relay].includes(name);
  });
}

const runs = [
  { rollout: "steps", kinds: Object.keys({ ...changes, ...faults }) },
  { rollout: "atomic", kinds: Object.keys({ ...changes, ...faults, ...mishaps }) },
] as const;

describe.skipIf(skipped("random changes and faults", linuxRoot)).each(runs)(
  `with $rollout, all pods reach each other and no bystander loses a ping (seed ${seed})`,
  ({ rollout, kinds }) => {
    let mesh: LabMesh;
    const events = fc.noBias(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...kinds)));

    async function live(event: string, name: string): Promise<void> {
      await (changes[event] ?? faults[event] ?? mishaps[event])?.(mesh, name);
      if (event in faults) await eventually(async () => expect(await mesh.brokenPairs({ seconds: 1 })).toEqual([]));
      if (!(event in changes)) return;
      const { rack } = mesh.args.zones ?? {};
      setZone(mesh, Object.keys(rack?.interfaces ?? {}), rack?.fallback);
      await mesh.up();
    }

    beforeAll(async () => {
      mesh = await LabMesh.create({ a: 1, b: 2, c: 3, d: 4 });
      await mesh.lab.cable("eno2", [...mesh.hosts.values()]);
      setZone(mesh, ["a", "b"]);
      for (const name of ["c", "d"]) Object.assign(mesh.node(name), { behindNat: true, relays });
      mesh.args.rollout = rollout;
      await mesh.up();
    });
    afterAll(() => mesh.dispose());

    it.each([["a", "is dead for a while"], ...fc.sample(events, { seed, numRuns })])(
      "after %s %s",
      async (name, drawn) => {
        const event = name in mesh.args.nodes ? drawn : "leaves or joins";
        expect(await mesh.lossesDuring(() => live(event, name), bystanders(mesh, name))).toEqual([]);
        expect(await mesh.brokenPairs()).toEqual([]);
        // A pair's return to its first relay may cost it a ping, which the next event is not to blame for.
        for (const node of Object.keys(mesh.args.nodes))
          await eventually(async () => expect(await mesh.host(node).run("kubenet status")).not.toContain("relay b"));
      },
    );
  },
);
