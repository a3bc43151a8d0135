// The host steps on their own: what they refuse, and what they leave alone.
import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { folderVariables } from "../../../packages/contiv/plan/folders";
import { scripts } from "../../../packages/contiv/resources/scripts";
import { keyPairFault, privateKeyIn } from "../../../packages/core/pem";
import { loader, stepInput } from "../../../packages/core/scripts";
import { addContivHost, runCleanup, runStep } from "../../support/contiv/hosts";
import { selfSignedPair } from "../../support/key-pair";
import { eventually, type Host, Lab } from "../../support/lab";
import { linuxRoot, skipped } from "../../support/skip";

const dataDir = "/var/lib/etcd/contiv-data";
const moduleFile = "/etc/modules-load.d/openvswitch.conf";
const done = { status: 0, stderr: "" };

describe.skipIf(skipped("Contiv's host steps", linuxRoot))("Contiv's host steps", () => {
  let lab: Lab;
  let host: Host;

  beforeAll(async () => {
    lab = await Lab.create();
    host = await addContivHost(lab, "m1");
  });
  afterAll(() => lab.dispose());

  const member = () => ({ address: host.address, peer_port: 6667, client_port: 6666 });
  const check = (changes: object = {}) => {
    const settings = { own_build: false, vlan_interface: "", control_plane: true, forward_mode: "routing" };
    return runStep(host, scripts.check, { ...member(), ...settings, ...changes });
  };
  const prepare = (changes: object = {}) => runStep(host, scripts.prepare, { control_plane: true, ...changes });
  const cleanUp = (changes: object = {}) =>
    runCleanup(host, scripts.cleanup, { vxlan_port: 4789, delete_data: false, ...changes });
  const files = () => host.run("find /etc /opt /var/lib /var/contiv -printf '%p %m\\n' 2>/dev/null | sort");

  test("a released image is refused on a host with containerd, and a build of one's own is not", async () => {
    await host.run("systemctl start containerd");
    await eventually(() => host.run("test -S /run/containerd/containerd.sock"));
    expect((await check()).stderr).toMatch(/^m1: this host runs containerd or CRI-O.*images\.netplugin/);
    expect(await check({ own_build: true, cni_bin_dir: "/usr/lib/cni" })).toMatchObject(done);
  });

  test("a folder that containerd does not read is named with its arg, unless Docker runs the pods", async () => {
    const { stderr } = await check({ own_build: true, cni_dir: "/srv/net.d" });
    expect(stderr).toMatch(/Set cniBinDir to \/usr\/lib\/cni,.*\n.*Set cniConfigDir to \/etc\/cni\/net\.d,/);
    await host.run("ln /run/containerd/containerd.sock /run/docker.sock");
    expect(await check()).toMatchObject(done);
    await host.writeFile("/var/lib/kubelet/config.yaml", "containerRuntimeEndpoint: /run/containerd/containerd.sock\n");
    expect((await check()).stderr).toContain("this host runs containerd or CRI-O");
    await host.run(
      "rm -r /var/lib/kubelet; systemctl stop containerd; rm -f /run/containerd/containerd.sock /run/docker.sock",
    );
  });

  test("a read-only /usr needs another folder for netctl, and the cleanup finds the files in every folder", async () => {
    await host.run("mount --rbind -o ro /usr /usr");
    expect((await check()).stderr).toContain("/usr/local/bin is read-only. Set netctl.binDir to a writable folder");
    const folders = { netctl_dir: "/opt/bin", cni_bin_dir: "/srv/bin", cni_dir: "/srv/net.d" };
    expect([await check(folders), await prepare(folders)]).toMatchObject([done, done]);
    await host.run("test -x /srv/bin/portmap");
    const fromPod = ["/opt/bin/netctl", "/srv/bin/contivk8s", "/srv/net.d/1-contiv.conf"];
    for (const file of fromPod) await host.writeFile(file, "");
    expect(await cleanUp()).toMatchObject(done);
    expect((await host.attempt(["ls", "/srv/bin", ...fromPod])).stdout).toBe("");
    await host.run("umount --lazy /usr");
  });

  test("a wrong address or uplink is named", async () => {
    expect((await check({ address: "192.0.2.77" })).stderr).toContain("no interface has the address 192.0.2.77");
    expect((await check({ vlan_interface: "eth9" })).stderr).toContain("there is no interface eth9");
  });

  test("an uplink that carries the node's own address is refused, and a spare one is not", async () => {
    await host.run(`ip link add up0 type veth peer up1; ip address add 198.51.100.7/24 dev up0`);
    const { stderr } = await check({ vlan_interface: "up0", address: "198.51.100.7" });
    expect(stderr).toContain("up0 carries this node's address 198.51.100.7");
    expect(await check({ vlan_interface: "up0" })).toMatchObject(done);

    const worker = { node: "m1", config_dir: "/none", data_dir: "/none", own_build: true, control_plane: false };
    const stdin = stepInput(scripts.check, 60, { ...worker, ...folderVariables({}), vlan_interface: "up0" });
    const overUplink = await host.attempt(`SSH_CONNECTION="198.51.100.1 40000 198.51.100.7 22" ${loader("create")}`, {
      stdin,
    });
    expect(overUplink.stderr).toContain("up0 carries this node's address 198.51.100.7");
    await host.run("ip link delete up0");
  });

  test("a cleanup undoes the preparation and the pods' links, unless the node lives on under another name", async () => {
    await host.run("mkdir -p /opt/cni /etc/kubernetes /var/lib/etcd");
    const before = await files();
    expect(await prepare()).toMatchObject(done);
    expect(await host.readFile(moduleFile)).toBe("openvswitch\n");
    expect(await host.run("/opt/cni/bin/loopback 2>&1")).toContain("CNI loopback");
    await host.run(`ip link add vport1 type veth peer vvport1; ip link add keep0 type veth peer keep1
      ip link add vxlan_sys_4789 type vxlan id 1 dstport 4789`);

    const renamed = { owner: "podnet/test/contiv/renamed", claim: "other elsewhere" };
    expect(await runStep(host, scripts.cleanup, { vxlan_port: 4789, delete_data: false, ...renamed })).toMatchObject(
      done,
    );
    expect(await prepare(renamed)).toMatchObject(done);
    expect(await cleanUp()).toMatchObject(done);
    expect(await host.readFile(moduleFile)).toBe("openvswitch\n");

    expect(await cleanUp(renamed)).toMatchObject(done);
    expect(await files()).toBe(before);
    expect((await host.run("ls /sys/class/net")).split("\n").filter((link) => /^(keep|v)/.test(link))).toEqual([
      "keep0",
      "keep1",
    ]);
  });

  test("a module file that was there before stays", async () => {
    await host.writeFile(moduleFile, "openvswitch");
    await prepare();
    await cleanUp();
    expect(await host.readFile(moduleFile)).toBe("openvswitch");
  });

  test("the role's key is kept, and gets a certificate with names", async () => {
    const { key } = await selfSignedPair();
    await host.writeFile("/var/contiv/auth_proxy_key.pem", key);
    const { stdout } = await runStep(host, scripts.proxyCertificate, { alt_names: "DNS:ui.example.com,IP:192.0.2.9" });
    expect(privateKeyIn(stdout)).toBe(key.trim());
    expect(keyPairFault(stdout, key)).toBeUndefined();
    expect(new X509Certificate(stdout).subjectAltName).toBe("DNS:ui.example.com, IP Address:192.0.2.9");
    expect(await host.run("ls /run")).not.toContain("podnet-keys");
  });

  test("a key, certificate or password that cannot be read is not replaced", async () => {
    const credentials = { ...member(), authority_certificate: "", authority_key: "", proxy_key: "" };
    for (const [file, script] of [
      ["/var/contiv/auth_proxy_key.pem", scripts.proxyCertificate],
      ["/etc/contiv/etcd/ca.crt", scripts.credentials],
      ["/etc/contiv/etcd/member.crt", scripts.credentials],
      [`${dataDir}/podnet-admin-password`, scripts.passwords],
    ] as const) {
      await host.run(`mkdir -p "$(dirname ${file})"; ln -sf /unmounted ${file}`);
      expect((await runStep(host, script, credentials)).stderr).toContain(`cannot read ${file} (No such file`);
      await host.run(`test -L ${file}; rm ${file}`);
    }
    await host.writeFile("/var/contiv/auth_proxy_key.pem", "no key");
    expect((await runStep(host, scripts.proxyCertificate, {})).stderr).toContain("finds no plain RSA key");
  });

  test("a node does not found a second etcd while the first is out of reach", async () => {
    await prepare();
    const variables = { ...member(), members: `m1=${host.address} m2=${lab.address}`, founded: true, founders: "" };
    expect((await runStep(host, scripts.etcd, variables)).stderr).toContain("other nodes hold etcd's data");
    expect(await host.run("ls /etc/contiv/etcd")).toBe("");
  });

  test("etcd's data is never taken over, stranded or deleted by accident", async () => {
    await host.writeFile(`${dataDir}/member/wal/0.wal`, "data");
    expect((await check()).stderr).toContain("holds the data of another etcd");
    await cleanUp({ delete_data: true });
    expect(await host.readFile(`${dataDir}/member/wal/0.wal`)).toBe("data");

    await prepare();
    const members = `m1=${host.address}`;
    await runStep(host, scripts.etcd, { ...member(), members, founders: members, founded: false });
    expect((await check()).stdout).toBe("member");
    expect((await check({ peer_port: 7000 })).stderr).toContain(`belongs to https://${host.address}:6667`);
    expect((await check({ data_dir: "/srv/contiv" })).stderr).toContain(`etcd's data is in ${dataDir}`);

    expect(await cleanUp({ delete_data: true })).toMatchObject(done);
    expect(await host.run("ls /var/lib/etcd")).toBe("");
  });
});
