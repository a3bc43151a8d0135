// Policies as args, on a real API server with upstream's CRDs, where something else would run Calico.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { everyPolicyFeature } from "../../support/calico/policies";
import { needsCluster } from "../../support/cluster";
import { sharedFile, sharedPath } from "../../support/shared";
import { skipped } from "../../support/skip";
import { nameOf, type TestStack } from "../../support/stack";
import { ranges, Site } from "./support";

const crdFile = ["conformance", "calico-crds.yaml"];
const apiVersion = "crd.projectcalico.org/v1";
const policyResource = "networkpolicies.crd.projectcalico.org";
const title = "Calico's policies";
const kinds = [
  "tiers",
  "globalnetworksets",
  "networksets",
  "globalnetworkpolicies",
  "networkpolicies",
  "ipreservations",
];

describe.skipIf(skipped(title, ...needsCluster, sharedFile(...crdFile)))(title, () => {
  let site: Site;
  let stack: TestStack;
  const using = (args: Partial<CalicoNetworkArgs>) =>
    stack.configure({ calico: { version: "3.32.1", ...ranges, install: false, ...args } });
  const apply = (items: unknown[], ...flags: string[]) =>
    site.cluster.kubectl(["apply", "--server-side", "--filename=-", ...flags], {
      stdin: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
    });

  async function names(): Promise<string[]> {
    const resources = kinds.map((plural) => `${plural}.crd.projectcalico.org`).join();
    const format = "--output=jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}";
    const listed = await site.cluster.kubectl(["get", resources, "--all-namespaces", format]);
    return listed.split(" ").filter(Boolean).sort();
  }

  beforeAll(async () => {
    site = await Site.create();
    stack = await site.addStack();
    await site.cluster.kubectl(["apply", "--server-side", `--filename=${sharedPath(...crdFile)}`]);
    await site.cluster.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
  });
  afterAll(() => site.dispose());

  it("pass strict validation, wait for their tier and sets, and settle", async () => {
    await using(everyPolicyFeature).up();
    const written = stack.state().filter(({ type }) => type.startsWith("kubernetes:crd."));
    expect(written).toHaveLength(9);
    // The API server's own copy has already lost any unknown field, so this sends what the program sent.
    const sent = written.map(({ inputs }) => inputs);
    await apply(sent, "--force-conflicts", "--dry-run=server", "--validate=strict");

    const guard = written.find(({ urn }) => nameOf(urn) === "calico/security.guard");
    expect(guard?.dependencies?.map(nameOf)).toEqual(expect.arrayContaining(["calico/security", "calico/office"]));
    expect((await site.objects("globalnetworksets")).office?.metadata.labels).toMatchObject({ site: "office" });
    expect((await stack.preview({ args: ["--refresh"] })).changes.filter((step) => !/^refresh/.test(step))).toEqual([]);
  });

  it("hold a default deny back while its exception fails, and keep an object whose key changes", async () => {
    await apply([{ apiVersion, kind: "GlobalNetworkPolicy", metadata: { name: "web" }, spec: { order: 1 } }]);
    const before = await names();
    const uidOfDb = () => site.cluster.kubectl(["get", `${policyResource}/db`, "--output=jsonpath={.metadata.uid}"]);
    const uid = await uidOfDb();
    const web = { order: 2, ingress: [{ action: "allow" as const }] };
    const policies = { sql: { ...everyPolicyFeature.policies.db, objectName: "db" }, web, rest: {} };

    expect(await using({ policies }).upFailure()).toMatch(/conflict|already exists/);
    expect(await names()).toEqual(before);

    await site.cluster.kubectl(["delete", `global${policyResource}/web`]);
    await stack.up();
    expect(await names()).toEqual(["/rest", "/web", "default/db"]);
    expect(await uidOfDb()).toBe(uid);
  });

  it("are adopted, can then change in what is theirs alone, and outlive the stack", async () => {
    const spec = { order: 5, types: ["Ingress"], ingress: [{ action: "Allow", protocol: "TCP" }] };
    await apply([{ apiVersion, kind: "NetworkPolicy", metadata: { name: "older", namespace: "default" }, spec }]);
    const older = { namespace: "default", order: 5, adopt: true };

    await using({ policies: { older: { ...older, ingress: [{ action: "allow", protocol: "tcp" }] } } }).up();
    const lasting = await using({ policies: { older: { ...older, order: undefined } } }).previewFailure();
    expect(lasting).toContain("leaves out order, which another tool has set");

    await using({ policies: { older } }).up();
    await stack.destroy();
    expect(await names()).toEqual(["default/older"]);
    expect((await site.specs("networkpolicies")).older).toMatchObject({ order: 5, ingress: [] });
  });
});
