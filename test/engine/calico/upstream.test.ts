// One cluster with upstream's CRDs: first a new installation, and then one that Kubespray left.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { needsCluster } from "../../support/cluster";
import { sharedFile, sharedPath } from "../../support/shared";
import { skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { kubesprayObjects } from "./kubespray";
import { everyFeature, ranges, Site } from "./support";

const crdFile = ["conformance", "calico-crds.yaml"];
const title = "Calico with upstream's CRDs";

describe.skipIf(skipped(title, ...needsCluster, sharedFile(...crdFile)))(title, () => {
  let site: Site;
  let stack: TestStack;
  const using = (calico: CalicoNetworkArgs) => stack.configure({ calico });

  beforeAll(async () => {
    site = await Site.create();
    stack = await site.addStack();
    await site.cluster.addFakeNode("w1");
    site.startStandIns();
  });
  afterAll(() => site.dispose());

  describe("on a new cluster", () => {
    const args: CalicoNetworkArgs = { ...everyFeature, crds: { file: sharedPath(...crdFile) } };

    it("writes nothing that strict validation refuses", async () => {
      await using(args).up();
      const written = stack.state().filter(({ type }) => /^kubernetes:(crd\.|apps|policy|rbac)/.test(type));
      expect(written.length).toBeGreaterThan(20);
      // The API server's own copy has already lost any unknown field, so this sends what the program sent.
      const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items: written.map(({ inputs }) => inputs) });
      const flags = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--filename=-"];
      await site.cluster.kubectl(["apply", ...flags], { stdin });

      expect((await site.specs("bgpconfigurations")).default?.serviceClusterIPs).toHaveLength(2);
      expect((await site.specs("bgppeers")).v6).toMatchObject({ peerIP: "[2001:db8::fe]:1790" });
      expect(await site.cluster.list("crd")).toHaveLength(23);
    });

    it("changes, settles and is destroyed", async () => {
      await using({ ...args, pools: { ...args.pools, v4: { cidr: ranges.podCidr, natOutgoing: false } } }).up();
      expect((await site.specs("ippools")).v4).toMatchObject({
        ipipMode: "Never",
        vxlanMode: "Always",
        natOutgoing: false,
      });
      expect((await stack.preview()).changes).toEqual([]);
      await stack.destroy();
      expect(await site.objects("ippools")).toEqual({});
    });

    it("never overwrites upstream's CRDs with the compact ones", async () => {
      const schemas = async () => (await site.cluster.list("crd")).map(({ metadata }) => metadata.generation);
      const before = await schemas();
      expect(await using({ version: "3.32.1", ...ranges }).upFailure()).toContain("conflict");
      expect(await schemas()).toEqual(before);
      stack = await site.addStack();
    });
  });

  describe("on a cluster that Kubespray set up", () => {
    const pool = { cidr: ranges.podCidr, blockSize: 24, encapsulation: "ipip" as const };
    const args: CalicoNetworkArgs = {
      version: "3.32.1",
      ...ranges,
      adopt: true,
      pools: { "default-pool": pool },
      bgp: { peers: { tor: { address: "192.0.2.250", asNumber: 65000 } } },
      felix: { chainInsertMode: "Append" },
      cni: { networkName: "cni0" },
      nodes: { w1: { asNumber: 64601 } },
    };
    const identities = async () =>
      [await site.agent(), (await site.objects("ippools"))["default-pool"]].map((object) => object?.metadata.uid);
    let original: unknown;

    /** From 4.29 the provider refuses to create what exists, so all that exists must be reached by a patch. */
    const wholeObjects = () =>
      stack.state().filter(({ type, inputs }) => /^kubernetes:.*(?<!Patch)$/.test(type) && inputs?.metadata);

    beforeAll(async () => {
      const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items: kubesprayObjects });
      await site.cluster.kubectl(["apply", "--filename=-"], { stdin });
      await site.cluster.kubectl(["annotate", "node", "w1", "projectcalico.org/ASNumber=64601"]);
      original = await identities();
    });

    it("manages pools and BGP alone with install: false", async () => {
      const bgp = { peers: { spine: { address: "192.0.2.240", asNumber: 65001 } }, advertise: { clusterIps: true } };
      await using({
        version: "3.32.1",
        ...ranges,
        install: false,
        bgp,
        pools: { lb: { cidr: "198.51.100.0/24", uses: ["loadBalancer"] } },
      }).up();
      expect(
        wholeObjects()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(["lb", "spine"]);
      expect((await site.specs("bgpconfigurations")).default).toMatchObject({
        asNumber: 64512,
        serviceClusterIPs: [{ cidr: ranges.serviceCidr }],
      });

      await stack.destroy();
      expect((await site.specs("bgpconfigurations")).default).toMatchObject({
        asNumber: 64512,
        nodeToNodeMeshEnabled: false,
      });
      expect((await site.specs("bgpconfigurations")).default).not.toHaveProperty("serviceClusterIPs");
      expect(Object.keys(await site.objects("bgppeers"))).toEqual(["global-192.0.2.250"]);
      expect((await site.agent()).metadata.generation).toBe(1);
    });

    it("refuses a take-over that differs from what is live, before any change", async () => {
      const output = await using({
        ...args,
        pools: { "default-pool": { cidr: ranges.podCidr, natOutgoing: false } },
        felix: {},
        cni: {},
        nodes: {},
      }).upFailure();
      expect(output).toContain("pools.default-pool.blockSize: cannot change from 24 to 26");
      expect(output).toContain("pools.default-pool.encapsulation: is vxlan, but the live pool has ipip");
      expect(output).toContain("pools.default-pool.natOutgoing: changes natOutgoing");
      expect(output).toContain("cni.networkName: is k8s-pod-network, but running pods' addresses are filed under cni0");
      expect(output).toContain("FELIX_CHAININSERTMODE=Append, which the args would silently drop");
      expect(stack.state().filter(({ type }) => type.endsWith("Patch"))).toEqual([]);
      expect((await site.agent()).metadata.generation).toBe(1);
      expect(await using({ ...args, nodes: { w1: { asNumber: 64602 } } }).previewFailure()).toContain(
        "nodes.w1.asNumber: is 64602, but the live Node has 64601",
      );
    });

    it("takes it over in place, and empties the variables that would win", async () => {
      expect(await using(args).up()).not.toContain("adopt: changes");
      expect(await identities()).toEqual(original);
      expect(wholeObjects().map(({ type }) => type)).toEqual(["kubernetes:core/v1:ConfigMap"]);
      expect(Object.keys(await site.objects("bgppeers"))).toEqual(["global-192.0.2.250"]);
      const felix = Object.entries(await site.agentEnv()).filter(([name, value]) => name.startsWith("FELIX_") && value);
      expect(Object.fromEntries(felix)).toEqual({
        FELIX_DEFAULTENDPOINTTOHOSTACTION: "Return",
        FELIX_HEALTHENABLED: "true",
      });
      expect((await site.specs("felixconfigurations")).default).toMatchObject({
        chainInsertMode: "Append",
        nftablesMode: "Disabled",
      });
      expect((await site.agent()).spec.template.spec.initContainers.map(({ image }) => image.split(":")[1])).toEqual(
        Array(3).fill("v3.32.1"),
      );
      expect((await stack.preview()).changes).toEqual([]);
    });

    it("can then change the encapsulation, and leaves all running on destroy", async () => {
      await using({ ...args, pools: { "default-pool": { ...pool, encapsulation: "vxlan" } } }).up();
      expect((await site.specs("felixconfigurations")).default).toMatchObject({
        ipipEnabled: false,
        vxlanEnabled: true,
      });

      await stack.destroy();
      expect(await identities()).toEqual(original);
      expect((await site.specs("ippools"))["default-pool"]).toMatchObject({
        cidr: ranges.podCidr,
        vxlanMode: "Always",
      });
      expect((await site.specs("bgppeers"))["global-192.0.2.250"]).toMatchObject({ asNumber: 65000 });
      expect((await site.cniConfig()).plugins[0]).toMatchObject({ type: "calico" });
    });

    it("owns the objects outright once adopt is dropped, without recreating them", async () => {
      const adopted = { ...args, pools: { "default-pool": { ...pool, encapsulation: "vxlan" as const } } };
      await using(adopted).up();
      const tor = { address: "192.0.2.250", asNumber: 65000, objectName: "global-192.0.2.250" };
      await using({ ...adopted, adopt: false, crds: { none: true }, bgp: { peers: { tor } } }).up();
      expect(await identities()).toEqual(original);
      expect(await site.agentEnv()).not.toHaveProperty("FELIX_IGNORELOOSERPF");
      expect(stack.state().filter(({ type }) => /(?<!Node|Namespace)Patch$/.test(type))).toEqual([]);
    });
  });
});
