// Calico's objects in any number, for tests and benchmarks of `podnet import`.

const apiVersion = "crd.projectcalico.org/v1";

/** A /24 of its own for each number up to 65535. */
const subnet = (first: number, number: number): string => `${first}.${number >> 8}.${number & 255}`;

const rule = (number: number) => ({
  action: "Allow",
  protocol: "TCP",
  source: { selector: `site == 's${number}'` },
  destination: { ports: [443, "8000:8080"] },
});

const kinds: readonly ((number: number) => { kind: string; namespace?: string; spec: object })[] = [
  (n) => ({ kind: "IPPool", spec: { cidr: `${subnet(10, n)}.0/24`, vxlanMode: "Always", natOutgoing: true } }),
  (n) => ({ kind: "BGPPeer", spec: { peerIP: `${subnet(100, n)}.1`, asNumber: 65000, filters: [`bgpfilter-${n}`] } }),
  (n) => ({
    kind: "BGPFilter",
    spec: {
      exportV4: [{ action: "Accept", cidr: `${subnet(10, n)}.0/24`, matchOperator: "In" }, { action: "Reject" }],
    },
  }),
  (n) => ({ kind: "IPReservation", spec: { reservedCIDRs: [`${subnet(10, n)}.0/30`] } }),
  (n) => ({ kind: "Tier", spec: { order: n, defaultAction: "Pass" } }),
  (n) => ({ kind: "GlobalNetworkSet", spec: { nets: [`${subnet(11, n)}.0/24`] } }),
  (n) => ({ kind: "GlobalNetworkPolicy", spec: { tier: `tier-${n}`, types: ["Ingress"], ingress: [rule(n)] } }),
  (n) => ({ kind: "NetworkPolicy", namespace: `team-${n}`, spec: { types: ["Ingress"], ingress: [rule(n)] } }),
  (n) => ({ kind: "NetworkPolicy", namespace: `other-${n}`, spec: { types: ["Ingress"], selector: "all()" } }),
];

/** Objects of nine sorts in turn, after one that tells Calico's version. They import with no option, and none is left out. */
export function manyManifests(count: number): object[] {
  const version = {
    apiVersion,
    kind: "ClusterInformation",
    metadata: { name: "default" },
    spec: { calicoVersion: "v3.32.1" },
  };
  const rounds = Array.from({ length: Math.ceil(count / kinds.length) }, (_, number) =>
    kinds.map((make) => {
      const { kind, namespace, spec } = make(number);
      const metadata = { name: `${kind.toLowerCase()}-${number}`, namespace, labels: { site: `s${number}` } };
      return { apiVersion, kind, metadata, spec };
    }),
  );
  return [version, ...rounds.flat()].slice(0, count);
}

/** As `kubectl get -o json` prints them. */
export const manyManifestsAsJson = (count: number): string =>
  JSON.stringify({ apiVersion: "v1", kind: "List", items: manyManifests(count) }, undefined, 4);
