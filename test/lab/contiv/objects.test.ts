// The steps that talk to netmaster and the API proxy. They meet the fakes, unless PODNET_CONTIV_BIN names a folder
// with real builds of netmaster and auth_proxy.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ContivNetworkArgs } from "../../../packages/contiv/args";
import { type ContivObject, planContiv } from "../../../packages/contiv/plan";
import { scripts } from "../../../packages/contiv/resources/scripts";
import { pemBlocks } from "../../../packages/core/pem";
import { Fakes } from "../../support/contiv/fakes";
import {
  addContivHost,
  askNetmaster,
  attachPod,
  canLogIn,
  runCleanup,
  runStep,
  startRealNetmaster,
  startRealPrograms,
} from "../../support/contiv/hosts";
import { type Host, Lab } from "../../support/lab";
import { linuxRoot, skipped } from "../../support/skip";
import { base } from "../../unit/contiv/args";

const realPrograms = process.env.PODNET_CONTIV_BIN;
const done = { status: 0, stdout: "", stderr: "" };

const args: ContivNetworkArgs = {
  ...base,
  globals: { arpMode: "flood", vlanRange: "100-199", privateSubnet: "172.20.0.0/16" },
  tenants: { red: { defaultNetwork: "blue" } },
  networks: {
    blue: { tenant: "red", subnet: "10.240.0.0/24", gateway: "10.240.0.1", tag: 1, label: "Blue.1" },
    part: { subnet: "10.241.0.10-10.241.0.99/24", subnetV6: "fd00::/64", gatewayV6: "fd00::1", encapsulation: "vlan" },
  },
  endpointGroups: { web: { network: "blue", ipPool: "10.240.0.10-10.240.0.19" }, db: { network: "blue" } },
  bgp: { neighbors: { w1: { routerAddress: "198.51.100.21/24", address: "198.51.100.1" } } },
};

