// Checks of, and changes to, a Calico that carries traffic: its own programs on three real kubelets, with no SSH.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { CalicoEncapsulation, CalicoNetworkArgs } from "../../../packages/calico/args";
import { system } from "../../engine/calico/support";
import type { KubePod } from "../../support/cluster";
import { eventually, type Host, reaches, startPing } from "../../support/lab";
import { hasBird } from "./images";
import { isSkipped, Pair, patiently } from "./pair";

const v6 = { cidr: "fd00:10::/56" };
const poolsWith = (encapsulation: CalicoEncapsulation) => ({ first: { cidr: "10.233.64.0/19", encapsulation }, v6 });
const briefly = { rolloutTimeoutSeconds: 10 };

describe.skipIf(isSkipped)("a Calico that runs", () => {
  const pair = new Pair();
  let left: KubePod, right: KubePod, c: Host, router: Host;

  async function block(host: Host, rule: string, program = "iptables"): Promise<void> {
    await host.run(`${program} -t raw -I PREROUTING ${rule}`);
    onTestFinished(async () => {
      await host.run(`${program} -t raw -D PREROUTING ${rule}`);
    });
  }

  /** Returns the pings that a change loses, of ten a second. docs/calico.md has the figures that this prints. */
  async function lostIn(what: string, change: () => Promise<unknown>): Promise<number> {
    const ping = await startPing(left, right.address, { intervalMs: 100 });
    await change();
    const { lost, longestGapMs } = await ping.stop();
    console.log(`${what}: ${lost} pings lost, longest gap ${longestGapMs} ms`);
    expect(await reaches(left, right.address)).toBe(true);
    return lost;
  }

  const lostInUp = (what: string, changes: Partial<CalicoNetworkArgs>) => lostIn(what, () => pair.up(changes));

  beforeAll(async () => {
    await pair.create();
    [c, router] = await Promise.all([pair.site.lab.addHost("c"), pair.site.lab.addHost("router")]);
    await pair.join(c);
    pair.args = { ...pair.args, nodes: undefined, ssh: undefined };
  });
  afterAll(() => pair.site.dispose());

  it("passes packets as soon as `up` is green, and keeps nothing of the check", async () => {
    const output = await pair.up({ podCidrV6: v6.cidr, pools: poolsWith("vxlan"), underlayMtu: 1500 });
    expect(output).not.toMatch(/SKIPPED|verify:/);
    [left, right] = await pair.startPods("first");
    expect(await reaches(left, right.address, { size: 1430, seconds: 30 })).toBe(true);
    expect(await pair.site.cluster.list("pod", { ...system, selector: "k8s-app=calico-probe" })).toEqual([]);
    expect(await pair.site.objects("globalnetworkpolicies")).toEqual({});
    expect(Object.keys(await pair.site.objects("tiers")).join()).not.toContain("podnet");
  });

  it("fails `up` while UDP 4789 is blocked on one node, with the pair and the port", async () => {
    await block(c, "-p udp --dport 4789 -j DROP");
    const output = await pair.trying(briefly).upFailure();
    expect(output).toMatch(
      /no packet passes from 10\.233\.\S+ on b to 10\.233\.\S+ on c\. Let UDP 4789 \(VXLAN\) pass/,
    );
    expect(output).toContain(`between b (${pair.b.address}) and c (${c.address})`);
    expect(output).not.toMatch(/on a to|from fd00:10:/);
  });

  it("fails `up` while only IPv6 is blocked", async () => {
    await block(c, "-p udp --dport 4789 -j DROP", "ip6tables");
    const output = await pair.trying(briefly).upFailure();
    expect(output).toMatch(/no packet passes from fd00:10:\S+ on b to fd00:10:\S+ on c/);
    expect(output).not.toMatch(/from 10\.233/);
  });

  it("fails `up` while only large packets are lost", async () => {
    await block(c, "-p udp --dport 4789 -m length --length 1400:65535 -j DROP");
    expect(await pair.trying(briefly).upFailure()).toMatch(/small packets pass from .* on b .* 1430 bytes, do not/);
  });

  it("stays green under policies that deny everything", async () => {
    const apiVersion = "crd.projectcalico.org/v1";
    const deny = [{ action: "Deny" }];
    const spec = {
      tier: "strict",
      order: 0,
      selector: "all()",
      types: ["Ingress", "Egress"],
      ingress: deny,
      egress: deny,
    };
    const objects = [
      { apiVersion, kind: "Tier", metadata: { name: "strict" }, spec: { order: 0 } },
      { apiVersion, kind: "GlobalNetworkPolicy", metadata: { name: "strict.deny" }, spec },
    ];
    await pair.site.cluster.apply(objects);
    await eventually(async () => !(await reaches(left, right.address)), patiently);
    expect(await pair.up({})).not.toMatch(/SKIPPED|verify:/);
    expect(await reaches(left, right.address)).toBe(false);
    await pair.site.cluster.kubectl(["delete", "--filename=-"], {
      stdin: objects.map((o) => JSON.stringify(o)).join("\n"),
    });
    await eventually(() => reaches(left, right.address), patiently);
  });

  it("refuses to remove a pool that pods use", async () => {
    const output = await pair.trying({ pools: { next: { cidr: "10.233.96.0/19" }, v6 } }).upFailure();
    expect(output).toContain("pools.first: cannot be removed, as 3 addresses of 10.233.64.0/19 are in use");
    expect(Object.keys(await pair.site.objects("ippools"))).toEqual(["first", "v6"]);
  });

  it("fails `up` if no pool serves any node", async () => {
    const pools = { first: { ...poolsWith("vxlan").first, nodeSelector: "rack == 'typo'" }, v6 };
    expect(await pair.trying({ pools }).upFailure()).toContain("pools: give pods an address on no node");
    await pair.up({});
  });

  describe.runIf(hasBird)("with BIRD", () => {
    it("leaves VXLAN in two steps, and not in one", async () => {
      expect(await pair.trying({ pools: poolsWith("none") }).previewFailure()).toContain('set `backend: "bird"`');
      expect(await lostInUp("BIRD starts beside VXLAN", { backend: "bird" })).toBe(0);
      await lostInUp("vxlan to none", { backend: undefined, pools: poolsWith("none") });
      expect(await pair.a.run(["ip", "route", "get", right.address])).toContain(`via ${pair.b.address} dev eth0`);
    });

    it("keeps the mesh, and loses nothing, while the first peer does not answer", async () => {
      const bgp = { peers: { tor: { address: router.address, asNumber: 64512 } } };
      const lost = await lostIn("a first peer that never answers", async () => {
        const output = await pair.trying({ ...briefly, bgp }).upFailure();
        expect(output).toMatch(/bgp\.nodeMesh: stays on.* no session to 192\.0\.2\.\d+ \(\w+\) is established on/);
      });
      expect(lost).toBe(0);
    });

    it("warns of that peer beside the mesh, and fails if it is required", async () => {
      const tor = { address: router.address, asNumber: 64512 };
      const down = `bgp.peers.tor: the BGP session to ${router.address} is not established on a (`;
      expect(await pair.trying({ ...briefly, bgp: { nodeMesh: true, peers: { tor } } }).up()).toContain(down);
      const bgp = { nodeMesh: true, peers: { tor: { ...tor, required: true } } };
      expect(await pair.trying({ ...briefly, bgp }).upFailure()).toContain(down);
    });

    it("turns the mesh off once the peer answers, and on again", async () => {
      const client = ({ address }: Host) =>
        `protocol bgp { local as 64512; neighbor ${address} as 64512; rr client; import all; export all; }`;
      await pair.startRouter(router, [pair.a, pair.b, c].map(client).join("\n"));
      await lostInUp("the mesh goes off", { bgp: { peers: { tor: { address: router.address, asNumber: 64512 } } } });
      expect((await pair.site.specs("bgpconfigurations")).default).toMatchObject({ nodeToNodeMeshEnabled: false });
      await lostInUp("the mesh comes on, and the peer goes", { bgp: undefined });
    });

    it("moves from the mesh to a reflector", async () => {
      await lostInUp("a first reflector", { nodes: { b: { routeReflectorClusterId: "244.0.0.1" } } });
      await lostInUp("the last reflector goes", { nodes: undefined });
    });

    it("goes back to VXLAN in two steps, and not in one", async () => {
      expect(await pair.trying({ pools: poolsWith("vxlan") }).previewFailure()).toContain('uses: ["tunnel"]');
      const uses = ["tunnel" as const];
      const tunnels = {
        cidr: "172.31.0.0/24",
        blockSize: 32,
        encapsulation: "vxlan" as const,
        natOutgoing: false,
        uses,
      };
      expect(await lostInUp("VXLAN starts beside BIRD", { pools: { ...poolsWith("none"), tunnels } })).toBe(0);
      await lostInUp("none to vxlan", { pools: { ...poolsWith("vxlan"), tunnels } });
      // Pulumi deletes last, so the nodes change their tunnels' addresses after the first `up` has ended.
      await lostIn("the tunnels' pool goes", () => pair.up({ pools: poolsWith("vxlan") }).then(() => pair.up({})));
      expect(await pair.a.run(["ip", "route", "get", right.address])).toContain("vxlan.calico");
    });
  });
});
