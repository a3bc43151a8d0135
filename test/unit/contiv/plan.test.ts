import { expect, test } from "vitest";
import type { ContivNetworkArgs } from "../../../packages/contiv/args";
import { planContiv } from "../../../packages/contiv/plan";
import { InvalidArgsError } from "../../../packages/core/report";
import { base, master } from "./args";

const rich: ContivNetworkArgs = {
  ...base,
  netMode: "vlan",
  vlanInterface: "eth1",
  tenants: { red: {} },
  networks: { a: { subnet: "10.240.0.0/24", tenant: "red" }, z: { subnet: "10.241.0.0/24", tag: 1 } },
  endpointGroups: { web: { network: "a" } },
  bgp: { neighbors: { w1: { routerAddress: "198.51.100.21/24", address: "198.51.100.1" } } },
};

const bodyOf = (args: ContivNetworkArgs, id: string) => planContiv(args).objects.find((o) => o.id === id)?.body;

test("the two networks that netplugin needs are there by default, as the role made them", () => {
  expect(bodyOf(base, "networks/default:default-net")).toMatchObject({
    subnet: "10.233.64.0/18",
    gateway: "10.233.64.1",
    pktTag: 10,
    nwType: "data",
  });
  expect(bodyOf(base, "networks/default:contivh1")).toMatchObject({ gateway: "10.233.128.1", nwType: "infra" });
  expect(bodyOf(base, "endpointGroups/default:default")).toMatchObject({ networkName: "default-net" });
});

test("a built-in network is overridden key by key, and its gateway follows", () => {
  const args = { ...base, networks: { contivh1: { subnet: "10.99.0.0/24" } } };
  expect(bodyOf(args, "networks/default:contivh1")).toMatchObject({ gateway: "10.99.0.1", nwType: "infra" });
});

test("encapsulation follows netMode", () => {
  const networks = planContiv(rich).objects.filter(({ kind }) => kind === "networks");
  expect(networks.map(({ body }) => body.encap)).toEqual(["vlan", "vlan", "vlan", "vlan"]);
});

test("each object comes after all that it needs, and automatic tags after chosen ones", () => {
  const { objects } = planContiv(rich);
  const ids = objects.map(({ id }) => id);
  for (const [position, { after }] of objects.entries()) {
    expect(ids.slice(0, position)).toEqual(expect.arrayContaining([...after]));
  }
  const needs = (id: string) => objects[ids.indexOf(id)]?.after;
  expect(needs("networks/red:a")).toEqual(expect.arrayContaining(["tenants/red", "networks/default:z"]));
  expect(needs("endpointGroups/red:web")).toEqual(["networks/red:a"]);
});

test("AS numbers travel as text, with the role's defaults", () => {
  expect(bodyOf(rich, "Bgps/w1")).toMatchObject({ as: "65002", "neighbor-as": "500", routerip: "198.51.100.21/24" });
});

test("the order of keys changes nothing", () => {
  const reversed = (value: unknown): unknown =>
    typeof value === "object" && value !== null
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, child]) => [key, reversed(child)]),
        )
      : value;
  const plan = planContiv(reversed(rich) as ContivNetworkArgs);
  expect(JSON.stringify(plan.objects)).toBe(JSON.stringify(planContiv(rich).objects));
  expect(plan).toEqual(planContiv(rich));
});

test("the lead passes over an offline node, which stays a member", () => {
  const nodes = { m1: { ...master("192.0.2.1"), offline: true }, m2: master("192.0.2.2"), m3: master("192.0.2.3") };
  expect(planContiv({ ...base, nodes })).toMatchObject({ lead: "m2", controlPlane: ["m1", "m2", "m3"] });
});

test("every image can be moved or replaced", () => {
  const images = { registry: "mirror.example.com", ovs: "example.com/ovs:2.5" };
  const { ovs, ...others } = planContiv({ ...base, images }).spec.images;
  expect(ovs).toBe(images.ovs);
  expect(Object.values(others).map((image) => image.split("/")[0])).toEqual(Array(3).fill(images.registry));
});

test("the spec holds no credential", () => {
  const args = { ...base, ssh: { password: "hunter2-ssh" }, apiProxy: { adminPassword: "hunter2-admin" } };
  expect(JSON.stringify(planContiv(args))).not.toContain("hunter2");
});

test("bad args throw", () => {
  expect(() => planContiv({ ...base, acceptEndOfLife: false })).toThrow(InvalidArgsError);
});
