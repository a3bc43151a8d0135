// A disabled pool outside the pods' range, which keeps the traffic to another network out of NAT.
import { expect, test } from "vitest";
import type { CalicoPoolArgs } from "../../../packages/calico/args";
import { hostNeeds } from "../../../packages/calico/plan/host-needs";
import { base, findings, planOf, router } from "./args";

const remote = { cidr: "10.50.0.0/16", disabled: true };
const beside = (other: CalicoPoolArgs) => ({ pools: { pods: { cidr: base.podCidr }, other } });

test("is written with no tunnel and no NAT of its own", () => {
  expect(planOf(beside(remote)).pools[0]?.spec).toMatchObject({
    ...remote,
    ipipMode: "Never",
    vxlanMode: "Never",
    natOutgoing: false,
  });
});

test.each(["vxlan", "ipip", "none"] as const)("changes nothing else in a cluster with %s", (encapsulation) => {
  const restOf = (others: Record<string, CalicoPoolArgs>) => {
    const pods = { cidr: base.podCidr, encapsulation };
    const { spec, ...plan } = planOf({ underlayMtu: 1500, pools: { pods, ...others } });
    return { ...plan, pools: [], spec: { ...spec, pools: {} }, needs: hostNeeds(spec) };
  };
  expect(restOf({ remote, "remote-v6": { cidr: "fd00:50::/48", disabled: true } })).toEqual(restOf({}));
});

test("may hold machines and services, and needs no BIRD", () => {
  const machines = { nodes: { a: { address: "10.50.0.7" } }, serviceCidr: "10.50.128.0/18", backend: "vxlan" };
  expect(findings({ ...beside(remote), ...machines })).toEqual({ problems: [], warnings: [] });
  const bgp = { peers: { tor: { ...router, address: "10.50.0.1" } }, advertise: { externalIps: ["10.50.1.0/24"] } };
  expect(findings({ ...beside(remote), bgp })).toEqual({ problems: [], warnings: [] });
});

test("still cannot overlap another pool", () => {
  expect(findings(beside({ ...remote, cidr: "10.0.0.0/8" })).problems).toEqual([
    expect.stringContaining("overlaps the pool other"),
  ]);
});

test("brings BIRD and its overhead if it asks for IPIP", () => {
  const pools = { pods: { cidr: base.podCidr }, other: { ...remote, encapsulation: "ipip" as const } };
  const { spec, felixConfiguration } = planOf({ underlayMtu: 1500, pools });
  expect([spec.backend, felixConfiguration?.spec.ipipMTU]).toEqual(["bird", 1480]);
});

test("a disabled pool inside the pods' range keeps its defaults, as its pods still run", () => {
  const pools = { old: { cidr: "10.233.64.0/19", disabled: true }, next: { cidr: "10.233.96.0/19" } };
  const { old } = planOf({ pools }).spec.pools;
  expect(old).toMatchObject({ encapsulation: "vxlan", natOutgoing: true });
  expect(old).not.toHaveProperty("foreign");
});

test("an enabled pool outside the pods' range gets a warning, and must hold no machine", () => {
  const args = beside({ cidr: remote.cidr, encapsulation: "vxlan", natOutgoing: true });
  expect(findings(args)).toEqual({
    problems: [],
    warnings: [expect.stringMatching(/^pools\.other\.cidr: .*not inside podCidr.*kube-proxy masquerades/)],
  });
  expect(findings({ ...args, nodes: { a: { address: "10.50.0.7" } } }).problems).toEqual([
    expect.stringMatching(/^nodes\.a\.address: .*inside the pool other/),
  ]);
});
