import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { KubePod } from "../../support/cluster";
import { needsEnforcer, networkPolicy, probeObjects } from "../../support/enforcer";
import { connects, EnforcerSite, flows, openStream } from "../../support/enforcer/site";
import { eventually, type Shell } from "../../support/lab";
import { skipped } from "../../support/skip";

const service = "172.18.200.80";
const patience = { timeout: 240_000, interval: 1000 };
const friends = { podSelector: { matchLabels: { role: "friend" } } };

describe.skipIf(skipped("NetworkPolicies on the mesh", ...needsEnforcer))("kube-network-policies on the mesh", () => {
  let site: EnforcerSite;
  let web: KubePod;
  /** Each is named after its way to `web`. */
  let pods: Record<"bridge" | "zone" | "zoneFriend" | "tunnel" | "tunnelFriend" | "tunnelTeam", KubePod>;

  /** Makes this the one policy on `web`. */
  const restrict = (rules: object) =>
    site.cluster.apply(
      networkPolicy("web", { podSelector: { matchLabels: { app: "web" } }, policyTypes: ["Ingress"], ...rules }),
    );

  async function those<Each extends Shell>(all: Record<string, Each>, passes: (one: Each) => Promise<boolean>) {
    const found = await Promise.all(
      Object.entries(all).map(async ([name, one]) => ((await passes(one)) ? [name] : [])),
    );
    return found.flat();
  }
  const admitted = (address = web.address, port = 80) => those(pods, (pod) => connects(pod, address, port));
  const settlesOn = (look: () => Promise<string[]>, names: string[]) =>
    eventually(async () => expect(await look()).toEqual(names), patience);

  beforeAll(async () => {
    site = await EnforcerSite.create();
    const { cluster } = site;
    await cluster.apply([
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "team", labels: { team: "blue" } } },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "web" },
        spec: { clusterIP: service, selector: { app: "web" }, ports: [{ port: 80 }] },
      },
      networkPolicy("default-deny", { podSelector: {}, policyTypes: ["Ingress", "Egress"] }, "kube-system"),
    ]);
    const labels = friends.podSelector.matchLabels;
    web = await site.startPod("web", { node: "vm", labels: { app: "web" } });
    pods = {
      bridge: await site.startPod("bridge", { node: "vm" }),
      zone: await site.startPod("zone", { node: "near" }),
      zoneFriend: await site.startPod("zone-friend", { node: "near", labels }),
      tunnel: await site.startPod("tunnel", { node: "far" }),
      tunnelFriend: await site.startPod("tunnel-friend", { node: "far", labels }),
      tunnelTeam: await site.startPod("tunnel-team", { node: "far", namespace: "team", labels }),
    };
  });
  afterAll(() => site.dispose());

  it("has a policy ignored while there is no enforcer", async () => {
    expect(await site.vm.run(["ip", "route", "get", pods.zone.address])).toContain("dev eno2");
    expect(await site.vm.run(["ip", "route", "get", pods.tunnel.address])).toContain("dev kube-wg0");
    await restrict({});
    await settlesOn(() => admitted(service), Object.keys(pods));
  });

  it("enforces once `up` is green, whose probes pass a default deny and leave nothing", async () => {
    await site.configured().up();
    expect(await admitted()).toEqual([]);
    await settlesOn(() => probeObjects(site.cluster), []);
  });

  it("admits by pod, across a zone and a tunnel, and through a Service", async () => {
    await restrict({ ingress: [{ from: [friends] }] });
    await settlesOn(admitted, ["zoneFriend", "tunnelFriend"]);
    await settlesOn(() => admitted(service), ["zoneFriend", "tunnelFriend"]);
  });

  it("admits by namespace", async () => {
    await restrict({ ingress: [{ from: [{ namespaceSelector: { matchLabels: { team: "blue" } } }] }] });
    await settlesOn(admitted, ["tunnelTeam"]);
  });

  it("admits by port", async () => {
    await restrict({ ingress: [{ ports: [{ port: 81 }] }] });
    await settlesOn(() => admitted(web.address, 81), Object.keys(pods));
    expect(await admitted()).toEqual([]);
  });

  it("admits by ipBlock", async () => {
    const ipBlock = { cidr: "172.18.0.0/22", except: ["172.18.1.0/24", `${pods.tunnel.address}/32`] };
    await restrict({ ingress: [{ from: [{ ipBlock }] }] });
    await settlesOn(admitted, ["bridge", "tunnelFriend", "tunnelTeam"]);
  });

  it("admits root on the pod's own node always, and other nodes by the tunnel network", async () => {
    const hosts = () => those(Object.fromEntries(site.mesh.hosts), (host) => connects(host, web.address));
    await restrict({});
    await settlesOn(hosts, ["vm"]);
    await restrict({ ingress: [{ from: [{ ipBlock: { cidr: "172.18.0.0/24" } }] }] });
    await settlesOn(hosts, ["near", "far", "vm"]);
    expect(await admitted()).toEqual([]);
  });

  it("limits where a pod may connect", async () => {
    await restrict({ policyTypes: ["Egress"], egress: [{ to: [friends] }] });
    await settlesOn(() => those(pods, (pod) => connects(web, pod.address)), ["zoneFriend", "tunnelFriend"]);
  });

  it("cuts an open connection that a new policy denies in both directions, and no other", async () => {
    await restrict({ ingress: [{}] });
    await settlesOn(admitted, Object.keys(pods));
    const [friend, stranger] = await Promise.all([
      openStream(pods.tunnelFriend, web.address),
      openStream(pods.tunnel, web.address),
    ]);
    await restrict({ policyTypes: ["Ingress", "Egress"], ingress: [{ from: [friends] }] });
    await eventually(async () => !(await flows(stranger)), patience);
    await eventually(() => flows(friend));
    await Promise.all([friend.stop(), stranger.stop()]);
  });

  it("leaves an open connection that only ingress denies, if the server keeps sending", async () => {
    const scans = async () => (await site.log()).split("Completed enforcing firewall policies").length;
    await restrict({ ingress: [{}] });
    await settlesOn(admitted, Object.keys(pods));
    const stream = pods.tunnel.spawn(`socat -u TCP:${web.address}:13 -`);
    await stream.waitFor(/\d\d:\d\d/);
    await restrict({});
    await settlesOn(admitted, []);
    // Any change of a policy asks for another scan of the open connections.
    const before = await scans();
    await restrict({ ingress: [{ from: [friends] }] });
    await eventually(async () => (await scans()) > before, patience);
    await eventually(() => flows(stream));
    await stream.stop();
  });

  it("drops new connections of selected pods alone while the enforcer is killed, and recovers", async () => {
    await restrict({ ingress: [{ from: [friends] }] });
    await settlesOn(admitted, ["zoneFriend", "tunnelFriend"]);
    await site.whileKilled(async () => {
      expect(await admitted()).toEqual([]);
      await settlesOn(() => admitted(pods.bridge.address), Object.keys(pods));
    });
    await settlesOn(admitted, ["zoneFriend", "tunnelFriend"]);
  });

  it("fails `up` on a node whose bridge bypasses netfilter", async () => {
    await site.vm.run("systemctl stop kubenet.timer; sysctl -w net.bridge.bridge-nf-call-iptables=0");
    const output = await site
      .configured()
      .upFailure()
      .finally(() => site.vm.run("kubenet sync; systemctl start kubenet.timer"));
    expect(output).toMatch(/a policy denies passes on vm\..*bridge-nf-call-iptables/);
  });

  it("keeps an open connection through a rolling update, although a policy denies new ones in its way back", async () => {
    await restrict({ policyTypes: ["Ingress", "Egress"], ingress: [{ from: [friends] }] });
    const stream = await openStream(pods.tunnelFriend, web.address);
    await site.configured({ failOpen: true, logVerdicts: true }).up();
    await eventually(() => flows(stream));
    await stream.stop();
  });

  it("logs its verdicts, and with failOpen lets all pass while the enforcer is killed", async () => {
    await settlesOn(admitted, ["zoneFriend", "tunnelFriend"]);
    expect(await site.log()).toContain("Packet denied by ingress policy");
    await site.whileKilled(() => settlesOn(admitted, Object.keys(pods)));
  });

  it("leaves no rule behind, once failOpen is off again", async () => {
    await site.configured().up();
    expect(await site.table()).toBe("table inet kube-network-policies");
    await site.stack.destroy();
    expect(await site.table()).toBe("");
    expect(await site.vm.run("nft list ruleset")).not.toMatch(/queue|podips/);
    await settlesOn(admitted, Object.keys(pods));
  });
});
