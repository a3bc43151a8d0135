import fc from "fast-check";
import type { KubenetMeshArgs, KubenetNodeArgs } from "../../../packages/kubenet";
import { checkKubenet } from "../../../packages/kubenet/rules";

/** The Ansible role's own cluster. */
export const roleCluster = {
  podCidr: "172.18.0.0/16",
  serviceCidr: "172.18.192.0/18",
  nodes: {
    master: { index: 100, host: "192.0.2.100" },
    dione: { index: 101, host: "192.0.2.101" },
    helene: { index: 102, host: "192.0.2.102" },
  },
  zones: { encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } } },
} satisfies KubenetMeshArgs;

const nodeDraws = fc.uniqueArray(
  fc.record({
    index: fc.integer({ min: 1, max: 120 }),
    behindNat: fc.boolean(),
    relayChoice: fc.nat(),
    relayCount: fc.integer({ min: 1, max: 3 }),
    site: fc.constantFrom(undefined, undefined, "east", "west"),
    zones: fc.subarray([0, 1, 2], { maxLength: 2 }),
    hasLan: fc.boolean(),
    ownPrefixLength: fc.constantFrom(undefined, undefined, 26, 29),
  }),
  { minLength: 2, maxLength: 9, selector: ({ index }) => index },
);

/** Valid meshes that use every feature. */
export const meshes: fc.Arbitrary<KubenetMeshArgs> = fc
  .record({
    draws: nodeDraws,
    dualStack: fc.boolean(),
    fallback: fc.boolean(),
    tunnelCidr: fc.constantFrom(undefined, "172.19.0.0/24", "172.18.255.128/25"),
    nodePrefixLength: fc.integer({ min: 23, max: 25 }),
  })
  .map(({ draws, dualStack, fallback, tunnelCidr, nodePrefixLength }) => {
    const reachable = draws.filter(({ behindNat }) => !behindNat).map(({ index }) => `n${index}`);
    const nodes = draws.map(
      ({ index, behindNat, relayChoice, relayCount, site, hasLan, ownPrefixLength }): [string, KubenetNodeArgs] => [
        `n${index}`,
        {
          index,
          podCidr: ownPrefixLength && `172.18.${252 + (index >> 6)}.${(index % 4) * 64}/${ownPrefixLength}`,
          host: `192.0.2.${index}`,
          behindNat,
          relays: behindNat ? reachable.slice(relayChoice % reachable.length).slice(0, relayCount) : undefined,
          site,
          routes: hasLan ? [`192.168.${index}.0/24`] : [],
        },
      ],
    );
    const zones = [0, 1, 2].map((zone) => {
      const members = draws
        .filter((draw) => draw.zones.includes(zone))
        .map(({ index }) => [`n${index}`, `eno${zone}`] as const);
      return [
        `z${zone}`,
        { transferCidr: `10.9.${zone}.0/24`, interfaces: Object.fromEntries(members), fallback },
      ] as const;
    });
    return {
      podCidr: "172.18.0.0/16",
      podCidrV6: dualStack ? "fd00:18::/48" : undefined,
      tunnelCidr,
      nodePrefixLength,
      nodes: Object.fromEntries(nodes),
      zones: Object.fromEntries(zones),
      externalPeers: { laptop: { index: 125, publicKey: `${"A".repeat(43)}=` } },
    };
  })
  .filter((args) => checkKubenet(args).spec !== undefined);
