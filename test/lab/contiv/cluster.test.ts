// Real kubelets run the DaemonSets, and the etcd in them is real. Contiv's own programs are stand-ins.
import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Cluster, needsCluster } from "../../support/cluster";
import { Fakes } from "../../support/contiv/fakes";
import { addContivHost, canLogIn } from "../../support/contiv/hosts";
import { addContivImages } from "../../support/contiv/images";
import { eventually, type Host, Lab } from "../../support/lab";
import { skipped } from "../../support/skip";
import { secret, TestStack } from "../../support/stack";
import { base, master } from "../../unit/contiv/args";

const controlPlane = { "node-role.kubernetes.io/control-plane": "" };
const certificateFile = "/var/contiv/auth_proxy_cert.pem";

const etcd = (host: Host, route: string, ...flags: string[]) =>
  host.run(["curl", "-fsS", "--max-time", "10", ...flags, `http://127.0.0.1:6666/v2/${route}`]);

async function membersSeenBy(host: Host): Promise<string[]> {
  const { members } = JSON.parse(await etcd(host, "members")) as { members: { name: string }[] };
  return members.map(({ name }) => name).sort();
}

describe.skipIf(skipped("Contiv on real nodes", ...needsCluster))("Contiv on real nodes", () => {
  const fakes = new Fakes();
  let lab: Lab;
  let cluster: Cluster;
  let stack: TestStack;
  let images: Record<string, string>;
  let m1: Host, m2: Host, worker: Host;
  let certificate: string;

  function configure(masters: Host[], workers: Host[]): TestStack {
    const nodes = Object.fromEntries([
      ...masters.map((host) => [host.name, master(host.address)] as const),
      ...workers.map((host) => [host.name, { host: host.address }] as const),
    ]);
    const ssh = { user: "admin", privateKey: secret(lab.ssh.privateKey) };
    return stack.configure({ contiv: { ...base, containerRuntime: "containerd", images, ssh, nodes } });
  }

  beforeAll(async () => {
    lab = await Lab.create();
    const add = (name: string) => addContivHost(lab, name);
    [cluster, m1, m2, worker] = await Promise.all([Cluster.create(lab), add("m1"), add("m2"), add("w1")]);
    images = await addContivImages(cluster);
    stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig });
    await Promise.all([fakes.serveOn(m1), fakes.serveOn(m2)]);
    await Promise.all([cluster.join(m2, { labels: controlPlane, cniPlugins: [] }), cluster.join(worker)]);
  });
  afterAll(async () => {
    fakes.close();
    await stack.dispose();
    await cluster.dispose();
    await lab.dispose();
  });

  test("a first up ends with a working etcd, and a worker that was never dialled has its proxy", async () => {
    await configure([m2], []).up();
    await etcd(worker, "keys/greeting", "-XPUT", "-dvalue=from-the-worker");
    expect(await etcd(m2, "keys/greeting")).toContain("from-the-worker");
    expect(await worker.run("netctl")).toContain("stand-in");
    expect(JSON.parse(await worker.readFile("/etc/cni/net.d/1-contiv.conf"))).toMatchObject({ type: "contivk8s" });
    expect(await m2.run("stat -c %a /etc/contiv/etcd /var/lib/etcd/contiv-data /etc/kubernetes/contiv")).toBe(
      "750\n750\n755\n",
    );
    certificate = await m2.readFile(certificateFile);
    expect(new X509Certificate(certificate).checkIP(m2.address)).toBe(m2.address);
  });

  test("etcd answers nobody on the network who lacks a certificate", async () => {
    for (const url of ["http://%:6666/v2/keys", "https://%:6666/v2/keys", "https://%:6667/members"]) {
      expect((await worker.attempt(["curl", "-fk", url.replace("%", m2.address)])).status).not.toBe(0);
    }
    const member = "--cacert ca.crt --cert member.crt --key member.key";
    expect(await m2.run(`cd /etc/contiv/etcd; curl -f ${member} https://${m2.address}:6666/v2/keys`)).toContain(
      "greeting",
    );
  });

  test("a new control-plane node does not start an empty etcd in place of the only one", async () => {
    await cluster.join(m1, { labels: controlPlane });
    expect(await configure([m1], []).upFailure()).toContain("m1: no listed node has a running etcd");
    expect(await etcd(worker, "keys/greeting?quorum=true")).toContain("from-the-worker");
  });

  test("a new control-plane node joins etcd and gets the certificate, though it is now the first", async () => {
    await configure([m1, m2], [worker]).up();
    expect(await membersSeenBy(worker)).toEqual(["m1", "m2"]);
    expect(await etcd(m1, "keys/greeting")).toContain("from-the-worker");
    expect([await m1.readFile(certificateFile), await m2.readFile(certificateFile)]).toEqual([
      certificate,
      certificate,
    ]);
    expect(await worker.run("ls /var/contiv; ls -d /etc/contiv /var/lib/etcd 2>/dev/null || :")).toBe("");

    const { contiv } = await stack.outputs<{ contiv: { adminPassword: string } }>();
    expect(await canLogIn(m1, "admin", contiv.adminPassword)).toBe(true);
    expect(await canLogIn(m1, "admin", "admin")).toBe(false);
    const keyLine = (await m1.readFile("/var/contiv/auth_proxy_key.pem")).split("\n")[1] ?? "";
    for (const text of [contiv.adminPassword, keyLine, "PRIVATE KEY"]) expect(stack.stateText()).not.toContain(text);
  });

  test("the node that made the certificate can leave, and etcd goes on without it", async () => {
    await configure([m1], [worker]).up();
    await eventually(async () => expect(await membersSeenBy(worker)).toEqual(["m1"]));
    expect(await etcd(worker, "keys/greeting?quorum=true")).toContain("from-the-worker");
    expect(await m1.readFile(certificateFile)).toBe(certificate);
    expect(await m2.run("ls -d /var/contiv /opt/cni/bin/* 2>/dev/null || :")).toBe("");
  });

  test("destroy cleans the hosts, and keeps etcd's data", async () => {
    await stack.destroy();
    const ours = "/var/contiv /etc/contiv /run/contiv /var/lib/podnet /etc/cni/net.d/* /usr/local/bin/netctl";
    for (const host of [m1, worker]) expect(await host.run(`ls -d ${ours} 2>/dev/null || :`)).toBe("");
    expect(await m1.run("ls /var/lib/etcd/contiv-data/member")).toContain("wal");
  });
});
