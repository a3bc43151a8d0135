// Calico's own programs, run by real kubelets from the objects that the component wrote. docs/calico.md lists them.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { planCalico } from "../../../packages/calico/plan";
import { everyFeature, ranges, system } from "../../engine/calico/support";
import { Etcd } from "../../support/calico";
import type { KubePod } from "../../support/cluster";
import { eventually, type Host, reaches, sourceSeenBy, startPing } from "../../support/lab";
import { hasBird, hasPrograms, programAt } from "./images";
import { isSkipped, Pair, patiently } from "./pair";

describe.skipIf(isSkipped)("Calico's programs on the Kubernetes datastore", () => {
  const pair = new Pair();
  const first = { cidr: "10.233.64.0/19" };
  const v6 = { cidr: "fd00:10::/56" };
  let left: KubePod, right: KubePod;

  beforeAll(() => pair.create());
  afterAll(() => pair.site.dispose());

  it("find nothing wrong with the objects of any feature", async () => {
    const { pools, peers, filters, bgpConfiguration, felixConfiguration } = planCalico(everyFeature);
    const objects = [...pools, ...peers, ...filters, bgpConfiguration, felixConfiguration].map((object) => ({
      apiVersion: "projectcalico.org/v3",
      kind: object?.kind,
      metadata: { name: object?.name },
      spec: object?.spec,
    }));
    const validate = (list: object[]) =>
      pair.site.lab.attempt([programAt("calicoctl"), "validate", "--filename=-"], { stdin: JSON.stringify(list) });
    expect((await validate(objects)).output).toContain(`Successfully validated ${objects.length}`);
    expect((await validate([{ ...objects[0], spec: { cidr: "169.254.0.0/16" } }])).status).not.toBe(0);
  });

  it("carry pods' packets over VXLAN, in both families and at the full MTU", async () => {
    const typha = hasPrograms("calico-typha") ? { tls: { generateOn: "a" } } : undefined;
    await pair.up({ podCidrV6: v6.cidr, pools: { first, v6 }, underlayMtu: 1500, typha });
    [left, right] = await pair.startPods("first");

    for (const address of [right.address, right.address6]) {
      expect(await reaches(left, address, { size: 1430, seconds: 30 })).toBe(true);
    }
    expect(await left.run("ip link show eth0")).toContain("mtu 1430");
    expect(await pair.a.run(["ip", "route", "get", right.address])).toContain("vxlan.calico");
    expect(await sourceSeenBy(right, left)).toBe(left.address);
    expect(await sourceSeenBy(await pair.site.lab.addMachine("outside"), left)).toBe(pair.a.address);
  });

  it("obey a NetworkPolicy", () => pair.expectPolicyToCut(left, right));

  it("lack no right, make up no pool, and rewrite nothing of ours", async () => {
    expect(await pair.complaints()).toEqual([]);
    expect(await pair.b.run("calicoctl.sh get ippools | cut -d ' ' -f 1 | xargs")).toBe("NAME first v6\n");
    expect(
      (await pair.stack.preview({ args: ["--refresh"] })).changes.filter((change) => !change.startsWith("refresh")),
    ).toEqual([]);
  });

  it("give new pods addresses from a second pool, while the old pods go on", async () => {
    await pair.up({ pools: { first: { ...first, disabled: true }, next: { cidr: "10.233.96.0/19" }, v6 } });
    const [, migrated] = await pair.startPods("next");
    expect(Number(migrated.address.split(".")[2])).toBeGreaterThanOrEqual(96);
    await eventually(() => reaches(left, migrated.address), patiently);
    await eventually(() => reaches(left, right.address), patiently);
  });

  it("lose no packet when another stack adopts them, and see a leftover variable as empty", async () => {
    const { cluster } = pair.site;
    const agent = ["--namespace=kube-system", "daemonset/calico-node"];
    await cluster.kubectl(["set", "env", ...agent, "--containers=calico-node", "FELIX_CHAININSERTMODE=Append"]);
    await cluster.kubectl(["rollout", "status", ...agent]);
    const ping = await startPing(left, right.address, { intervalMs: 100 });

    pair.stack = await pair.site.addStack();
    await pair.up({
      adopt: true,
      felix: { chainInsertMode: "Insert", defaultEndpointToHostAction: "Accept" },
      cni: { bandwidth: false },
    });
    expect(await cluster.kubectl(["exec", ...agent, "--", "env"])).toMatch(/^FELIX_CHAININSERTMODE=$/m);
    expect((await ping.stop()).lost).toBe(0);
  });

  it.runIf(hasBird)("route without a tunnel through a reflector, and peer with a router", async () => {
    const router = await pair.site.lab.addHost("router");
    const session = `local as 65000; neighbor ${pair.a.address} as 64600; password "sesame 1"; import all;`;
    await pair.startRouter(router, `protocol bgp { ${session} }`);
    await pair.up({ backend: "bird", bgp: { asNumber: 64600 } });

    const tor = { address: router.address, asNumber: 65000, password: "sesame 1", filters: ["no-first"], adopt: false };
    const plain = { encapsulation: "none" as const };
    await pair.up({
      pools: { first: { ...first, ...plain, disabled: true }, next: { cidr: "10.233.96.0/19", ...plain }, v6 },
      bgp: {
        asNumber: 64600,
        advertise: { clusterIps: true },
        filters: { "no-first": { export: [{ action: "reject", ...first }], adopt: false } },
      },
      nodes: { ...pair.args.nodes, a: { ...pair.args.nodes?.a, routeReflectorClusterId: "244.0.0.1", peers: { tor } } },
    });
    await eventually(async () => {
      expect(await pair.a.run(["ip", "route", "get", right.address])).toContain(`via ${pair.b.address} dev eth0`);
      expect(await reaches(left, right.address)).toBe(true);
      const learnt = await router.run("ip route show proto bird");
      expect(learnt).toContain(ranges.serviceCidr);
      const thirdOctets = [...learnt.matchAll(/^10\.233\.(\d+)/gm)].map(([, octet]) => Number(octet));
      expect(Math.min(...thirdOctets)).toBeGreaterThanOrEqual(96);
      expect(thirdOctets.length).toBeGreaterThanOrEqual(2);
    }, patiently);
  });
});

