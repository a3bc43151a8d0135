// Kubespray makes some groups only as it runs. Its sample keeps the network's variables in one of them, k8s_cluster,
// so a plain listing would lack them all.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import type { Host } from "../../../core/ansible/inventory";

const controlPlane = ["kube-master", "kube_control_plane"];
const workers = ["kube-node", "kube_node"];
const reflectors = ["calico-rr", "calico_rr"];

const sourcesOf = {
  kube_control_plane: controlPlane,
  kube_node: workers,
  calico_rr: reflectors,
  k8s_cluster: [...controlPlane, ...workers, ...reflectors],
};

/** If the hosts lack such groups, lists them again with one more inventory, which adds the groups. */
export async function withRunTimeGroups(
  hosts: Host[],
  listWith: (inventory: string) => Promise<Host[]>,
): Promise<Host[]> {
  const additions = Object.entries(sourcesOf).flatMap(([group, sources]) => {
    const missing = hosts.filter(({ groups }) => !groups.has(group) && sources.some((source) => groups.has(source)));
    return missing.length > 0
      ? [[group, { hosts: Object.fromEntries(missing.map(({ name }) => [name, {}])) }] as const]
      : [];
  });
  if (additions.length === 0) return hosts;
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-"));
  try {
    await writeFile(path.join(folder, "groups.json"), JSON.stringify(Object.fromEntries(additions)));
    return await listWith(path.join(folder, "groups.json"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
