// `npm start [-- --keep]`: three local hosts, `pulumi up` on the ready stack, and pods that reach each other.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { parse, stringify } from "yaml";
import { pairsOf } from "../packages/core/records";
import type { KubenetMeshArgs } from "../packages/kubenet";
import { prepareLab, quote, reaches } from "../test/support/lab";
import { LabMesh } from "../test/support/mesh";
import { main } from "./main";
import { repoPath } from "./paths";
import { linuxRoot } from "../test/support/skip";
import { TestStack } from "../test/support/stack";
import { describeToolchain, pulumiToolchain, say, withProgress } from "./toolchain";

const plugins = ["command", "random"] as const;
const indexes = { master: 100, dione: 101, helene: 102 };
const network = {
  rollout: "atomic",
  podCidr: "172.18.0.0/16",
  serviceCidr: "172.18.192.0/18",
  zones: { encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } } },
} satisfies Partial<KubenetMeshArgs>;

async function previewOnly(): Promise<void> {
  say("Local hosts need Linux and root, so this is a preview only. It dials nothing.");
  const nodes = Object.entries(indexes).map(
    ([name, index], position) => [name, { index, host: `192.0.2.${position + 1}` }] as const,
  );
  const stack = await TestStack.create({ plugins, config: { mesh: { ...network, nodes: Object.fromEntries(nodes) } } });
  const { code } = await stack.pulumi(["preview"], { echo: true });
  await stack.dispose();
  if (code !== 0) throw new Error("The preview failed.");
}

async function showPods(mesh: LabMesh): Promise<void> {
  console.log("\nPod to pod, with packets of full size:");
  for (const [a, b] of pairsOf(Object.keys(indexes))) {
    const [from, to] = [await mesh.pod(a), await mesh.pod(b)];
    const works = await reaches(from, to.address, { size: 1420 });
    const via = (await mesh.status(a)).peers[b]?.path ?? "no path";
    console.log(
      `  ${a.padEnd(6)} ${from.address} -> ${b.padEnd(6)} ${to.address}  ${works ? "ok" : "FAILED"}, by ${via}`,
    );
    if (!works) process.exitCode = 1;
  }
}

function keep({ lab, stack }: LabMesh): void {
  const settings = Object.entries(stack.env).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${quote(value)}`],
  );
  const ssh = `ssh -i ${lab.keyFile} -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null`;
  const programs = { pulumi: "pulumi", podnet: `node ${quote(repoPath("dist", "cli", "main.js"))}` };
  for (const [name, program] of Object.entries(programs)) {
    const script = `#!/bin/sh\ncd ${quote(stack.dir)}\nexec ip netns exec ${lab.namespace} env ${settings.join(" ")} ${program} "$@"\n`;
    writeFileSync(path.join(stack.dir, name), script, { mode: 0o700 });
  }
  const config = path.join(stack.dir, `Pulumi.${stack.name}.yaml`);
  writeFileSync(config, stringify(parse(readFileSync(config, "utf8")), { lineWidth: 0 }));
  console.log(`
The hosts keep running.
  A host:     ip netns exec ${lab.namespace} ${ssh} root@192.0.2.1 kubenet status
  The stack:  ${stack.dir}/pulumi preview      (its config is Pulumi.${stack.name}.yaml there)
  All hosts:  ${stack.dir}/podnet status
  Clean up:   ${lab.keep()}; rm -r ${stack.dir}`);
}

main(async () => {
  const { values } = parseArgs({ options: { keep: { type: "boolean" } } });
  say(describeToolchain(await pulumiToolchain({ plugins })));
  if (!linuxRoot.met) return previewOnly();

  await prepareLab();
  const mesh = await withProgress("Booting three hosts", () => LabMesh.create(indexes, { debian: 12 }));
  try {
    await mesh.lab.cable("eno2", [mesh.host("dione"), mesh.host("helene")]);
    Object.assign(mesh.args, network);
    await mesh.configured.up({ echo: true });
    await showPods(mesh);
  } finally {
    if (values.keep) keep(mesh);
    else await withProgress("Cleaning up", () => mesh.dispose());
  }
});
