import type { Host } from "./host";

const listStaleUnits = String.raw`
  units=$(systemctl show --all --property=Id,NeedDaemonReload '*.service' '*.timer')
  printf '%s\n' "$units" | awk -v RS= '/NeedDaemonReload=yes/'`;

/** Names each host whose systemd waits for a `daemon-reload`. It asks of all units, since ours may just have gone. */
export async function pendingReloads(hosts: Iterable<Host>): Promise<string[]> {
  const found = [...hosts].map(async (host) => {
    const units = (await host.run(listStaleUnits)).match(/(?<=^Id=).*/gm);
    return units ? [`${host.name}: systemd needs a reload for ${units.join(" ")}`] : [];
  });
  return (await Promise.all(found)).flat();
}
