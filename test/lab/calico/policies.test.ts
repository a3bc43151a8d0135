// Policies from the args, enforced by Calico's own programs.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CalicoNetworkArgs, CalicoPolicyArgs } from "../../../packages/calico/args";
import { checkCalicoObject, storageApiVersion } from "../../../packages/calico/rules/upstream/objects";
import { cidrOf, contains } from "../../../packages/core/addresses";
import { Etcd } from "../../support/calico";
import { everyPolicyFeature } from "../../support/calico/policies";
import type { KubePod } from "../../support/cluster";
import { eventually, reaches, sourceSeenBy } from "../../support/lab";
import { programAt } from "./images";
import { isSkipped, Pair, patiently } from "./pair";

describe.skipIf(isSkipped).each(["Kubernetes", "etcd"])("Calico's policies with the datastore %s", (datastore) => {
  const pair = new Pair();
  const reserved = ["10.233.64.0/26", "10.233.64.64/27", "10.233.64.128/26", "10.233.64.192/27"];
  let left: KubePod, right: KubePod;

  async function etcd(): Promise<CalicoNetworkArgs["etcd"]> {
    const server = await Etcd.create(pair.site.lab);
    await server.start();
    const { cert, key } = await server.authority.issue("client", "/CN=calico");
    return { endpoints: [server.endpoint], pem: { ca: server.authority.own.cert, cert, key } };
  }

  /** With the Kubernetes datastore, a worker's own calicoctl may not read policies. */
  function calicoctl(words: string[], stdin?: string): Promise<string> {
    if (datastore === "etcd") return pair.a.run(["calicoctl.sh", ...words], { stdin });
    const env = { DATASTORE_TYPE: "kubernetes", KUBECONFIG: pair.site.cluster.kubeconfig };
    return pair.site.lab.run([programAt("calicoctl"), "--allow-version-mismatch", ...words], { env, stdin });
  }

  const tcpOnly: CalicoPolicyArgs = {
    namespace: "default",
    selector: "node == 'b'",
    ingress: [
      {
        action: "allow",
        protocol: "tcp",
        source: { selector: "node == 'a'" },
        destination: { ports: ["20000:30000"] },
      },
    ],
  };

  beforeAll(() => pair.create());
  afterAll(() => pair.site.dispose());

  it("are all understood, from the first `up` on, and keep pods off reserved addresses", async () => {
    await pair.up({
      ...everyPolicyFeature,
      etcd: datastore === "etcd" ? await etcd() : undefined,
      pools: { pods: { cidr: "10.233.64.0/24" } },
      reservations: { most: { cidrs: reserved } },
      policies: { ...everyPolicyFeature.policies, "tcp-only": tcpOnly },
    });
    [left, right] = await pair.startPods("pod");
    const taken = [left, right].map(({ address }) => cidrOf(address));
    expect(reserved.filter((range) => taken.some((address) => contains(cidrOf(range), address)))).toEqual([]);
    expect(await pair.complaints()).toEqual([]);
    expect(await calicoctl(["get", "globalnetworkpolicy", "security.guard"])).toMatch(/guard +security/);
  });

  it("allow what a rule names, and deny the rest", async () => {
    await eventually(() => reaches(right, left.address), patiently);
    expect(await sourceSeenBy(right, left)).toBe(left.address);
    expect(await reaches(left, right.address)).toBe(false);
  });

  it("let an earlier tier overrule that by a network set, and pass the rest on", async () => {
    const friends = { nets: [left.address], labels: { friend: "yes" } };
    const source = { namespaceSelector: "global()", selector: "has(friend)" };
    await pair.up({
      networkSets: { friends },
      policies: {
        "tcp-only": tcpOnly,
        pings: { tier: "security", ingress: [{ action: "allow", protocol: "icmp", icmp: { type: 8 }, source }] },
      },
    });
    await eventually(() => reaches(left, right.address), patiently);
    expect(await sourceSeenBy(right, left)).toBe(left.address);

    await pair.up({ networkSets: { friends: { ...friends, nets: ["198.51.100.1"] } } });
    await eventually(async () => !(await reaches(left, right.address)), patiently);
  });

  it("take over a network set that calicoctl made, and then change its labels", async () => {
    const older = { nets: [left.address], labels: { stranger: "yes" }, adopt: true };
    const metadata = { name: "older", labels: older.labels };
    const made = { apiVersion: "projectcalico.org/v3", kind: "GlobalNetworkSet", metadata, spec: { nets: older.nets } };
    await calicoctl(["apply", "--filename=-"], JSON.stringify(made));
    await pair.up({ networkSets: { older } });
    await pair.up({ networkSets: { older: { ...older, labels: { friend: "yes" } } } });
    await eventually(() => reaches(left, right.address), patiently);
    expect(await calicoctl(["get", "globalnetworkset", "older", "--output=json"])).not.toContain("stranger");
  });

  it("are gone with their tier once they leave the args", async () => {
    await pair.up({ policies: {}, networkSets: {}, tiers: {} });
    await eventually(() => reaches(left, right.address), patiently);
    expect(await calicoctl(["get", "networkpolicies", "--all-namespaces"])).not.toContain("tcp-only");
    expect(await calicoctl(["get", "tiers"])).not.toContain("security");
    expect(await pair.complaints()).toEqual([]);
  });

  it.runIf(datastore === "Kubernetes")("written by hand are enforced exactly if they pass their check", async () => {
    const source = { nets: [left.address, "fd00::1/8"] };
    for (const [selector, isEnforced] of [
      ["node == 'b'", true],
      ["node = b", false],
    ] as const) {
      const spec = {
        selector,
        unknown: 1,
        types: ["ingress"],
        ingress: [{ action: "deny", protocol: "icmp", source }],
      };
      const written = { kind: "GlobalNetworkPolicy", metadata: { name: "by-hand" }, spec };
      expect(checkCalicoObject(written).ok).toBe(isEnforced);
      await pair.site.cluster.apply({ apiVersion: storageApiVersion, ...written });
      await eventually(async () => (await reaches(left, right.address)) !== isEnforced, patiently);
    }
  });
});
