import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Cluster, needsCluster } from "../../support/cluster";
import type { KubePod } from "../../support/cluster/kube-pod";
import { eventually, type Machine, reaches, type Shell, sourceSeenBy } from "../../support/lab";
import { connectExternalPeer, LabMesh, makeWireGuardKey } from "../../support/mesh";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("Kubernetes on the mesh", ...needsCluster))(
  "a cluster that is networked by the mesh alone",
  () => {
    const ranges = { podCidr: "172.18.0.0/16", serviceCidr: "172.18.192.0/18" };
    const service = "172.18.200.80";
    let mesh: LabMesh;
    let cluster: Cluster;
    let outside: Machine;
    let web: KubePod, neighbour: KubePod, remote: KubePod;

    const answers = (client: Shell, address: string) =>
      eventually(async () => expect(await client.run(["curl", "-fsm3", `http://${address}/`])).toBe("hello\n"), {
        timeout: 90_000,
      });

    beforeAll(async () => {
      mesh = await LabMesh.create({ a: 101, b: 102 });
      outside = await mesh.lab.addMachine("outside");
      const laptop = await mesh.lab.addHost("laptop");
      const { privateKey, publicKey } = await makeWireGuardKey(laptop);
      // The laptop connects to one node, and the Service's pod runs on the other.
      Object.assign(mesh.args, ranges, { externalPeers: { laptop: { index: 200, publicKey, relay: "b" } } });
      mesh.hosts.set("laptop", laptop);
      [cluster] = await Promise.all([Cluster.create(mesh.lab, ranges), mesh.up()]);

      const { nodes, externalPeers } = await mesh.outputs();
      await connectExternalPeer(laptop, externalPeers.laptop?.config ?? "", privateKey);
      await Promise.all(
        ["a", "b"].map((name) => cluster.join(mesh.host(name), { nodeIp: nodes[name]?.tunnelAddress, cniPlugins: [] })),
      );
      await Promise.all(["a", "b"].map((name) => cluster.waitUntilReady(name)));

      const command = ["sh", "-c", "mkdir -p /www && echo hello >/www/index.html && exec httpd -f -h /www"];
      const containers = [
        { name: "main", image: "localhost/busybox:lab", command, ports: [{ containerPort: 80, hostPort: 8080 }] },
      ];
      [web, neighbour, remote] = await Promise.all([
        cluster.startPod("web", { node: "a", labels: { app: "web" }, spec: { containers } }),
        cluster.startPod("neighbour", { node: "a" }),
        cluster.startPod("remote", { node: "b" }),
      ]);
      const spec = { clusterIP: service, selector: { app: "web" }, ports: [{ port: 80 }] };
      await cluster.apply({ apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec });
    });
    afterAll(() => mesh.dispose());

    it("gives pods addresses by the node's index, and shows each the other's", async () => {
      expect([web.address, remote.address]).toEqual([expect.stringMatching(/^172\.18\.101\./), "172.18.102.2"]);
      expect(await reaches(remote, web.address, { size: 1420 })).toBe(true);
      expect(await sourceSeenBy(web, remote)).toBe(remote.address);
      expect(await sourceSeenBy(outside, remote)).toBe(remote.host.address);
    });

    it("serves a Service inside the pod range to its own pod, other pods, hosts and an external peer", async () => {
      for (const client of [web, neighbour, remote, mesh.host("a"), mesh.host("b"), mesh.host("laptop")])
        await answers(client, service);
      expect(await remote.run("curl -skm10 -o /dev/null -w %{http_code} https://172.18.192.1/livez")).toMatch(
        /^(200|401|403)$/,
      );
    });

    it("serves a host port under FORWARD DROP", async () => {
      await mesh.host("a").run("iptables -P FORWARD DROP");
      await answers(outside, `${mesh.host("a").address}:8080`);
    });

    it("serves a Service where FORWARD ends in REJECT, with kube-proxy's rules ahead of ours", async () => {
      const b = mesh.host("b");
      await b.run("iptables -D FORWARD -j KUBENET-FORWARD; iptables -A FORWARD -j REJECT; kubenet sync");
      expect(await b.run("iptables -S FORWARD")).toMatch(/KUBE-FORWARD\n[^]*KUBENET-FORWARD\n.* -j REJECT .*\n$/);
      await answers(remote, service);
    });

    it("starts pods under a containerd that reads other folders", async () => {
      await mesh.host("b").run(`
        printf '[plugins."io.containerd.grpc.v1.cri".cni]\\nbin_dir = "/srv/cni/bin"\\nconf_dir = "/srv/cni/net.d"\\n' \\
          >>/etc/containerd/config.toml
        systemctl restart containerd`);
      const { output } = await mesh.stack.podnet("status");
      expect(output).toContain("containerd does not find the CNI plugins");
      expect(output).toContain("containerd reads CNI files in /srv/cni/net.d, which has none of the mesh");

      mesh.node("b").instanceId = "new-folders";
      await mesh.up();
      await answers(await cluster.startPod("late", { node: "b" }), service);
      expect((await mesh.stack.podnet("status")).code).toBe(0);
    });

    it("takes the tunnel address as the node's", async () => {
      expect(await cluster.kubectl(["get", "node", "b", "-o", "jsonpath={.status.addresses[0].address}"])).toBe(
        "172.18.0.102",
      );
      expect(await web.run("curl -skm10 -o /dev/null -w %{http_code} https://172.18.0.102:10250/")).toMatch(/^40\d$/);
    });

    it("still lets a pod reach itself through its Service after a reboot", async () => {
      await mesh.host("a").reboot();
      await answers(remote, service);
      await answers(await cluster.pod("web"), service);
      await answers(await cluster.pod("neighbour"), service);
    });
  },
);
