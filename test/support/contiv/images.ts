import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Cluster } from "../cluster";
import { copyProgram } from "./hosts";

const standIn = "localhost/contiv-stand-in:lab";
const etcd = "localhost/etcd:lab";

/** Gives the nodes this machine's real etcd, and one STAND-IN for all of Contiv's images. Returns the `images` arg. */
export async function addContivImages(cluster: Cluster): Promise<Record<string, string>> {
  const etcdRoot = path.join(cluster.lab.folder, "etcd-image");
  await copyProgram("/usr/bin/etcd", etcdRoot);
  await cluster.addImage({ name: etcd, folder: etcdRoot, busybox: true });

  const idle = "#!/bin/sh\ntrap exit TERM\nsleep infinity &\nwait\n";
  const files = {
    "netplugin.sh": await readFile(path.join(__dirname, "netplugin.sh"), "utf8"),
    "contiv/bin/netctl": "#!/bin/sh\necho netctl stand-in\n",
    "contiv/bin/contivk8s": "#!/bin/sh\nexit 1\n",
    "scripts/start-ovsdb-server.sh": idle,
    "scripts/start-ovs-vswitchd.sh": idle,
    "entry.sh": `#!/bin/sh\n[ -z "$CONTIV_ROLE" ] || exec /netplugin.sh\n${idle}`,
  };
  const folder = path.join(cluster.lab.folder, "contiv-image");
  for (const [file, content] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
    await writeFile(path.join(folder, file), content, { mode: 0o755 });
  }
  await cluster.addImage({ name: standIn, folder, busybox: true, entrypoint: ["/entry.sh"] });
  return { etcd, netplugin: standIn, ovs: standIn, apiProxy: standIn };
}
