// A real API server and a real host. The Nodes are objects only, and netmaster is the fake.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { Cluster, needsCluster } from "../../support/cluster";
import { Fakes } from "../../support/contiv/fakes";
import { addContivHost, askNetmaster, attachPod } from "../../support/contiv/hosts";
import { selfSignedPair } from "../../support/key-pair";
import { eventually, type Host, Lab } from "../../support/lab";
import { skipped } from "../../support/skip";
import { secret, TestStack } from "../../support/stack";
import { base, master } from "../../unit/contiv/args";

const namespace = "kube-system";
const everywhere = ["contiv-netplugin", "contiv-ovs"];
const onMasters = ["contiv-api-proxy", "contiv-etcd", "contiv-netmaster", ...everywhere];

const objects = {
  tenants: { red: {} },
  networks: { blue: { subnet: "10.240.0.0/24" }, pink: { tenant: "red", subnet: "10.241.0.0/24" } },
  endpointGroups: { web: { network: "blue" }, db: { network: "pink" } },
};
const movedBlue = { subnet: "10.250.0.0/24" };

describe.skipIf(skipped("ContivNetwork's life", ...needsCluster))("ContivNetwork's life", () => {
  const fakes = new Fakes();
  let lab: Lab;
  let cluster: Cluster;
  let host: Host;
  let stack: TestStack;
  let tls: { certificate: string; key: string };

  const configure = (changes: object) =>
    stack.configure({
      contiv: {
        ...base,
        verify: false,
        ssh: { privateKey: secret(lab.ssh.privateKey) },
        nodes: { m1: master(host.address) },
        apiProxy: { tls: { ...tls, key: secret(tls.key) }, adminPassword: secret("a-supplied-password") },
        ...changes,
      },
    });

  async function appsOn(node: string): Promise<string[]> {
    const pods = await cluster.list("pod", { namespace });
    return pods.flatMap((pod) => (pod.spec.nodeName === node ? [pod.metadata.labels["k8s-app"] ?? ""] : [])).sort();
  }
  const generations = () => cluster.kubectl(["get", "ds", "-A", "-o=jsonpath={.items[*].metadata.generation}"]);

  beforeAll(async () => {
    lab = await Lab.create();
    [cluster, host, tls] = await Promise.all([Cluster.create(lab), addContivHost(lab, "m1"), selfSignedPair()]);
    stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig });
    await fakes.serveOn(host, { etcd: true });
    cluster.startFakeKubelet();
    const role = "node-role.kubernetes.io/master";
    await cluster.addFakeNode("m1", { labels: { [role]: "" }, taints: [{ key: role, effect: "NoSchedule" }] });
  });
  afterAll(async () => {
    fakes.close();
    await stack.dispose();
    await cluster.dispose();
    await lab.dispose();
  });

  test("bad args are one error with every problem", async () => {
    const output = await configure({ acceptEndOfLife: false, containerRuntime: "crio" }).previewFailure();
    expect(output).toMatch(/ContivNetwork "contiv" has 2 problems:\s+- acceptEndOfLife: .*\s+- containerRuntime: /);
    expect(output).not.toMatch(/^\s+at /m);
  });

  test("up creates the role's objects, and a second preview is empty and shows no secret", async () => {
    await configure(objects).up();
    await eventually(async () => expect(await appsOn("m1")).toEqual(onMasters));
    expect(await cluster.exists("configmap", "contiv-config", { namespace })).toBe(true);
    expect(await host.readFile("/var/contiv/auth_proxy_key.pem")).toBe(tls.key);
    expect(parseAllDocuments(await host.readFile("/etc/kubernetes/contiv/contiv.yaml"))).toHaveLength(7);

    const { changes, text } = await stack.preview();
    expect(changes).toEqual([]);
    for (const hidden of ["a-supplied-password", "PRIVATE KEY"]) expect(text + stack.stateText()).not.toContain(hidden);
  });

  test("the accounts can read what Contiv watches, and no more", async () => {
    const can = (account: string, verb: string, resource: string, group = "") =>
      cluster.can({ serviceAccount: `${namespace}/contiv-${account}`, verb, resource, group });
    for (const account of ["netmaster", "netplugin"]) {
      expect(await can(account, "watch", "networkpolicies", "networking.k8s.io")).toBe(true);
      expect(await can(account, "get", "pods")).toBe(true);
      expect(await can(account, "watch", "endpoints")).toBe(account === "netplugin");
      expect(await can(account, "watch", "services")).toBe(account === "netplugin");
      expect(await can(account, "update", "nodes")).toBe(false);
      expect(await can(account, "get", "secrets")).toBe(false);
    }
  });

  test("a new worker, even a tainted one, gets its etcd proxy with no change to any manifest", async () => {
    const before = await generations();
    await cluster.addFakeNode("w1", { taints: [{ key: "dedicated", effect: "NoExecute" }] });
    await eventually(async () => expect(await appsOn("w1")).toEqual(["contiv-etcd-proxy", ...everywhere]));
    expect(await generations()).toBe(before);

    const { changes } = await configure({
      ...objects,
      nodes: { m1: master(host.address), w1: { host: "192.0.2.21" } },
    }).preview();
    expect(changes).toEqual([
      "create contiv/w1/check",
      "create contiv/w1/check/attempt",
      "create contiv/w1/cleanup",
      "create contiv/w1/prepare",
      "create contiv/w1/prepare/attempt",
      "update contiv",
    ]);
  });

  test("a network in use is explained and left whole", async () => {
    const detach = await attachPod(host, "shop-0", "default:blue");
    fakes.netmaster.changes.length = 0;
    const output = await configure({ ...objects, networks: { ...objects.networks, blue: movedBlue } }).upFailure();
    expect(output).toMatch(/networks\/default:blue is in use.*shop-0/);
    expect(fakes.netmaster.changes).toEqual([]);
    await detach();
  });

  test("a free network is replaced, removed objects go in order, and a setting rolls only its pods", async () => {
    const changed = { networks: { blue: movedBlue }, endpointGroups: { web: objects.endpointGroups.web } };
    await configure({ ...changed, logLevels: { netmaster: "debug" } }).up();
    expect(await askNetmaster(host, "/api/v1/networks/default:blue/")).toMatchObject(movedBlue);
    expect(fakes.netmaster.changes).toEqual([
      "DELETE endpointGroups/default:web",
      "DELETE networks/default:blue",
      "POST networks/default:blue",
      "POST endpointGroups/default:web",
      "DELETE endpointGroups/red:db",
      "DELETE networks/red:pink",
      "DELETE tenants/red",
    ]);
    const rolled = await cluster.kubectl([
      "get",
      "ds",
      "-A",
      "-o=jsonpath={.items[?(@.metadata.generation>1)].metadata.name}",
    ]);
    expect(rolled).toBe("contiv-netmaster");
  });

  test("destroy empties the cluster, and pods on the default network do not block it", async () => {
    await attachPod(host, "coredns-0", "default:default-net");
    await stack.destroy();
    const kinds = "ds,cm,secret,sa,clusterrole,clusterrolebinding";
    expect(await cluster.kubectl(["get", kinds, "-A", "-o=name"])).not.toContain("contiv");
  });
});
