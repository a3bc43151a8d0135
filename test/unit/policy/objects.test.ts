// The policies for hand-written Kubernetes objects.
import { calico, handWritten, madeBy, multus, unknown } from "../../support/summaries";
import { describePolicy } from "./cases";

const rbac = "rbac.authorization.k8s.io/v1";
const everything = { apiGroups: ["*"], resources: ["*"], verbs: ["*"] };
const narrow = { apiGroups: [""], resources: ["pods"], verbs: ["get"] };
const role = (granted: object = everything) => handWritten(`${rbac}:ClusterRole`, "power", { rules: [granted] });
const binding = (account: string, roleName = "power", name = "grant") =>
  handWritten(`${rbac}:ClusterRoleBinding`, name, {
    roleRef: { kind: "ClusterRole", name: roleName },
    subjects: [{ name: account }],
  });
const namespaced = (roleNamespace: string) => [
  handWritten(`${rbac}:Role`, "power", { metadata: { name: "power", namespace: roleNamespace }, rules: [everything] }),
  handWritten(`${rbac}:RoleBinding`, "grant", {
    roleRef: { kind: "Role", name: "power" },
    subjects: [{ name: "multus" }],
  }),
];

describePolicy("no-wildcard-rbac", {
  "passes a narrow role": [() => [role(narrow), binding("multus")], []],
  "passes a wildcard on another account": [() => [role(), binding("backup")], []],
  "passes a plugin's binding to another role": [() => [role(), binding("multus", "view")], []],
  "stops the Ansible role's grant to a node": [
    () => [role(), binding("system:node:w1")],
    [/^ClusterRoleBinding "grant" gives ClusterRole "power", which has a wildcard, to system:node:w1\. Spell out/],
  ],
  "stops it when the role comes last": [
    () => [binding("calico-node"), role()],
    [/^ClusterRole "power" has a wildcard/],
  ],
  "stops a wildcard in verbs alone": [() => [role({ ...narrow, verbs: ["*"] }), binding("whereabouts")], [/wildcard/]],
  "stops one in URLs": [() => [role({ nonResourceURLs: ["*"], verbs: ["get"] }), binding("multus")], [/wildcard/]],
  "stops a group that holds the plugins": [() => [role(), binding("system:serviceaccounts")], [/wildcard/]],
  "stops cluster-admin": [() => [binding("contiv-netplugin", "cluster-admin")], [/cluster-admin\. Bind a role/]],
  "stops a patch that widens a component's role": [
    () => [madeBy(multus(), binding("multus")), { ...role(), type: `kubernetes:${rbac}:ClusterRolePatch` }],
    [/"multus\/grant" gives it to multus/],
  ],
  "stops a Role": [() => namespaced("default"), [/^RoleBinding/]],
  "passes a Role of the same name in another namespace": [() => namespaced("apps"), []],
  "stops a binding whose role is not known yet": [() => [role(), binding("multus", unknown)], [/as plain text/]],
  "stops one whose account is not known yet": [() => [role(), binding(unknown, "power", "multus")], [/not known yet/]],
  "passes a component's binding in a cluster that is not there yet": [
    () => [role(), madeBy(multus(), binding(unknown, unknown))],
    [],
  ],
  "takes more accounts": [() => [role(), binding("cilium")], [/to cilium/], { accounts: ["cilium"] }],
});

const calicoObject = (kind: string, spec: unknown, name = "own") =>
  handWritten(`crd.projectcalico.org/v1:${kind}`, name, { spec });
const pool = (spec: object, name?: string) => calicoObject("IPPool", { cidr: "10.1.0.0/16", ...spec }, name);
const defaultPool = () => madeBy(calico(), pool({}, "default-pool"));
const lax = {
  ingress: [{ action: "Allow", protocol: "tcp", source: { nets: ["10.0.0.0/8", "::/0"], ports: ["80"] } }],
};

