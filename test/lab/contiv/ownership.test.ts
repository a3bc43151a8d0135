// Which of netmaster's objects are the stack's to delete. netmaster is the fake.
import { describe, expect, test } from "vitest";
import { askNetmaster } from "../../support/contiv/hosts";
import type { Host } from "../../support/lab";
import { contiv, SharedSite } from "../../support/sites";
import { skipped } from "../../support/skip";

function makeWithNetctl(host: Host, networkName: string, subnet: string): Promise<unknown> {
  const network = { tenantName: "default", networkName, nwType: "data", encap: "vxlan", subnet };
  return askNetmaster(host, `/api/v1/networks/default:${networkName}/`, network);
}

describe.skipIf(skipped("the ownership of Contiv's objects", ...contiv.needs))("a network that is unlisted", () => {
  const shared = SharedSite.of(contiv);

  test("is deleted if the stack made it, and stays if netctl did", async () => {
    const site = await shared.deployed(["a"]);
    const { changes } = site.fakes.netmaster;
    const subnet = "10.241.0.0/24";
    await makeWithNetctl(site.host("a"), "older", subnet);

    site.changes = { networks: { blue: { subnet: "10.240.0.0/24" }, older: { subnet } } };
    expect(await site.up()).toContain("networks/default:older was there already");

    site.changes = { networks: {} };
    await site.up();
    expect(changes.filter((change) => change.startsWith("DELETE"))).toEqual(["DELETE networks/default:blue"]);
  });

  test("stays if netctl made it after netmaster had refused ours of that name", async () => {
    const site = await shared.fresh(["a"]);
    const blue = { subnet: "10.240.0.0/24" };
    await site.up();
    await makeWithNetctl(site.host("a"), "other", "10.241.0.0/24");
    site.changes = { networks: { blue, red: { subnet: "10.241.0.0/24" } } };
    expect(await site.configured.upFailure()).toContain("netmaster refused networks/default:red");

    await makeWithNetctl(site.host("a"), "red", "10.242.0.0/24");
    site.changes = { networks: { blue, red: { subnet: "10.242.0.0/24" } } };
    await site.up();
    site.changes = {};
    await site.up();
    expect(site.fakes.netmaster.changes.filter((change) => change.startsWith("DELETE"))).toEqual([]);
  });
});
