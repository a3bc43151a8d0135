import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { KubenetMeshArgs } from "../../packages/kubenet";
import type { Lab } from "./lab";
import { sharedFile, sharedPath } from "./shared";
import { ensureSystemPackages } from "../../tools/toolchain";

export const ansibleBaseline = sharedFile("baseline", "kubenet.yml");

export const ansiblePackages = ["ansible", "python3-netaddr", "ansible-mitogen"];

/** The inventory with which the Ansible role builds the network that these args describe. */
function inventoryFor({ podCidr, nodes, zones = {} }: KubenetMeshArgs): object {
  const each = <T>(record: Record<string, T>, convert: (value: T) => unknown) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
  const kubernetes = {
    pod_ip_range: podCidr,
    pod_ip_range_size: 24,
    net_index: each(nodes, ({ index }) => index),
    direct_net_zones: each(zones, (zone) => ({ transfer_net: zone.transferCidr, node_interface: zone.interfaces })),
  };
  const hosts = each(nodes, ({ host }) => ({ ansible_host: host, external_ip: host }));
  return { all: { hosts, vars: { kubernetes, ansible_user: "root", ansible_python_interpreter: "/usr/bin/python3" } } };
}

/** Runs the role's playbook on lab hosts, as fast as Ansible goes: with Mitogen, and a fork for each host. */
export async function playRole(lab: Lab, args: KubenetMeshArgs): Promise<void> {
  await ensureSystemPackages(ansiblePackages);
  const inventory = path.join(lab.folder, "inventory.json");
  await writeFile(inventory, JSON.stringify(inventoryFor(args)));
  const env = {
    ANSIBLE_STRATEGY: "mitogen_linear",
    ANSIBLE_STRATEGY_PLUGINS: "/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy",
    ANSIBLE_FORKS: String(Object.keys(args.nodes).length),
    ANSIBLE_PIPELINING: "1",
    ANSIBLE_TIMEOUT: "60",
    ANSIBLE_HOST_KEY_CHECKING: "0",
    ANSIBLE_SSH_ARGS: "-o UserKnownHostsFile=/dev/null",
    PYTHONDONTWRITEBYTECODE: "1",
    LC_ALL: "C.UTF-8",
  };
  // Ansible insists on blocking standard streams, which Node's pipes are not.
  const playbook = [
    "/usr/bin/ansible-playbook",
    "-i",
    inventory,
    "--private-key",
    lab.keyFile,
    sharedPath("baseline", "kubenet.yml"),
  ];
  await lab.run(["bash", "-o", "pipefail", "-c", '"$@" </dev/null 2>&1 | cat', "bash", ...playbook], { env });
}