describe.skipIf(skipped("Contiv's objects", linuxRoot))(`with ${realPrograms ? "real" : "fake"} programs`, () => {
  const { objects } = planContiv(args);
  const fakes = new Fakes();
  let lab: Lab;
  let host: Host;

  beforeAll(async () => {
    lab = await Lab.create();
    host = await addContivHost(lab, "m1");
    await (realPrograms ? startRealPrograms(host, realPrograms) : fakes.serveOn(host, { etcd: true }));
  });
  afterAll(async () => {
    fakes.close();
    await lab.dispose();
  });

  function planned(id: string): ContivObject {
    const object = objects.find((candidate) => candidate.id === id);
    if (!object) throw new Error(`${id} is not planned.`);
    return object;
  }
  function apply(id: string, changes: object = {}, pools: object = {}) {
    const { kind, key, body } = planned(id);
    const variables = { kind, key, body: JSON.stringify({ ...body, ...changes }), pools: JSON.stringify(pools) };
    const script = kind === "globals" ? scripts.applyGlobals : scripts.applyObject;
    return runStep(host, script, { ...variables, client_port: 6666 });
  }
  const remove = (id: string) =>
    runCleanup(host, scripts.removeObject, { kind: planned(id).kind, key: planned(id).key, client_port: 6666 });
  const live = async (id: string) =>
    (await askNetmaster(host, `/api/v1/${planned(id).kind}/`)).find(({ key }) => key === planned(id).key);

  const [blue, web, db] = ["networks/red:blue", "endpointGroups/red:web", "endpointGroups/red:db"];
  const moved = { subnet: "10.250.0.0/24", gateway: "10.250.0.1" };
  const movedPool = { "red:web": "10.250.0.10-10.250.0.19" };

  test("every planned object is taken, and taken again though netmaster refuses a repeat", async () => {
    for (const { id, body } of objects) {
      expect(await apply(id)).toMatchObject(done);
      expect(await live(id)).toMatchObject(Object.fromEntries(Object.entries(body).filter(([, value]) => value)));
    }
    expect(await apply(blue)).toMatchObject(done);
    expect(await apply("tenants/red")).toMatchObject(done);
  });

  test("a BGP neighbour changes in place, and a group moves to another pool", async () => {
    expect(await apply("Bgps/w1", { "neighbor-as": "65000" })).toMatchObject(done);
    expect(await live("Bgps/w1")).toMatchObject({ "neighbor-as": "65000" });
    expect(await apply(web, { ipPool: "10.240.0.20-10.240.0.29" })).toMatchObject(done);
    expect(await live(web)).toMatchObject({ ipPool: "10.240.0.20-10.240.0.29" });
  });

  test("what pods use is neither replaced nor deleted, and the error names them", async () => {
    const detach = await attachPod(host, "shop-0", "red:blue", "web");
    for (const attempt of [() => apply(blue, moved, movedPool), () => apply(web), () => remove(web)]) {
      expect((await attempt()).stderr).toMatch(/^m1: .* is in use, and was left as it is\..*\(shop-0\)/);
    }
    expect(await live(db)).toBeDefined();
    await detach();
  });

  test("a replacement that netmaster refuses halfway is put back, groups and all", async () => {
    const before = [await live(blue), await live(web), await live(db)];
    const usedTag = await apply(blue, { pktTag: 10 });
    const poolOutside = await apply(blue, moved);
    const fullTenant = await apply("tenants/red", { defaultNetwork: "" });
    for (const { stderr } of [usedTag, poolOutside, fullTenant]) expect(stderr).toMatch(/refused: .+It is as it was/);
    expect([await live(blue), await live(web), await live(db)]).toEqual(before);
  });

  test("an unused network is replaced under its groups", async () => {
    expect(await apply(blue, moved, movedPool)).toMatchObject(done);
    expect(await live(blue)).toMatchObject(moved);
    expect(await live(web)).toMatchObject({ networkName: "blue", ipPool: movedPool["red:web"] });
    expect(await live(db)).toMatchObject({ networkName: "blue" });
  });

  test("the hosts' own endpoints do not hold an infra network", async () => {
    await attachPod(host, "m1", "default:contivh1");
    expect(await apply("networks/default:contivh1", { subnet: "10.233.128.0/20" })).toMatchObject(done);
  });

  test("another forward mode is refused before anything restarts", async () => {
    const variables = { own_build: true, vlan_interface: "", control_plane: true, address: host.address };
    const check = (forward_mode: string) => runStep(host, scripts.check, { ...variables, forward_mode });
    expect((await check("bridge")).stderr).toContain("forwardMode cannot change from routing to bridge");
    expect(await check("routing")).toMatchObject(done);
  });

  test("global settings outlast a restart, and change though netmaster then reports others", async () => {
    const globals = "globals/global";
    const inForce = () =>
      host.run("curl -sS http://127.0.0.1:6666/v2/keys/contiv.io/master/config/global | jq -r .node.value");
    if (realPrograms) await startRealNetmaster(host, "aci");
    else fakes.netmaster.restart("aci");
    expect(await live(globals)).toMatchObject({ networkInfraType: "aci", arpMode: "proxy", vlans: "1-4094" });
    expect(JSON.parse(await inForce())).toMatchObject({ "nw-infra-type": "default", "arp-mode": "flood" });
    expect((await apply("networks/default:part", { pktTag: 200 })).stderr).toContain("It is as it was");

    expect(await apply(globals, { networkInfraType: "aci", arpMode: "proxy", vlans: "1-4094" })).toMatchObject(done);
    const changed = { "nw-infra-type": "aci", "arp-mode": "proxy", "pvt-subnet": "172.20.0.0/16" };
    expect(JSON.parse(await inForce())).toMatchObject(changed);
    expect(await apply("networks/default:part", { pktTag: 200 })).toMatchObject(done);
    expect((await apply(globals, { pvtSubnet: "172.19.0.0/16" })).stderr).toMatch(/refused.*In force.*172\.20\./);
  });

  test("objects go in the reverse order, and a second removal is no error", async () => {
    expect((await remove(blue)).stderr).toMatch(/refused to delete .*endpoint groups/);
    for (const { id } of objects.slice(1).reverse()) {
      expect(await remove(id)).toMatchObject(done);
      expect(await live(id)).toBeUndefined();
    }
    expect(await remove(blue)).toMatchObject(done);
  });

  test("the default logins go, and admin's password can change again, whatever it holds", async () => {
    const made = await runStep(host, scripts.proxyCertificate, { alt_names: "DNS:localhost" });
    const [certificate = "", key = ""] = pemBlocks(made.stdout);
    await host.writeFile("/var/contiv/auth_proxy_key.pem", key);
    await host.writeFile("/var/contiv/auth_proxy_cert.pem", certificate);
    const set = (password: string) =>
      runStep(host, scripts.passwords, { password, proxy_port: 10000, client_port: 6666 });

    const awkward = `"it's" \\n $(reboot) %s @x`;
    expect(await set("first-password")).toMatchObject(done);
    expect(await set(awkward)).toMatchObject(done);
    expect(await canLogIn(host, "admin", awkward)).toBe(true);
    expect(await canLogIn(host, "admin", "first-password")).toBe(false);
    expect(await canLogIn(host, "admin", "admin")).toBe(false);
    expect(await canLogIn(host, "ops", "ops")).toBe(false);

    await host.run("rm /var/lib/etcd/contiv-data/podnet-admin-password");
    expect((await set("third-password")).stderr).toContain("set apiProxy.adminPassword to the present one");
  });
});
