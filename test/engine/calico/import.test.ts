// `kubectl get -o yaml | podnet import -`, on a real API server with upstream's CRDs, and then the stack that it writes.
import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { planCalico } from "../../../packages/calico/plan";
import { repoPath } from "../../../tools/paths";
import { objectsOf, stored, versionSign } from "../../support/calico/manifests";
import { everyPolicyFeature } from "../../support/calico/policies";
import { needsCluster } from "../../support/cluster";
import { configOf, type Outcome } from "../../support/podnet";
import { sharedFile, sharedPath } from "../../support/shared";
import { skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { type CalicoObject, ranges, Site } from "./support";

const crdFiles = [
  ["conformance", "calico-crds.yaml"],
  ["conformance", "multus-crd.yaml"],
];
const title = "podnet import of a live cluster";

const hiddenLabels = { "projectcalico.org/metadata": JSON.stringify({ labels: { site: "lab" } }) };
const communities = [
  { name: "west", value: "1:2" },
  { name: "east", value: "1:1" },
];
const handWritten = [
  versionSign("3.32.1"),
  stored("IPPool", "pods", { cidr: ranges.podCidr, ipipMode: "CrossSubnet", natOutgoing: true }),
  stored("BGPPeer", "tor", {
    peerIP: "192.0.2.1",
    asNumber: 65000,
    filters: ["own"],
    password: { secretKeyRef: { name: "bgp", key: "tor" } },
  }),
  stored("BGPPeer", "uplink", { node: "a", peerIP: "192.0.2.2:1790", asNumber: 65001 }),
  stored("BGPFilter", "own", {
    exportV4: [{ action: "Accept", matchOperator: "In", cidr: ranges.podCidr }, { action: "Reject" }],
  }),
  stored("BGPConfiguration", "default", {
    asNumber: 65100,
    serviceClusterIPs: [{ cidr: ranges.serviceCidr }],
    communities,
    prefixAdvertisements: [{ cidr: ranges.podCidr, communities: ["west", "east"] }],
  }),
  stored("FelixConfiguration", "default", { bpfLogLevel: "", failsafeInboundHostPorts: [], reportingInterval: "0s" }),
  stored("IPAMConfig", "default", { strictAffinity: true, autoAllocateBlocks: true }),
  stored("GlobalNetworkSet", "lab", { nets: ["192.0.2.0/24"] }, { annotations: hiddenLabels }),
  stored("GlobalNetworkPolicy", "default.typeless", { selector: "has(quarantine)", egress: [{ action: "Deny" }] }),
  stored("Tier", "last", {}),
];

const attachment = {
  apiVersion: "k8s.cni.cncf.io/v1",
  kind: "NetworkAttachmentDefinition",
  metadata: { name: "storage", namespace: "default" },
  spec: { config: JSON.stringify({ cniVersion: "0.3.1", type: "macvlan", master: "eth1", ipam: { type: "static" } }) },
};

/** All that the take-over may add to an object: what Calico assumed without it. */
const writtenOut: Record<string, object | undefined> = {
  "IPPool/pods": {
    blockSize: 26,
    vxlanMode: "Never",
    disabled: false,
    disableBGPExport: false,
    nodeSelector: "all()",
    allowedUses: ["Workload", "Tunnel"],
  },
  "BGPPeer/tor": { sourceAddress: "UseNodeIP" },
  "BGPPeer/uplink": { sourceAddress: "UseNodeIP" },
  "BGPFilter/own": { importV4: [], importV6: [], exportV6: [] },
  "BGPConfiguration/default": { communities: communities.toReversed() },
  "IPAMConfig/default": { maxBlocksPerHost: 0 },
  "GlobalNetworkPolicy/default.typeless": { types: ["Ingress", "Egress"], ingress: [] },
};

describe.skipIf(skipped(title, ...needsCluster, ...crdFiles.map((file) => sharedFile(...file))))(title, () => {
  let site: Site;
  let stack: TestStack;
  let everything: string;
  let before: Awaited<ReturnType<typeof live>>;

  async function pipe(resources: string, ...options: string[]): Promise<Outcome> {
    const input = await site.cluster.kubectl(["get", resources, "-A", "-o", "yaml"]);
    const command = [repoPath("dist", "cli", "main.js"), "import", "-", ...options];
    const { status, stdout, stderr } = spawnSync(process.execPath, command, { input, encoding: "utf8" });
    return { status: status ?? 1, out: stdout, err: stderr };
  }

  async function live() {
    const objects = await site.cluster.list<CalicoObject & { kind: string }>(`${everything},daemonsets`);
    return Object.fromEntries(
      objects.map(({ kind, metadata: { namespace, name, uid }, spec }) => [
        [kind, namespace, name].filter(Boolean).join("/"),
        { uid, spec },
      ]),
    );
  }

  beforeAll(async () => {
    site = await Site.create();
    stack = await site.addStack();
    const { cluster } = site;
    for (const file of crdFiles) await cluster.kubectl(["apply", "--server-side", `--filename=${sharedPath(...file)}`]);
    await cluster.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
    const kinds = await cluster.kubectl(["api-resources", "--api-group=crd.projectcalico.org", "-o", "name"]);
    everything = ["nodes", "net-attach-def", ...kinds.trim().split("\n")].join();
    await cluster.addFakeNode("a");
    await cluster.kubectl(["annotate", "node", "a", "projectcalico.org/ASNumber=65101"]);
    site.startStandIns();
    const planned = objectsOf(planCalico({ version: "3.32.1", ...ranges, install: false, ...everyPolicyFeature }));
    await cluster.apply(planned);
    const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items: [...handWritten, attachment] });
    await cluster.kubectl(["apply", "--filename=-"], { stdin });
    before = await live();
  });
  afterAll(() => site.dispose());

  it("asks for the version, and then adopts attachments, pools and peers without a change", async () => {
    const resources = "net-attach-def,ippools,bgppeers";
    expect((await pipe(resources)).err).toContain("Give it with --set calico.version=");
    const config = configOf(await pipe(resources, "--set=calico.version=3.32.1"));
    expect(Object.keys(config)).toEqual(["calico", "multus"]);
    await stack.configure(config).up();
    const after = await live();
    expect(Object.keys(after)).toEqual(Object.keys(before));
    expect(after).toMatchObject(before);
  });

  it("adopts every kind by a patch that only writes defaults out, and leaves all on destroy", async () => {
    const outcome = await pipe(everything);
    const [leftOut = ""] = outcome.err.split("Assumed:");
    expect(leftOut.match(/\w+ \w+: (only )?spec\.\w+/g)?.sort()).toEqual([
      "BGPPeer tor: only spec.password",
      "Tier last: spec.order",
    ]);
    const { warnings } = await stack.configure(configOf(outcome)).preview();
    expect(warnings.filter((warning) => warning.includes("changes"))).toEqual([]);
    await stack.up();

    // A provider of today refuses to create what exists, so each object must be patched or only read.
    const written = stack
      .state()
      .filter(({ type, urn }) => type.startsWith("kubernetes:crd.") && !urn.includes("must-exist"));
    expect(written.filter(({ type }) => !type.endsWith("Patch"))).toEqual([]);
    expect(written).toHaveLength(18);
    expect(
      (await stack.preview({ args: ["--refresh"] })).changes.filter((step) => !/^(refresh|read)/.test(step)),
    ).toEqual([]);
    expect(configOf(await pipe(everything))).toEqual(configOf(outcome));

    await stack.destroy();
    const expected = Object.entries(before).map(([id, { uid, spec }]) => [
      id,
      { uid, spec: { ...spec, ...writtenOut[id] } },
    ]);
    expect(await live()).toEqual(Object.fromEntries(expected));
    expect((await site.objects("globalnetworksets")).lab?.metadata.labels).toEqual({ site: "lab" });
    const { labels, annotations = {} } =
      (await site.objects("globalnetworkpolicies"))["default.typeless"]?.metadata ?? {};
    expect(labels).toEqual({ "projectcalico.org/tier": "default" });
    expect(Object.keys(annotations).filter((key) => key.startsWith("pulumi.com/"))).toHaveLength(2);
  });
});
