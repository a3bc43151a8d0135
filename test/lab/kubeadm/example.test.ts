import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { canGetGo } from "../../../tools/toolchain";
import { isReady, needsCluster } from "../../support/cluster";
import { eventually, generateKey, type Host } from "../../support/lab";
import { networkOf } from "../../support/mesh";
import { requirement, skipped } from "../../support/skip";
import { secret } from "../../support/stack";
import { KubeadmSite } from "./site";

const needs = [...needsCluster, requirement(canGetGo(), "Go, to build etcd")];

// One cluster goes through its life, so each test starts where the last one has ended.
describe.skipIf(skipped("the kubeadm example", ...needs))("examples/kubeadm", () => {
  let site: KubeadmSite;
  let control: Host, worker: Host, home: Host;
  /** All that Pulumi has printed, and the hosts' process lists while kubeadm ran. */
  const seen: string[] = [];
  let tokens: string[] = [];

  const noted = async (output: Promise<string>) => {
    seen.push(await output);
    return output;
  };
  const up = (...replaced: string[]) =>
    noted(site.configured.up({ args: replaced.map((name) => `--replace=**::${name}`) }));
  const upFailure = () => noted(site.configured.upFailure());
  const stepsIn = (output: string) => [
    ...new Set(output.match(/(?<=remote:Command )(init|[a-z]+\/join)(?= (creat|updat))/g)),
  ];

  const nodeNames = async () => (await site.list("node")).map(({ metadata }) => metadata.name);
  const bootstrapTokens = async () =>
    (await site.list("secret")).filter(({ type }) => type === "bootstrap.kubernetes.io/token");
  const runningContainers = (host: Host) => host.run("ctr --namespace k8s.io tasks list | grep RUNNING | sort");
  const settled = () =>
    eventually(async () => expect((await site.list("pod")).filter((pod) => !isReady(pod))).toEqual([]), {
      timeout: 180_000,
    });
  const expectReset = async (host: Host) => {
    expect(await host.run("find /etc/kubernetes -type f ! -name prepare-node.sh")).toBe("");
    expect(await host.run("ls /var/lib")).not.toContain("podnet-kubeadm");
    expect(await runningContainers(host)).toBe("");
    expect(await host.run("ip -o link")).not.toContain("kube-wg0");
  };
  /** What the controller manager does once a kubelet has been silent for 50 s. */
  const declareDead = (node: string) => {
    const patch = JSON.stringify({ status: { conditions: [{ type: "Ready", status: "Unknown" }] } });
    return site.kubectl(["patch", "node", node, "--subresource=status", `--patch=${patch}`]);
  };

  /** Runs an `up` in which kubeadm is killed when it has written its files, and is about to start the kubelet. */
  async function upCutShortOn(host: Host): Promise<void> {
    const trap = `#!/bin/sh
      [ "$*" = "restart kubelet" ] || exec /usr/bin/systemctl "$@"
      ps axww >/run/processes; rm "$0"; kill -KILL $PPID`;
    await host.writeFile("/usr/local/sbin/systemctl", trap, "755");
    expect(await upFailure()).toMatch(/status 137|kubeadm join has failed/);
    expect(await noted(host.readFile("/run/processes"))).toMatch(/kubeadm (init|join)/);
  }

  beforeAll(async () => {
    site = await KubeadmSite.create();
    const behind = await site.lab.addNat("router");
    [control, worker, home] = await Promise.all([
      site.addHost("control"),
      site.addHost("worker", { debian: 13 }),
      site.addHost("home", { behind }),
    ]);
    site.enlist("control", control, { index: 1 });
    site.enlist("worker", worker, { index: 2 });
  });
  afterAll(() => site.dispose());

  it("builds a cluster, after an init that was cut short", async () => {
    await upCutShortOn(control);
    expect(stepsIn(await up())).toEqual(["init", "worker/join"]);
    await site.fetchKubeconfig();

    const nodes = await site.list("node");
    expect(nodes.map((node) => [node.status.addresses[0]?.address, node.spec.podCIDR, isReady(node)])).toEqual([
      ["10.244.0.1", undefined, true],
      ["10.244.0.2", undefined, true],
    ]);
    await settled();
    expect(await worker.run("iptables -t nat -S")).toMatch(/! -s 10\.244\.0\.0\/16 .* -j KUBE-MARK-MASQ/);
    const agents = (await site.list("pod")).filter(({ metadata }) => metadata.name.startsWith("kube-network-policies"));
    expect(agents.map(({ spec }) => spec.nodeName).sort()).toEqual(["control", "worker"]);
    expect(await bootstrapTokens()).toEqual([]);
    expect((await site.configured.preview()).changes).toEqual([]);
  });

  it("joins a node behind NAT and no other, after a join that was cut short", async () => {
    await site.startApp("web", "worker", "mkdir /www; echo hello >/www/index.html; exec httpd -f -vv -h /www");
    await site.kubectl(["expose", "replicaset", "web", "--port=80"]);
    const before = await Promise.all([control, worker].map(runningContainers));

    site.enlist("home", home, { index: 3, behindNat: true });
    await upCutShortOn(home);
    expect(stepsIn(seen.at(-2) ?? "")).toEqual(["home/join"]);
    const invitations = await bootstrapTokens();
    const field = (name: string) => invitations.map(({ data }) => Buffer.from(data[name] ?? "", "base64").toString());
    const hoursLeft = field("expiration").map((time) => Math.round((Date.parse(time) - Date.now()) / 3_600_000));
    expect(hoursLeft).toEqual([24, 24]);
    tokens = field("token-secret");
    expect(new Set(tokens).size).toBe(2);

    // What the controller manager does a day later.
    await site.kubectl(["delete", "secrets", "--namespace=kube-system", "--selector=pulumi-podnet/join-token"]);
    expect(stepsIn(await up("invite"))).toEqual(["home/join"]);
    expect(await Promise.all([control, worker].map(runningContainers))).toEqual(before);
    expect(await bootstrapTokens()).toEqual([]);

    // It says goodbye over the network, some time after it is told to end.
    const farewell = "sleep 3; timeout 5 wget -q -O - http://web.default.svc.cluster.local/goodbye; exit";
    const pod = await site.startApp("client", "home", `trap '${farewell}' TERM; echo started; sleep 9999 & wait`, 30);
    expect(await site.kubectl(["logs", pod])).toBe("started\n");
    const fetch = ["timeout", "5", "wget", "-q", "-O", "-", "http://web.default.svc.cluster.local/"];
    await eventually(async () => expect(await site.kubectl(["exec", pod, "--", ...fetch])).toBe("hello\n"));
  });

  it("resets nothing for a new SSH key, or a new address of the control plane", async () => {
    await settled();
    const hosts = [control, worker, home];
    const before = await Promise.all(hosts.map(runningContainers));
    const { privateKey, publicKey } = await generateKey(path.join(site.lab.folder, "next-key"));
    for (const host of hosts) await host.writeFile("/home/admin/.ssh/authorized_keys", publicKey);
    site.config.sshKey = secret(privateKey);
    site.enlist("control", control, { index: 1, host: control.address6 });

    expect(await noted(site.configured.previewText())).not.toMatch(/to (replace|delete)/);
    await up();
    expect(await Promise.all(hosts.map(runningContainers))).toEqual(before);
    expect(await site.fetchKubeconfig()).toContain(`https://[${control.address6}]:6443`);
    expect(await nodeNames()).toEqual(["control", "home", "worker"]);
  });

  it("refuses a change that kubeadm cannot make, before the network changes", async () => {
    const before = await networkOf(worker);
    site.config.podCidr = "10.245.0.0/16";
    expect(await upFailure()).toContain("kubeadm init cannot change a cluster");
    delete site.config.podCidr;
    expect(await networkOf(worker)).toEqual(before);
  });

  it("drains and resets nothing on a machine that a mistaken config names", async () => {
    const before = await Promise.all([control, worker].map(runningContainers));
    const foreign = { cluster_id: "other" };
    for (const script of ["drain", "init"]) {
      expect(await site.refusalOf(script, "create", control, { ...foreign, node: "control" })).toMatch(/another stack/);
      expect(await site.refusalOf(script, "create", worker, { node: "worker" })).toMatch(/is a worker/);
    }
    expect(await site.refusalOf("join", "create", worker, { ...foreign, node: "worker" })).toMatch(/another stack/);
    const swapped = { node: "home", address: "10.244.0.3" };
    expect(await site.refusalOf("join", "update", worker, swapped)).toMatch(/still the Node worker/);
    expect(await Promise.all([control, worker].map(runningContainers))).toEqual(before);
  });

  it("keeps a node and its network while a disruption budget blocks the drain", async () => {
    const spec = { minAvailable: 1, selector: { matchLabels: { app: "client" } } };
    await site.apply({ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "client" }, spec });
    const before = await Promise.all([control, worker, home].map(networkOf));
    site.drop("home");
    site.config.drainTimeout = "2s";

    expect(await upFailure()).toMatch(/disruption budget[^]*home could not be drained/);
    expect(await Promise.all([control, worker, home].map(networkOf))).toEqual(before);
    expect(await site.kubectl(["get", "node", "home", "--no-headers"])).toMatch(/^home +Ready /);
  });

  it("drains a node and deletes it before its network goes, and leaves a stranger's Node alone", async () => {
    await site.kubectl(["delete", "poddisruptionbudget", "client"]);
    await site.apply({ apiVersion: "v1", kind: "Node", metadata: { name: "stranger" } });
    delete site.config.drainTimeout;
    // A rollout stages its files before it changes anything.
    const nodesAtRollout = control.spawn(`
      until [ -d /var/lib/kubenet/staged ] || [ -d /var/lib/kubenet/trial ]; do sleep 0.02; done
      kubectl --kubeconfig=/etc/kubernetes/admin.conf get nodes --output=name`);

    expect(stepsIn(await up())).toEqual([]);
    expect((await nodesAtRollout.done).stdout).toBe("node/control\nnode/stranger\nnode/worker\n");
    expect(await site.kubectl(["logs", "replicaset/web"])).toMatch(/10\.244\.3\.\d+.*goodbye/);
    expect(await control.run("wg show all allowed-ips")).not.toContain("10.244.3.0/24");
    await expectReset(home);
    await site.kubectl(["delete", "node/stranger", "replicaset/client"]);
  });

  it("does not take a blank machine for the control plane", async () => {
    expect(await site.refusalOf("drain", "update", home, { node: "control" })).toMatch(/has no cluster/);
    expect(await site.refusalOf("init", "create", home, { node: "control" })).toMatch(/has no cluster/);
  });

  it("takes the removed machine back, joins a renamed one, and survives a replaced reset step", async () => {
    site.enlist("home", home, { index: 3, behindNat: true });
    site.drop("worker");
    site.enlist("renamed", worker, { index: 2 });
    expect(await up("control/reset", "kubeconfig")).toMatch(/control\/reset deleted original/);
    expect(await nodeNames()).toEqual(["control", "home", "renamed"]);
    await site.startApp("after-rename", "renamed", "exec sleep 9999");
  });

  it("joins a rebuilt machine, lets go of a dead one, and follows a new index", async () => {
    await Promise.all([home.rebuild(), worker.stop()]);
    await site.install(home);
    await home.writeFile(
      "/home/admin/.ssh/authorized_keys",
      await control.readFile("/home/admin/.ssh/authorized_keys"),
    );
    await Promise.all(["home", "renamed"].map(declareDead));
    site.enlist("home", home, { index: 3, behindNat: true, instanceId: "second" });
    site.enlist("renamed", worker, { index: 2, offline: true });
    await up();
    await site.startApp("after-rebuild", "home", "exec sleep 9999");

    site.drop("renamed");
    site.enlist("home", home, { index: 4, behindNat: true, instanceId: "second" });
    await up();
    const addresses = (await site.list("node")).map(({ status }) => status.addresses[0]?.address);
    expect(addresses).toEqual(["10.244.0.1", "10.244.0.4"]);
  });

  it("has shown no secret", async () => {
    const kubeconfig = await site.fetchKubeconfig();
    const credentials = [...kubeconfig.matchAll(/-data":"([^"]{80})/g)].map(([, start = ""]) => start);
    expect([tokens.map(({ length }) => length), credentials.length]).toEqual([[16, 16], 3]);
    const exposed = [...seen, site.configured.stateText()].join();
    expect([...tokens, ...credentials].filter((text) => exposed.includes(text))).toEqual([]);
  });

  it("resets every machine on destroy", async () => {
    await site.configured.destroy();
    await Promise.all([control, home].map(expectReset));
    expect(await control.run("ls -A /var/lib/etcd")).toBe("");
  });
});