describe.skipIf(isSkipped)("Calico's programs on etcd", () => {
  const pair = new Pair();

  beforeAll(() => pair.create());
  afterAll(() => pair.site.dispose());

  it("carry pods' packets, keep a node's AS number, and obey a NetworkPolicy", async () => {
    const etcd = await Etcd.create(pair.site.lab);
    await etcd.start();
    const { cert, key } = await etcd.authority.issue("client", "/CN=calico");
    await pair.up({
      etcd: { endpoints: [etcd.endpoint], pem: { ca: etcd.authority.own.cert, cert, key } },
      nodes: { ...pair.args.nodes, b: { ...pair.args.nodes?.b, asNumber: 65002 } },
    });
    const [left, right] = await pair.startPods("pod");
    expect(await reaches(left, right.address, { seconds: 30 })).toBe(true);
    await pair.expectPolicyToCut(left, right);

    expect(await pair.a.run("calicoctl.sh get node b --output=wide")).toMatch(/65002 +192\.0\.2\.\d+\/24/);
    expect(pair.stack.stateText()).not.toContain(key.split("\n")[1]);
    expect(await pair.site.cluster.list("crd", system)).toEqual([]);
    expect(await pair.complaints()).toEqual([]);
  });

  it.runIf(hasBird)("keep the mesh until BIRD, asked over SSH, has the session that replaces it", async () => {
    const pools = { "default-pool": { cidr: ranges.podCidr, encapsulation: "none" as const } };
    expect(await pair.trying({ pools }).previewFailure()).toContain('set `backend: "bird"`');
    // The mesh of 3.32.1 takes a node with no AS number to have that of whichever node peers with it.
    await pair.up({ backend: "bird", nodes: { ...pair.args.nodes, a: { ...pair.args.nodes?.a, asNumber: 64512 } } });
    expect(await pair.up({ pools })).not.toMatch(/SKIPPED|verify:|BGP session/);

    const router = await pair.site.lab.addHost("router");
    const bgp = { peers: { tor: { address: router.address, asNumber: 65000, required: true } } };
    const output = await pair.trying({ bgp, rolloutTimeoutSeconds: 10 }).upFailure();
    expect(output).toMatch(/bgp\.nodeMesh: stays on.* no session to 192\.0\.2\.\d+ \(\w+\) is established on/);

    const session = ({ address }: Host, asNumber: number) =>
      `protocol bgp { local as 65000; neighbor ${address} as ${asNumber}; import all; export all; }`;
    await pair.startRouter(router, `${session(pair.a, 64512)} ${session(pair.b, 65002)}`);
    expect(await pair.up({ bgp })).not.toMatch(/SKIPPED|verify:|BGP session/);
    expect(await pair.a.run("calicoctl node status")).not.toContain("mesh");
  });

  it("refuse to remove a pool that pods use", async () => {
    const output = await pair
      .trying({ podCidr: "10.9.0.0/16", pools: { next: { cidr: "10.9.0.0/16" } } })
      .previewFailure();
    expect(output).toContain("pools.default-pool: cannot be removed, as 2 addresses of 10.233.64.0/18 are in use");
  });
});
