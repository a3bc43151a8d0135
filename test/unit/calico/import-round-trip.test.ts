// Args give objects, the import gives args again, and those must give the same objects.
import * as fc from "fast-check";
import { expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { planCalico } from "../../../packages/calico/plan";
import { checkCalico } from "../../../packages/calico/rules";
import { withoutBlanks } from "../../../packages/calico/rules/upstream/objects";
import { importManifests } from "../../../packages/cli/import/manifests";
import { manifestsIn } from "../../../packages/cli/import/sources/manifests";
import { objectsOf } from "../../support/calico/manifests";
import { everyPolicyFeature } from "../../support/calico/policies";
import { anyPolicy, sparse } from "./policy-samples";

const one = fc.constantFrom;
const flag = fc.boolean();
const base = { install: false, podCidr: "10.8.0.0/16", podCidrV6: "fd00:8::/48" };

const pool = (cidr: string, blockSize: number) =>
  sparse(
    {
      blockSize: one(blockSize),
      encapsulation: one("ipip", "ipipCrossSubnet", "vxlan", "vxlanCrossSubnet", "none"),
      natOutgoing: flag,
      disabled: flag,
      nodeSelector: one("rack == 'a'"),
      namespaceSelector: one("has(team)"),
      uses: one(["workload"], ["tunnel", "workload"]),
      manualAssignment: flag,
      disableBgpExport: flag,
    },
    3,
  ).map((fields) => ({ cidr, ...fields }));

const peer = fc
  .tuple(
    one<object>(
      { address: "192.0.2.1", asNumber: 65000, reachableBy: "192.0.2.9" },
      { address: "192.0.2.2", port: 1790, asNumber: 65001, localAsNumber: 65002 },
      { address: "2001:db8::1", port: 179, asNumber: 65000 },
      { peerSelector: "has(spine)", reversePeering: false },
      { localWorkloadSelector: "has(speaker)", asNumber: 65003 },
    ),
    sparse(
      {
        sourceAddress: one("none", "useNodeIp"),
        filters: one(["edge"]),
        numAllowedLocalAsNumbers: one(0, 2),
        keepOriginalNextHop: flag,
        nextHopMode: one("auto", "self", "keep"),
        ttlSecurity: one(0, 3),
        maxRestartTime: one("5m"),
        keepaliveTime: one("10s"),
      },
      4,
    ),
  )
  .map(([far, options]) => ({ ...far, ...options }));

const filterRules = fc.array(
  fc
    .tuple(
      one<object>(
        {},
        { ipVersion: 4 },
        { ipVersion: 6 },
        { cidr: "10.0.0.0/8", match: "notEqual" },
        { cidr: "fd00::/8", minPrefixLength: 48, maxPrefixLength: 64 },
      ),
      one<object>(
        { action: "reject" },
        { action: "accept" },
        { action: "reject", interface: "eth*", fromRemotePeers: true },
        { action: "reject", peerType: "internal", community: "1:2", asPathPrefix: [65000], priority: 9 },
        { action: "accept", peerType: "external", addCommunities: ["1:2", "3:4"], prependAsPath: [1], setPriority: 5 },
      ),
    )
    .map(([match, action]) => ({ ...match, ...action })),
  { maxLength: 4 },
);

const bgpSettings = one<object>(
  {},
  { asNumber: 65100, nodeMesh: false, listenPort: 1179, bindMode: "nodeIp", logSeverity: "debug" },
  { nodeMesh: true, nodeMeshMaxRestartTime: "3m", ignoredInterfaces: ["wg*"], localWorkloadPeeringIp: "169.254.0.9" },
  { communities: { edge: "1:2" }, prefixAdvertisements: [{ cidr: "10.8.0.0/16", communities: ["edge", "5:6"] }] },
  { advertise: { clusterIps: true, externalIps: ["203.0.113.0/24"] }, localWorkloadPeeringIpV6: "fd00::9" },
  {
    advertise: { loadBalancerIps: ["198.51.100.0/24"], aggregateLoadBalancerIps: false },
    peerWithAllReflectors: false,
  },
);

const pieces: Record<string, fc.Arbitrary<object>> = {
  pools: fc.record({ pools: fc.record({ v4: pool("10.8.0.0/17", 24), v6: pool("fd00:8::/64", 120) }) }),
  "BGP settings, peers, filters and nodes": fc
    .tuple(
      bgpSettings,
      fc.record({ tor: peer }),
      fc.record({ edge: fc.record({ import: filterRules, export: filterRules }) }),
      sparse({ asNumber: one(65200), routeReflectorClusterId: one("244.0.0.1"), peers: fc.record({ own: peer }) }, 2),
    )
    .map(([settings, peers, filters, a]) => ({
      serviceCidr: "10.96.0.0/16",
      bgp: { ...settings, peers, filters },
      nodes: { a },
    })),
  "Felix and IPAM": fc.record({
    ebpf: flag,
    metrics: flag,
    wireguard: flag,
    felix: one({}, { failsafeInboundHostPorts: [], logSeverityScreen: "Warning", kubeNodePortRanges: ["1:9", 80] }),
    ipam: one({}, { strictAffinity: true, autoAllocateBlocks: false, maxBlocksPerHost: 4 }),
  }),
  policies: fc.record({
    policies: fc.record({ db: anyPolicy.filter(({ objectName }) => !objectName?.startsWith("knp")) }),
  }),
  "every kind of the policies": fc.constant(everyPolicyFeature),
};

/** What is blank means nothing to Calico, and neither does an empty end of a rule or a flag of a policy that is off. */
const essence = (args: CalicoNetworkArgs): unknown =>
  JSON.parse(JSON.stringify(withoutBlanks(objectsOf(planCalico(args)))), (key, value: unknown) => {
    const isEmptyEnd = /^(source|destination)$/.test(key) && JSON.stringify(value) === "{}";
    return isEmptyEnd || (/^(preDNAT|doNotTrack|applyOnForward)$/.test(key) && !value) ? undefined : value;
  });

it.each(Object.entries(pieces))("%s come back as the same objects", async (_, piece) => {
  const legal = fc
    .tuple(one("3.31.7", "3.32.1"), piece)
    .map(([version, rest]): CalicoNetworkArgs => ({ ...base, version, ...rest }))
    .filter((args) => checkCalico(args).report.ok);
  const property = fc.asyncProperty(legal, flag, async (args, adopt) => {
    const found = manifestsIn("objects", "", JSON.parse(JSON.stringify(objectsOf(planCalico(args)))));
    const set = [`version=${args.version}`, `podCidr=${base.podCidr}`, `podCidrV6=${base.podCidrV6}`];
    const options = { adopt, set: set.map((setting) => `calico.${setting}`) };
    const { imported, leftOut, problems } = await importManifests("objects", found, options);
    expect([...leftOut, ...problems]).toEqual([]);
    expect(essence(imported.get("calico") as CalicoNetworkArgs)).toEqual(essence(args));
  });
  await fc.assert(property, { seed: 19, numRuns: 50 });
});
