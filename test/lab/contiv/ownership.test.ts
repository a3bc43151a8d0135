// Which of netmaster's objects are the stack's to delete. netmaster is the fake.
import { describe, expect, test } from "vitest";
import { askNetmaster } from "../../support/contiv/hosts";
import { contiv, SharedSite } from "../../support/sites";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("the ownership of Contiv's objects", ...contiv.needs))("a network that is unlisted", () => {
  const shared = SharedSite.of(contiv);

  test("is deleted if the stack made it, and stays if netctl did", async () => {
    const site = await shared.deployed(["a"]);
    const { changes } = site.fakes.netmaster;
    const subnet = "10.241.0.0/24";
    const byNetctl = { tenantName: "default", networkName: "older", nwType: "data", encap: "vxlan", subnet };
    await askNetmaster(site.host("a"), "/api/v1/networks/default:older/", byNetctl);

    site.changes = { networks: { blue: { subnet: "10.240.0.0/24" }, older: { subnet } } };
    expect(await site.up()).toContain("networks/default:older was there already");

    site.changes = { networks: {} };
    await site.up();
    expect(changes.filter((change) => change.startsWith("DELETE"))).toEqual(["DELETE networks/default:blue"]);
  });
});
