import type { CalicoNetworkArgs } from "../../../packages/calico/args";

/** Every field of the four kinds, with the namespaces `default` and `kube-public`, which every cluster has. */
export const everyPolicyFeature = {
  reservations: { routers: { cidrs: ["10.233.64.0/30", "10.233.64.9"] } },
  tiers: { security: { order: 100, defaultAction: "pass" } },
  networkSets: {
    office: { nets: ["198.51.100.0/24", "2001:db8::1"], labels: { site: "office" } },
    partners: { namespace: "default", nets: ["203.0.113.0/24"], labels: { site: "partner" } },
  },
  policies: {
    db: {
      namespace: "default",
      order: 10.5,
      selector: "role == 'db'",
      serviceAccountSelector: "has(team)",
      ingress: [
        {
          action: "allow",
          protocol: "tcp",
          source: { selector: "site == 'partner'", notSelector: "has(guest)", notPorts: ["1:1023"] },
          destination: { ports: ["5432", "8000:8080", "metrics"] },
          http: { methods: ["GET"], paths: [{ exact: "/" }, { prefix: "/api" }] },
          annotations: { owner: "shop" },
        },
        { action: "allow", source: { serviceAccounts: { names: ["backup"], selector: "has(team)" } } },
      ],
      egress: [{ action: "allow", destination: { services: { name: "kube-dns", namespace: "kube-system" } } }],
      performanceHints: ["assumeNeededOnEveryNode"],
    },
    "public-db": { namespace: "kube-public", objectName: "db", selector: "role == 'db'" },
    guard: {
      tier: "security",
      namespaceSelector: "has(guarded)",
      ingress: [
        { action: "log", protocol: "icmp", ipVersion: 4, icmp: { type: 3 }, notIcmp: { type: 3, code: 4 } },
        { action: "pass", source: { namespaceSelector: "global()", selector: "site == 'office'" } },
        { action: "deny", notProtocol: "47", source: { nets: ["192.0.2.0/24"], notNets: ["192.0.2.1"] } },
      ],
    },
    "node-ports": { selector: "has(edge)", preDnat: true, ingress: [{ action: "deny" }] },
    untracked: { selector: "has(edge)", doNotTrack: true, egress: [{ action: "allow", protocol: "udp" }] },
  },
} satisfies Partial<CalicoNetworkArgs>;
