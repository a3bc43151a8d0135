// The generated SDK under the real engine and a real Python language host. Nothing is dialled: these are previews.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { tryRun } from "../../../tools/run";
import { cacheDir, pythonWithSdk } from "../../../tools/toolchain";
import { needsPython } from "../../support/python";
import { skipped } from "../../support/skip";
import { secret, TestStack, type Preview } from "../../support/stack";
import { baseArgs } from "../../support/summaries";

const program = repoPath("test", "engine", "plugin", "python");
const password = "a-login-password";

/** What classes.py and dicts.py declare. Some keys of records look like args, which Python must not respell. */
const inTypeScript = `
  const podnet = require("pulumi-podnet");
  const password = new (require("@pulumi/pulumi").Config)().requireSecret("password");
  const base = ${JSON.stringify(baseArgs)};

  const other = new podnet.KubenetMesh("other", { podCidr: "172.19.0.0/16", nodes: { z: { index: 9, host: "192.0.2.9" } } });
  new podnet.KubenetMesh("mesh", {
    podCidr: "172.18.0.0/16",
    mtu: 1380,
    rollout: "atomic",
    nodes: {
      hostKey: { index: 1, host: "192.0.2.1", listenPort: 51900, ssh: { password } },
      pod_cidr: { index: 2, host: other.nodes.z.endpoint },
    },
  });
  new podnet.CalicoNetwork("calico", {
    ...base.calico,
    pools: { main: { cidr: "10.244.0.0/17", blockSize: 25, encapsulation: "none" } },
    felix: { logSeverityScreen: "Warning", healthPort: 9199, failsafeInboundHostPorts: [{ protocol: "tcp", port: 22 }] },
    bgp: { asNumber: 4200000001, filters: { edge: { import: [{ action: "reject", cidr: "10.0.0.0/8", match: "in" }] } } },
  });
  new podnet.ContivNetwork("contiv", { ...base.contiv, nodes: { m1: { ...base.contiv.nodes.m1, hostKey: undefined } } });
  const storage = {
    hostDevice: { pciBusID: "0000:3d:00.1" },
    tuning: { txQLen: 2000, sysctl: { "net.ipv4.conf.IFNAME.arp_filter": "1" } },
    cniVersion: "1.0.0",
  };
  new podnet.MultusAttachments("multus", { ...base.multus, attachments: { storage } });
  new podnet.NetworkPolicyEnforcer("enforcer", { ...base.enforcer, nodeAgent: { nodeSelector: { node_selector: "podCidr" } } });
`;

/** Every resource, and what each component made of its args. */
function outline({ steps }: Preview): object {
  const ours = steps.filter(({ type }) => !type.startsWith("pulumi:"));
  return Object.fromEntries(
    ours.map(({ urn, type, newState }) => [urn, type.startsWith("podnet:") && newState?.inputs]),
  );
}

describe.skipIf(skipped("the Python SDK", needsPython))("the Python SDK", () => {
  let stack: TestStack, twin: TestStack, expected: object;

  const inStyle = (style: string) => stack.configure({ style, password: secret(password) });

  beforeAll(async () => {
    stack = await TestStack.create({ program });
    twin = await TestStack.create({ source: inTypeScript, config: { password: secret(password) } });
    expected = outline(await twin.preview());
  });
  afterAll(() => Promise.all([stack.dispose(), twin.dispose()]));

  it("passes mypy, and so do the example and the programs here", async () => {
    const { executable, sdk } = await pythonWithSdk();
    const files = [
      `${sdk}/pulumi_podnet`,
      repoPath("examples", "python", "__main__.py"),
      ...["classes.py", "dicts.py", "ill_typed.py"].map((file) => `${program}/${file}`),
    ];
    // Pulumi puts the same _utilities.py into every SDK, and mypy finds fault with it.
    const options = ["--exclude", "_utilities.py", "--follow-imports=silent", "--cache-dir", cacheDir("mypy")];
    const { code, output } = await tryRun(executable, ["-m", "mypy", ...options, ...files]);
    expect(code, output).toBe(0);
  });

  it.each(["classes", "dicts"])("declares with %s what TypeScript does, and keeps the secret", async (style) => {
    const preview = await inStyle(style).preview();
    expect(outline(preview)).toEqual(expected);
    expect(preview.text).not.toContain(password);
  });

  it("reads records, objects and enums from the outputs in a first preview", async () => {
    const text = await inStyle("classes").previewText();
    expect(text).toMatch(/^\s+address\s*: "172\.18\.0\.2"/m);
    expect(text).toMatch(/unencapsulated\s*: true/);
    expect(text).toMatch(/annotations\s*: \{\s+k8s\.v1\.cni\.cncf\.io\/networks: [^}]*storage/);
  });

  it("reports bad args as TypeScript does", async ({ onTestFinished }) => {
    const nodes = { a: { index: 1, host: "192.0.2.1" }, b: { index: 1, host: "192.0.2.2" } };
    const ready = await TestStack.create({ config: { mesh: { podCidr: "172.18.0.1/16", nodes } } });
    onTestFinished(() => ready.dispose());
    const errorIn = (output: string) =>
      /KubenetMesh "mesh" has 2 problems:\n(\s+- .*\n)+/.exec(output.split("Diagnostics:")[1] ?? "")?.[0];

    const own = await inStyle("mistakes").previewFailure();
    expect(errorIn(own)).toContain("podCidr");
    expect(errorIn(own)).toBe(errorIn(await ready.previewFailure()));
  });
});
