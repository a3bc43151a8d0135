import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type KubePod, needsCluster } from "../../support/cluster";
import { FlannelCluster } from "../../support/flannel";
import { eventually, type Machine, type Shell, sourceSeenBy, startPing } from "../../support/lab";
import { skipped } from "../../support/skip";

/** Opens a TCP connection to an echo server, and returns a check of whether it still carries a line there and back. */
async function openConnection(client: Shell, address: string, name: string): Promise<() => Promise<void>> {
  const pipe = `/run/${name}.pipe`;
  await client.run(["mkfifo", pipe]);
  const connection = client.spawn(`socat - TCP:${address} 0<>${pipe}`);
  let lines = 0;
  const echoes = async () => {
    await client.run(`echo line ${++lines} 1<>${pipe}`);
    await connection.waitFor(new RegExp(`line ${lines}\n`), { timeout: 20_000 });
  };
  await eventually(() => client.run(`ss -Htn state established dst ${address} | grep .`));
  await echoes();
  return echoes;
}

describe.skipIf(skipped("Kubernetes on flannel", ...needsCluster))("kubelets and kube-proxy on flannel", () => {
  const service = "10.96.0.80";
  let site: FlannelCluster;
  let outside: Machine;
  let web: KubePod, client: KubePod;
  let connections: (() => Promise<void>)[];

  const answers = (from: Shell, address: string) =>
    eventually(async () => expect(await from.run(["curl", "-fsm3", `http://${address}/`])).toBe("hello\n"), {
      timeout: 90_000,
    });

  async function everythingAnswers(): Promise<void> {
    const [a, b] = [site.mesh.host("a"), site.mesh.host("b")];
    for (const from of [web, client, a, b]) await answers(from, service);
    await answers(outside, `${a.address}:8080`);
    await answers(outside, `${b.address}:30080`);
    expect(await sourceSeenBy(web, client)).toBe(client.address);
    expect(await sourceSeenBy(outside, client)).toBe(b.address);
    for (const echoes of connections) await echoes();
  }

  async function losslessUp(): Promise<void> {
    const ping = await startPing(client, web.address);
    await site.mesh.up();
    expect(await ping.stop()).toMatchObject({ lost: 0 });
  }

  beforeAll(async () => {
    site = await FlannelCluster.create(["a", "b"], { kubelets: true });
    const { cluster, mesh } = site;
    outside = await mesh.lab.addMachine("outside");
    await site.onAll("iptables -P FORWARD DROP");
    await Promise.all(["a", "b"].map((name) => cluster.waitUntilReady(name)));
    const command = ["sh", "-c", "mkdir -p /www && echo hello >/www/index.html && exec httpd -f -h /www"];
    const containers = [
      { name: "main", image: "localhost/busybox:lab", command, ports: [{ containerPort: 80, hostPort: 8080 }] },
    ];
    [web, client] = await Promise.all([
      cluster.startPod("web", { node: "a", labels: { app: "web" }, spec: { containers } }),
      cluster.startPod("client", { node: "b" }),
    ]);
    const ports = [
      { name: "web", port: 80, nodePort: 30080 },
      { name: "echo", port: 7 },
    ];
    const spec = { type: "NodePort", clusterIP: service, selector: { app: "web" }, ports };
    await cluster.apply({ apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec });
    await answers(client, service);

    for (const server of [web, outside]) await server.spawn("socat -d -d TCP-LISTEN:7,fork PIPE").waitFor(/listening/);
    const targets = { pod: web.address, service, outside: outside.address };
    connections = await Promise.all(
      Object.entries(targets).map(([name, address]) => openConnection(client, `${address}:7`, name)),
    );
    await openConnection(mesh.host("b"), `${web.address}:7`, "host");
    await site.import();
  });
  afterAll(() => site.dispose());

  it("keep their pods, Services, host ports and open connections through the take-over", async () => {
    await losslessUp();
    expect(await site.mesh.host("b").run(`ip route get ${web.address}`)).toContain("dev kube-wg0");
    await everythingAnswers();
  });

  it("keep adopt for as long as flanneld runs", async () => {
    site.mesh.args.adopt = false;
    expect(await site.mesh.configured.upFailure()).toContain("flanneld still runs. Delete flannel's DaemonSet");
  });

  it("keep all that when adopt is removed, which leaves nothing of flannel in the kernel", async () => {
    const fromFlannelAddress = () => site.mesh.host("b").run("ss -Htn state established src 10.244.1.0");
    expect(await fromFlannelAddress()).toContain(`${web.address}:7`);
    await site.stopFlannel();
    await losslessUp();
    expect(await fromFlannelAddress()).toBe("");
    const state = await site.onAll(
      "ip link; ip rule; ip route show table all; iptables-save; ls /etc/cni/net.d /var/lib/kubenet",
    );
    expect(state.join()).not.toMatch(/flannel|5183/i);
    await everythingAnswers();
    expect(await site.mesh.stack.podnet("status")).toMatchObject({ code: 0 });
  });

  it("release the address and the host port of a pod that flannel started", async () => {
    const held = () => site.mesh.host("a").run("ls /var/lib/cni/networks/cbr0; iptables -t nat -S");
    expect(await held()).toMatch(/^10\.244\.0\.2$[^]*--dport 8080/m);
    await site.cluster.kubectl(["delete", "pod", "web"]);
    await eventually(async () => expect(await held()).not.toMatch(/^10\.244\.0\.|--dport 8080/m));
    const fresh = await site.cluster.startPod("fresh", { node: "a" });
    expect(await sourceSeenBy(fresh, client)).toBe(client.address);
  });
});
