import { expect } from "vitest";
import { startPing } from "../../support/lab";
import { mesh, type MeshSite } from "../../support/sites";
import { describeUpgrades } from "./scenarios";

const presharedKeys = (site: MeshSite) =>
  Promise.all(site.hosts.map((host) => host.run("wg show kube-wg0 preshared-keys | sort")));

/** No ping is lost, over the zone or the tunnels, and the preshared key stays. */
async function watch(site: MeshSite): Promise<() => Promise<void>> {
  const keys = await presharedKeys(site);
  expect(keys.join()).toMatch(/^\S{44}\t\S{44}$/m);

  const startPod = (host: string) => site.startPod(site.host(host));
  const [a, b, c] = await Promise.all([startPod("a"), startPod("b"), startPod("c")]);
  expect(await a.host.run(["ip", "route", "get", c.address])).toContain("dev eno2");
  const pings = await Promise.all([startPing(a, b.address), startPing(b, c.address), startPing(c, a.address)]);

  return async () => {
    const reports = await Promise.all(pings.map((ping) => ping.stop()));
    for (const pod of [a, b, c]) await pod.remove();
    expect(reports).toMatchObject([{ lost: 0 }, { lost: 0 }, { lost: 0 }]);
    expect(await presharedKeys(site)).toEqual(keys);
  };
}

describeUpgrades(mesh, { watch });

describeUpgrades(
  { ...mesh, title: "KubenetMesh that turns to an atomic rollout" },
  { variant: true, watch: (site) => watch(Object.assign(site, { rollout: "atomic" })) },
);
