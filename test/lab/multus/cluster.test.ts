// Real Multus and whereabouts, run by the component's DaemonSets with its rights, over a KubenetMesh.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CniPluginsArgs } from "../../../packages/core/cni-plugins";
import type { MultusAttachmentOutputs, MultusAttachmentsArgs } from "../../../packages/multus";
import { annotationsFor } from "../../../packages/multus/plan/pod-networks";
import { toSpec } from "../../../packages/multus/spec";
import { Cluster, type KubePod, needsCluster } from "../../support/cluster";
import { serveCniPlugins } from "../../support/cni-release";
import { eventually, type Host, reaches } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { addImage, addressesOf, goToBuild, labImages, linkOf, MultusProgram, type Pods } from "../../support/multus";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("real Multus", ...needsCluster, goToBuild))("real Multus", () => {
  let mesh: LabMesh, cluster: Cluster, program: MultusProgram;
  let a: Host, b: Host;

  const logFile = "/var/log/whereabouts.log";
  const ranges = [{ range: "10.56.0.0/24", gateway: "10.56.0.1" }, { range: "fd00:56::/112" }];
  const storage = {
    macvlan: { master: "eno2" },
    ipam: { whereabouts: { ranges, logFile, logLevel: "debug" as const, leaderRetryPeriod: 200 } },
  };
  const common = { version: "4.3.0", images: labImages };

  const onBoth = (script: string) => Promise.all([a, b].map((host) => host.run(script)));
  const addressOf = async (pod: KubePod, link: string) => (await addressesOf(pod, link))[0] ?? "";
  const annotationsOf = async (name: string) =>
    (await program.stack.outputs<{ attachments: Record<string, MultusAttachmentOutputs> }>()).attachments[name]
      ?.annotations;
  const holders = () => cluster.kubectl(["get", "ippools", "-A", "-o", "jsonpath={..podref}"]);

  const moveRuntime = (host: Host, configDir: string, binDir: string) =>
    host.run(`
      sed -i '/\\.cni]$/,$d' /etc/containerd/config.toml
      printf '[plugins."io.containerd.grpc.v1.cri".cni]\\nconf_dir = "%s"\\nbin_dir = "%s"\\n' ${configDir} ${binDir} >>/etc/containerd/config.toml
      systemctl restart containerd`);

  async function expectPlainPodsStart(prefix: string) {
    const start = (node: string) => cluster.startPod(`${prefix}-${node}`, { node });
    const [first, second] = await Promise.all([start("a"), start("b")]);
    expect(await reaches(first, second.address)).toBe(true);
  }

  beforeAll(async () => {
    // b has Debian 13, whose containerd reads /usr/lib/cni unless told otherwise.
    mesh = await LabMesh.create({ a: 101, b: 102 });
    [a, b] = [mesh.host("a"), mesh.host("b")];
    const cable = await mesh.lab.cable("eno2", [a, b]);
    await cable.add(b, { nicName: "enp3s0" });
    await mesh.lab.addMachine("router", { cable, address: "10.56.0.1" });
    await a.run("ip link set eno2 up");
    await b.run("ip link set eno2 up; ip link set enp3s0 up");
    [cluster] = await Promise.all([Cluster.create(mesh.lab, { podCidr: mesh.args.podCidr }), mesh.up()]);
    await Promise.all([cluster.join(a), cluster.join(b, { cniPlugins: ["static"] })]);
    await Promise.all([addImage(cluster, "multus-cni:v4.3.0"), addImage(cluster, "whereabouts:v0.9.2")]);
    program = await MultusProgram.create(cluster);
  });
  afterAll(async () => {
    await program.stack.dispose();
    await mesh.dispose();
  });

  describe("on kubeadm's folders, with no SSH", () => {
    const halves = ["0.0.0.0/1", "128.0.0.0/1"].map((dst) => ({ dst, gw: "10.56.0.1" }));
    // No cniVersion, host bits in the range, a misspelt bound, and a gateway that nothing excludes.
    const loose = { type: "whereabouts", range: "10.58.0.65/28", rangeStart: "10.58.0.70", gateway: "10.58.0.65" };
    const args: MultusAttachmentsArgs = {
      ...common,
      namespaceIsolation: true,
      attachments: {
        storage,
        fixed: { macvlan: { master: "eno2" }, ipam: { static: {}, routes: halves } },
        near: { bridge: { bridge: "br1" }, ipam: { hostLocal: { subnet: "10.57.0.0/24" } } },
        loose: { raw: { config: JSON.stringify({ type: "macvlan", master: "eno2", ipam: loose }) } },
        plain: {
          raw: {
            config: JSON.stringify({ cniVersion: "0.3.1", type: "macvlan", master: "eno2", ipam: { type: "static" } }),
          },
        },
        hidden: { namespace: "kube-public", macvlan: { master: "eno2" } },
      },
      testPod: { networks: [{ name: "near" }], node: "a" },
    };
    const [mac, plainMac] = ["02:00:00:00:56:63", "02:00:00:00:59:09"];
    const pods: Pods = {
      one: {
        node: "a",
        networks: [
          { name: "storage", interface: "san0" },
          { name: "near", ips: ["10.57.0.99/24"] },
        ],
      },
      two: { node: "b", networks: [{ name: "storage" }] },
      picky: {
        node: "b",
        networks: [
          { name: "fixed", ips: ["10.56.0.99/24"], mac },
          { name: "loose" },
          { name: "plain", ips: ["10.59.0.9/24"], mac: plainMac },
        ],
      },
    };
    let primaryFiles: string[];

    it("refuses a node whose containerd reads other plugins, names the arg, and leaves the cluster working", async () => {
      primaryFiles = await onBoth("md5sum /etc/cni/net.d/*.conf*");
      const output = await program.with(args, pods).upFailure();
      expect(output).toContain(
        "cniBinDir: on b, containerd looks for CNI plugins in /usr/lib/cni, and not in /opt/cni/bin. Set cniBinDir to /usr/lib/cni,",
      );
      expect(output).not.toContain("SKIPPED");
      expect(await cluster.list("daemonset")).toEqual([]);
      expect(await onBoth("md5sum /etc/cni/net.d/*.conf*")).toEqual(primaryFiles);
      await expectPlainPodsStart("before");
      await eventually(async () => expect(await cluster.list("pod", { namespace: "kube-system" })).toEqual([]));
    });

    it("names the node that lacks a plugin, and goes on once it is there (multus 1038)", async () => {
      await moveRuntime(b, "/etc/cni/net.d", "/opt/cni/bin");
      const lack = "on b, attachment fixed needs the CNI plugin macvlan in /opt/cni/bin";
      expect(await program.with(args, pods).upFailure()).toContain(lack);
      expect(await cluster.exists("pod", "two")).toBe(false);
      await b.run("cp /usr/lib/cni/macvlan /opt/cni/bin");
      const { code, output } = await program.with(args, pods).startUp().done;
      expect(code, output).toBe(0);
      expect(output).not.toContain("SKIPPED");
    });

    it("gives pods on two nodes eth0 and a macvlan, and they reach each other on both", async () => {
      const [one, two] = await Promise.all([cluster.pod("one"), cluster.pod("two")]);
      expect(await linkOf(one, "san0")).toMatchObject({ linkinfo: { info_kind: "macvlan" } });
      expect(two.address).toMatch(/^172\.18\.102\./);
      expect(await reaches(one, two.address, { source: "eth0", size: 1420 })).toBe(true);
      const addresses = await addressesOf(two, "net1");
      for (const address of addresses)
        expect(await reaches(one, address, { source: "san0", size: 1500, seconds: 10 })).toBe(true);
      expect([...addresses, ...(await addressesOf(one, "san0"))].sort()).toEqual([
        "10.56.0.2",
        "10.56.0.3",
        "fd00:56::1",
        "fd00:56::2",
      ]);
      expect(two.object.metadata.annotations["k8s.v1.cni.cncf.io/network-status"]).toContain(addresses[0]);
      expect(await b.readFile(logFile)).toContain("[debug]");
    });

    it("runs a loosely written raw configuration as its warnings say: a pod gets the router's address", async () => {
      expect(await addressOf(await cluster.pod("picky"), "net2")).toBe("10.58.0.65");
    });

    it("passes a pod's ips and mac to a raw configuration that declares no capabilities", async () => {
      const picky = await cluster.pod("picky");
      expect([await addressOf(picky, "net3"), (await linkOf(picky, "net3")).address]).toEqual(["10.59.0.9", plainMac]);
    });

    it("joins the test pod to another over a bridge", async () => {
      expect(await reaches(await cluster.pod("multus-test"), "10.57.0.99", { source: "net1" })).toBe(true);
    });

    it("gives a pod the addresses that it asks for, and a way out by two /1 routes", async () => {
      const picky = await cluster.pod("picky");
      expect([await addressOf(picky, "net1"), (await linkOf(picky, "net1")).address]).toEqual(["10.56.0.99", mac]);
      expect(await picky.run(["ip", "route", "get", mesh.lab.address])).toContain("via 10.56.0.1 dev net1");
      expect(await reaches(picky, "10.56.0.1")).toBe(true);
    });

    it("ignores a default route in the annotation, which is why the preview refuses one (multus 1552)", async () => {
      const { attachments } = toSpec(args);
      const annotations = annotationsFor([{ name: "storage", defaultRoute: ["10.56.0.1"] }], attachments);
      const brief = await cluster.startPod("brief", { node: "a", annotations });
      expect(await brief.run("ip route show default")).toMatch(/^default via \S+ dev eth0\s*$/);
    });

    it("frees the addresses of a deleted pod", async () => {
      expect(await holders()).toContain("default/brief");
      await cluster.kubectl(["delete", "pod", "brief"]);
      await eventually(async () => expect(await holders()).not.toContain("default/brief"));
      expect(await holders()).toContain("default/one");
    });

    it("keeps a pod from the attachment of another namespace", async () => {
      const { containers } = (await cluster.pod("one")).object.spec;
      const metadata = { name: "nosy", annotations: await annotationsOf("hidden") };
      await cluster.apply({
        apiVersion: "v1",
        kind: "Pod",
        metadata,
        spec: { nodeName: "a", containers: containers.map(({ name, image }) => ({ name, image })) },
      });
      await eventually(async () =>
        expect(await cluster.kubectl(["events", "--for=pod/nosy"])).toContain("namespace isolation"),
      );
      await cluster.kubectl(["delete", "pod", "nosy", "--force"]);
    });

    it("passes a renewed token on to the plugins (rke2 9313)", async () => {
      const renewals = ["multus", "whereabouts"].map(async (app) => {
        const agents = await cluster.list("pod", { selector: `k8s-app=${app}` });
        const uid = agents.find(({ spec }) => spec.nodeName === "a")?.metadata.uid ?? "";
        const token = await cluster.kubectl(["create", "token", app, "--namespace=kube-system"]);
        // As the kubelet does after 48 minutes.
        await eventually(
          async () => {
            await a.run(`cat >"$(echo /var/lib/kubelet/pods/${uid}/volumes/*projected/*/token)"`, {
              stdin: token.trim(),
            });
            expect(await a.readFile(`/etc/cni/net.d/${app}.d/${app}.kubeconfig`)).toContain(token.trim());
          },
          { interval: 1000 },
        );
      });
      await Promise.all(renewals);
    });

    it("keeps whereabouts's token while the new one cannot be read", async () => {
      const agents = await cluster.list("pod", { selector: "k8s-app=whereabouts" });
      const uid = agents.find(({ spec }) => spec.nodeName === "a")?.metadata.uid ?? "";
      // The pod looks every 5 s, and the kubelet may put the token back at any time.
      const tokens = await a.run(`
        for second in 1 2 3 4 5 6 7; do
          : >"$(echo /var/lib/kubelet/pods/${uid}/volumes/*projected/*/token)"
          sleep 1
          grep -c 'token: "ey' /etc/cni/net.d/whereabouts.d/whereabouts.kubeconfig || :
        done`);
      expect(tokens).toBe("1\n".repeat(7));
    });

    it("starts new pods on the primary network after destroy (multus 1429)", async () => {
      await program.stack.destroy();
      expect(await onBoth("md5sum /etc/cni/net.d/*.conf*")).toEqual(primaryFiles);
      await expectPlainPodsStart("after");
    });
  });

  describe("on the folders of k3s, with SSH", () => {
    const [configDir, binDir] = ["/var/lib/rancher/k3s/agent/etc/cni/net.d", "/var/lib/rancher/k3s/data/cni"];
    const slice = (rangeStart: string, rangeEnd: string) => ({ hostLocal: { rangeStart, rangeEnd } });
    const sliced = {
      macvlan: { master: "eno2" },
      ipam: { hostLocal: { subnet: "10.58.0.0/24" } },
      nodes: { a: slice("10.58.0.10", "10.58.0.19"), b: { master: "enp3s0", ...slice("10.58.0.20", "10.58.0.29") } },
    };
    const args = (): MultusAttachmentsArgs => ({
      ...common,
      distribution: "k3s",
      nodes: { a: a.connection, b: b.connection },
      attachments: { storage, sliced },
    });

    async function expectPodsMeet(flavor: "thin" | "thick", cniPlugins?: CniPluginsArgs) {
      const networks = [{ name: "sliced" }, { name: "storage" }];
      const pods = { [`${flavor}-a`]: { node: "a", networks }, [`${flavor}-b`]: { node: "b", networks } };
      await program.with({ ...args(), flavor, cniPlugins }, pods).up();
      const [first, second] = await Promise.all([cluster.pod(`${flavor}-a`), cluster.pod(`${flavor}-b`)]);
      expect([await addressOf(first, "net1"), await addressOf(second, "net1")].join()).toMatch(
        /^10.58.0.1\d,10.58.0.2\d$/,
      );
      expect(await second.run("ip link show net1")).toContain(
        `net1@if${(await b.readFile("/sys/class/net/enp3s0/ifindex")).trim()}:`,
      );
      for (const link of ["eth0", "net1", "net2"]) {
        expect(await reaches(first, await addressOf(second, link), { source: link, seconds: 10 })).toBe(true);
      }
    }

    beforeAll(async () => {
      await onBoth(`
        systemctl stop kubenet.timer
        mkdir -p ${configDir} ${binDir}
        mv /etc/cni/net.d/*.conflist ${configDir}
        for plugin in bridge host-local loopback portmap; do ln -s /usr/lib/cni/$plugin ${binDir}; done
        rm -r /etc/cni /opt/cni`);
      await Promise.all([a, b].map((host) => moveRuntime(host, configDir, binDir)));
    });

    it("gives each node its own NIC and range, beside whereabouts (multus 564)", () => expectPodsMeet("thin"));

    it("does the same after a change to thick Multus, with some plugins from a tarball", async () => {
      await addImage(cluster, "multus-cni:v4.3.0-thick");
      const mirror = await serveCniPlugins(a, ["1.10.0"], ["macvlan", "host-local"]);
      await expectPodsMeet("thick", await mirror.release("1.10.0"));
      expect(await b.run(`tail -n 1 ${binDir}/macvlan; readlink ${binDir}/bridge`)).toBe(
        "1.10.0\n/usr/lib/cni/bridge\n",
      );
      expect(await a.run(`cat ${configDir}/00-multus.*`)).toContain("multus-shim");
    });

    it("clears a node on which Multus was killed before it could", async () => {
      await b.run(`cp ${configDir}/00-multus.conf ${configDir}/00-multus.conflist`);
      await program.stack.destroy();
      for (const left of await onBoth(`find ${configDir} /etc/cni/multus -type f`))
        expect(left).toMatch(/^\S+kubenet\S+\n$/);
      await expectPlainPodsStart("last");
    });
  });
});
