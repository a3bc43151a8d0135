import { copyFile } from "node:fs/promises";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { ansibleBaseline } from "../../support/ansible-baseline";
import { repoPath } from "../../../tools/paths";
import { configOf, type Files, type Outcome, withFiles } from "../../support/podnet";
import { run, tryRun } from "../../../tools/run";
import { sharedPath } from "../../support/shared";
import { linuxRoot, skipped } from "../../support/skip";
import { ensureSystemPackages } from "../../../tools/toolchain";

/** The compiled command, in a namespace with no network. */
async function podnetIn(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Outcome> {
  const command = ["--net", process.execPath, repoPath("dist", "cli", "main.js"), ...args];
  const { code, stdout, stderr } = await tryRun("/usr/bin/unshare", command, {
    cwd,
    env: { LC_ALL: "C", ...env },
  });
  return { status: code, out: stdout, err: stderr };
}

const importFiles = (files: Files, args: string[], env?: NodeJS.ProcessEnv) =>
  withFiles(files, (folder) => podnetIn(folder, ["import", ...args], env));

/** Well-formed, with a salt, an HMAC and a text that no password fits. */
const vaulted = `$ANSIBLE_VAULT;1.1;AES256\n${Buffer.from("00\n00\n00").toString("hex")}\n`;

describe.skipIf(skipped("importing through ansible-inventory", linuxRoot))("podnet import with Ansible", () => {
  beforeAll(() => ensureSystemPackages(["ansible-core"]));

  it("follows Ansible's precedence, and reads the group that Kubespray makes as it runs", async () => {
    const files = {
      "prod/hosts.ini":
        "[kube_control_plane]\r\nm1 ansible_host=192.0.2.10 ansible_user=core\r\n[kube_node]\r\nw[1:2]\r\n[calico_rr]\r\n" +
        "[all:vars]\r\nansible_user=admin\r\ncalico_pool_blocksize=20\r\ncalico_wireguard_enabled=True\r\n",
      "prod/group_vars/all.yml":
        "\ufeffkube_pods_subnet: 10.1.0.0/16\nansible_password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162\n",
      "prod/group_vars/k8s_cluster/net.yml":
        'kube_pods_subnet: &pods 10.2.0.0/16\ncalico_pool_cidr: *pods\ncalico_pool_blocksize: "25"\nnat_outgoing: no\ncalico_healthport: 1\n',
      "site/host_vars/w2.yml": "ansible_port: 2222\n",
    };
    const imported = await importFiles(files, ["prod/hosts.ini", "--playbook-dir", "site"]);
    expect(configOf(imported).calico).toMatchObject({
      podCidr: "10.2.0.0/16",
      wireguard: true,
      pools: { "default-pool": { cidr: "10.2.0.0/16", blockSize: 25, natOutgoing: false } },
      nodes: {
        m1: { host: "192.0.2.10", ssh: { user: "core" } },
        w1: { host: "w1" },
        w2: { ssh: { user: "admin", port: 2222 } },
      },
    });
    expect(imported.err).toContain("prod/group_vars/k8s_cluster/net.yml:5: calico_healthport: ");
    expect(imported.err).toContain("prod/group_vars/all.yml:2: ansible_password: is a secret");
  });

  it.skipIf(skipped("importing the baseline's inventory", ansibleBaseline))(
    "reads the baseline's inventory",
    async () => {
      // In place of the script that runs the playbook on hosts, this one keeps the inventory.
      const imported = await withFiles({ hosts: '#!/bin/sh\ncp "$4" inventory.yml\n' }, async (folder) => {
        await copyFile(sharedPath("baseline", "play"), path.join(folder, "play"));
        const ZONES = "{encoder: {transfer_net: 172.18.191.0/24, node_interface: {n2: eno2, n3: eno2}}}";
        await run("sh", ["-c", "chmod +x hosts && bash play 3"], { cwd: folder, env: { ZONES } });
        return podnetIn(folder, ["import", "inventory.yml"]);
      });
      const node = (index: number) => ({ index, host: `192.0.2.${index}`, endpoint: `192.0.2.${index}` });
      expect(configOf(imported).mesh).toEqual({
        adopt: true,
        podCidr: "172.18.0.0/16",
        nodePrefixLength: 24,
        nodes: { n1: node(1), n2: node(2), n3: node(3) },
        zones: { encoder: { transferCidr: "172.18.191.0/24", interfaces: { n2: "eno2", n3: "eno2" } } },
      });
      expect(imported.err).not.toContain("Not carried over");
    },
  );

  const checkout = {
    "inventory/prod/hosts.ini": "[kube_control_plane]\nm1\n[all:vars]\nlabel=x[1:99999999]\n",
    "roles/kubespray-defaults/defaults/main.yaml": "kube_version: v1.23.5\ncalico_version: v3.21.4\n",
    "roles/network_plugin/calico/defaults/main.yml":
      "calico_ipip_mode: Never\ncalico_vxlan_mode: Always\ncalico_network_backend: vxlan\n",
  };

  it("takes the defaults from the checkout around an inventory, even one between releases", async () => {
    const imported = await importFiles(checkout, ["inventory/prod/hosts.ini"]);
    expect(configOf(imported).calico).toMatchObject({
      pools: { "default-pool": { encapsulation: "vxlan", blockSize: 24 } },
      cni: { networkName: "cni0" },
    });
    expect(imported.err).toMatch(/installs 3\.21[^]*belongs to the Kubespray checkout in /);
  });

  it("asks for the release where the checkout has moved on", async () => {
    const { err } = await importFiles(checkout, ["inventory/prod/hosts.ini", "-e", "kube_version=v1.19.7"]);
    expect(err).toMatch(/kube_version v1.19.7 fits Kubespray 2.15 to 2.17, but the Kubespray checkout .* --kubespray/);
  });

  it("asks for the release where the inventory has a variable that the checkout would refuse", async () => {
    const files = { ...checkout, "roles/kubespray-defaults/defaults/main.yaml": "kube_version: v1.28.6\n" };
    const { err } = await importFiles(files, ["inventory/prod/hosts.ini", "-e", "ipip=true"]);
    expect(err).toMatch(/the variable ipip fits Kubespray 2.18 or earlier, but the Kubespray checkout .* --kubespray/);
  });

  it("tells the age by the name of a file", async () => {
    const files = { hosts: "[kube_node]\na\n", "group_vars/k8s_cluster/k8s-net-canal.yml": "{}" };
    expect((await importFiles(files, ["hosts"])).err).toContain("the file k8s-net-canal.yml points to Kubespray 2.21");
  });

  it.each<[string, Files, NodeJS.ProcessEnv?]>([
    ["skips .ini files in a folder. Give prod/hosts.ini.", { "prod/hosts.ini": "[a]\nb\n", "prod/other.yml": "a: {}" }],
    ["skips .ini files in a folder. Give prod/hosts.ini.", { "prod/hosts.ini": "[a]\nb\n" }],
    ["To have it read one inventory, give that file", { "prod/hosts": "[a]\nb\n", "prod/cluster.tfvars": 'a = "b"\n' }],
    [
      "the vault password does not decrypt",
      { "prod/hosts": "[a]\nb\n", "prod/group_vars/a": vaulted, password: "wrong" },
      { ANSIBLE_VAULT_PASSWORD_FILE: "password" },
    ],
  ])("says of a folder: %s", async (cause, files, env) => {
    expect((await importFiles({ "prod/group_vars/all": "a: 1", ...files }, ["prod"], env)).err).toContain(cause);
  });

  const hosts = "[k8s]\na\n";
  const laughs = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`).join("\n");

  it.each<[string, Files]>([
    ["hosts:2: Ansible cannot read this line: Expected key=value", { hosts: "[k8s]\na ansible_password=my hunter2\n" }],
    [
      "all.yml:2: is not valid YAML: did not find expected key",
      { hosts, "group_vars/all.yml": 'a: 1\nb: "hunter2" x\n' },
    ],
    ["Set ANSIBLE_VAULT_PASSWORD_FILE", { hosts, "group_vars/all.yml": "$ANSIBLE_VAULT;1.1;AES256\n6162\n" }],
    ["hosts:1: starts with a byte order mark", { hosts: `\ufeff${hosts}` }],
    ["group_vars/k8s:7: with its aliases written out", { hosts, "group_vars/k8s": `l0: &l0 hunter2\n${laughs}` }],
  ])("says %j, and quotes nothing", async (cause, files) => {
    const { status, err } = await importFiles(files, ["hosts"]);
    expect([status, err]).toEqual([1, expect.stringContaining(cause)]);
    expect(err).not.toContain("hunter2");
  });

  it("says so if Ansible is missing", async () => {
    expect((await importFiles({ hosts }, ["hosts"], { PATH: "/absent" })).err).toContain("Put Ansible on PATH");
  });
});