describePolicy("valid-calico-objects", {
  "passes good objects, and kinds that it has no rules for": [
    () => [
      pool({ vxlanMode: "Always" }),
      calicoObject("BGPPeer", { peerIP: "192.0.2.1", asNumber: 65000 }),
      calicoObject("HostEndpoint", { node: 1 }),
    ],
    [],
  ],
  "stops two encapsulations": [
    () => [pool({ ipipMode: "Always", vxlanMode: "Always" })],
    [/^IPPool "own" fails a check\. spec\.vxlanMode: is on, and so is ipipMode\. Set one/],
  ],
  "passes unknown, null and empty fields, which Calico reads past": [
    () => [
      pool({ addedLater: true, nodeSelector: null, assignmentMode: "", allowedUses: [] }),
      calicoObject("FelixConfiguration", { addedLater: 1, logSeverityScreen: null }, "default"),
      calicoObject("NetworkPolicy", { namespaceSelector: "=", egress: null, ingress: [{ source: { net: 1 } }] }),
      calicoObject("Tier", undefined),
    ],
    [],
  ],
  "stops a missing spec": [() => [calicoObject("IPPool", undefined)], [/spec\.cidr: is required/]],
  "stops a policy that Felix would drop": [
    () => [
      calicoObject("GlobalNetworkPolicy", { selector: "role = db" }),
      calicoObject("NetworkPolicyPatch", { ingress: [{ action: "Allow", destination: { ports: [80] } }] }),
      calicoObject("NetworkPolicy", { egress: [{ action: "Allow", protocol: "" }] }),
    ],
    [/spec\.selector: "role = db" is not a/, /ports: need a protocol/, /protocol: "" is not a protocol/],
  ],
  "stops a value that Felix would skip": [
    () => [
      calicoObject("GlobalNetworkSet", { nets: ["10.0.0.1/8", "10.0.0"] }),
      calicoObject("IPReservation", { reservedCIDRs: ["10.0.0.1-10.0.0.9"] }),
      calicoObject("Tier", { defaultAction: "pass" }),
    ],
    [/spec\.nets\[1\]: /, /spec\.reservedCIDRs\[0\]: /, /Use Deny or Pass/],
  ],
  "passes a policy that Felix enforces": [() => [calicoObject("GlobalNetworkPolicy", lax)], []],
  "stops the same policy where Calico's API would": [
    () => [handWritten("projectcalico.org/v3:GlobalNetworkPolicy", "own", { spec: lax })],
    [/nets: mix IPv4 and IPv6/],
  ],
  "reads the v3 API too": [
    () => [handWritten("projectcalico.org/v3:BGPPeer", "tor", { spec: {} })],
    [/peers with nothing/],
  ],
  "stops a peer with an unknown address and no AS number": [
    () => [calicoObject("BGPPeer", { peerIP: unknown })],
    [/spec\.asNumber: is missing/],
  ],
  "waits for what is not known yet": [
    () => [
      pool({ cidr: "10.1.0.0/28", blockSize: unknown }),
      pool({ cidr: unknown }, "second"),
      calicoObject("BGPPeer", { peerIP: "192.0.2.1", asNumber: unknown, filters: [unknown] }),
      calicoObject("BGPFilter", unknown),
      calicoObject("NetworkPolicy", {
        selector: unknown,
        ingress: [unknown, { protocol: unknown, source: { nets: unknown, ports: [80] } }],
        egress: [{ destination: { ports: [unknown] } }],
      }),
      calicoObject("BGPConfiguration", { asNumber: 65000 }, unknown),
    ],
    [],
  ],
  "passes a patch that leaves fields out": [
    () => [calicoObject("IPPoolPatch", { disabled: true }), calicoObject("BGPPeerPatch", { asNumber: 65000 })],
    [],
  ],
  "stops a patch with a bad field": [() => [calicoObject("IPPoolPatch", { ipipMode: "On" })], [/not a choice/]],
  "stops a pool on a component's": [
    () => [defaultPool(), pool({ cidr: "10.1.8.0/24" })],
    [/overlaps the pool default-pool/],
  ],
  "stops it when the component's comes last": [() => [pool({}), defaultPool()], [/overlaps the pool own/]],
  "passes one range in two clusters": [() => [defaultPool(), { ...pool({}), provider: "other" }], []],
  "passes a patch of the same pool": [
    () => [defaultPool(), calicoObject("IPPoolPatch", { cidr: "10.1.0.0/16" }, "default-pool")],
    [],
  ],
  "checks what a user has put under a component": [
    () => [{ ...madeBy(calico(), pool({ blockSize: 8 })), name: "own" }],
    [/not an IPv4 block size/],
  ],
});

const definition = (config: unknown) =>
  handWritten("k8s.cni.cncf.io/v1:NetworkAttachmentDefinition", "lan", { spec: { config } });
const macvlan = (ipam: object, more: object = {}) =>
  definition(JSON.stringify({ cniVersion: "0.4.0", type: "macvlan", master: "eno2", ipam, ...more }));
const whereabouts = { type: "whereabouts", range: "10.56.0.0/24" };
const hostLocal = { type: "host-local", subnet: "10.56.0.0/24" };

describePolicy("valid-attachments", {
  "passes a good one": [() => [macvlan(whereabouts)], []],
  "passes one that is a file on the nodes": [() => [definition(""), definition(undefined)], []],
  "waits for one that is not known yet": [
    () => [definition(unknown), { ...definition(""), inputs: { spec: unknown } }],
    [],
  ],
  "stops broken JSON": [
    () => [definition('{"type": "macvlan",}')],
    [/^NetworkAttachmentDefinition "lan" .*not valid JSON/],
  ],
  "stops an object in place of text": [() => [definition({ type: "macvlan" })], [/must be text/]],
  "stops a bad mode": [() => [macvlan(whereabouts, { mode: "brigde" })], [/not a choice/]],
  "stops host-local on a shared link": [() => [macvlan(hostLocal)], [/would get the same address/]],
  "passes that on one node": [() => [macvlan(hostLocal)], [], { onOneNode: ["lan"] }],
  "leaves a component's own to the component, which knows its nodes": [
    () => [madeBy(multus(), macvlan(hostLocal))],
    [],
  ],
});

describePolicy("no-risky-attachments", {
  "passes a good one": [() => [macvlan(whereabouts)], []],
  "tells of a router that a pod can get": [
    () => [macvlan({ ...whereabouts, gateway: "10.56.0.1" })],
    [/spec\.config\.ipam\.gateway: .*"exclude": \["10\.56\.0\.1\/32"\]/],
  ],
  "leaves what is invalid to valid-attachments": [() => [macvlan(hostLocal)], []],
});
