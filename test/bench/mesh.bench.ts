// KubenetMesh against the Ansible role, and against itself at ten times the size.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { planKubenet } from "../../packages/kubenet/plan";
import { ansibleBaseline, playRole } from "../support/ansible-baseline";
import { LabMesh } from "../support/mesh";
import { linuxRoot, skipped } from "../support/skip";
import { TestStack } from "../support/stack";
import { addNode, busyCores, growth, median, medianOf, numbered, secondsOf, showSeconds, using } from "./measure";
import type { Row } from "./row";

const stages = { "first up": 5, "nothing changed": 8, "one node added": 5 };
type Times = Record<keyof typeof stages, number>;

async function timeStages(mesh: LabMesh, deploy: () => Promise<unknown>): Promise<Times> {
  const [first, again] = [await secondsOf(deploy), await secondsOf(deploy)];
  await addNode(mesh);
  return { "first up": first, "nothing changed": again, "one node added": await secondsOf(deploy) };
}

async function tenHosts(): Promise<Times> {
  const runs: Times[] = [];
  while (runs.length < 5)
    runs.push(await using(LabMesh.create(numbered(10)), (mesh) => timeStages(mesh, () => mesh.up())));
  return Object.fromEntries(
    Object.keys(stages).map((stage) => [stage, median(runs.map((run) => run[stage as keyof Times]))]),
  ) as Times;
}

async function againstAnsible(ours: Times): Promise<Row[]> {
  if (skipped("the comparison with Ansible", ansibleBaseline)) return [];
  const theirs = await using(LabMesh.create(numbered(10)), (mesh) =>
    timeStages(mesh, () => playRole(mesh.lab, mesh.args)),
  );
  return (Object.entries(stages) as [keyof Times, number][]).map(([stage, factor]) => ({
    work: `10 hosts, ${stage}`,
    figure: `${showSeconds(ours[stage])}, ${(theirs[stage] / ours[stage]).toFixed(1)} times faster than ${showSeconds(theirs[stage])}`,
    target: `${factor} times faster`,
    met: theirs[stage] >= factor * ours[stage],
  }));
}

async function hundredHosts(mesh: LabMesh, ten: Times): Promise<Row[]> {
  // Every Node process that Pulumi starts loads this, and the program's own leaves its peak.
  const [hook, peaks] = [path.join(mesh.lab.folder, "peak.js"), path.join(mesh.lab.folder, "peaks")];
  const record = `require("fs").appendFileSync(${JSON.stringify(peaks)}, process.resourceUsage().maxRSS + "\\n")`;
  await writeFile(hook, `if (process.argv[1]?.includes("cmd/run")) process.on("exit", () => ${record});`);
  const stateSizes: number[] = [];
  const times = await timeStages(mesh, async () => {
    await mesh.configured.up({ env: { NODE_OPTIONS: `--require ${hook}` } });
    stateSizes.push(Buffer.byteLength(mesh.stack.stateText()) / 1e6);
  });
  const [state = NaN] = stateSizes;
  const memory = (Math.max(...(await readFile(peaks, "utf8")).split("\n").map(Number)) * 1024) / 1e6;
  return [
    growth("100 hosts, first up", times["first up"], ten["first up"], 20),
    { work: "100 hosts, nothing changed", figure: showSeconds(times["nothing changed"]) },
    growth("100 hosts, one node added", times["one node added"], ten["one node added"], 20),
    { work: "100 hosts at rest", figure: `${(await busyCores(30)).toFixed(1)} cores busy` },
    { work: "100 hosts, state file", figure: `${state.toFixed(1)} MB`, target: "6 MB", met: state <= 6 },
    {
      work: "100 hosts, the program's peak memory",
      figure: `${memory.toFixed(0)} MB`,
      target: "500 MB",
      met: memory <= 500,
    },
  ];
}

/** The same work with the state written only once, which shows what its rewrites cost. */
async function withoutCheckpoints(mesh: LabMesh): Promise<Row[]> {
  const times = await timeStages(mesh, () => mesh.configured.up({ env: { PULUMI_SKIP_CHECKPOINTS: "true" } }));
  return (["first up", "one node added"] as const).map((stage) => ({
    work: `100 hosts without checkpoints, ${stage}`,
    figure: showSeconds(times[stage]),
  }));
}

const unreachedNodes = (count: number) =>
  Object.fromEntries(
    Object.entries(numbered(count)).map(([name, index]) => [name, { index, host: `${name}.example` }]),
  );

async function preview(count: number): Promise<number> {
  const config = { mesh: { podCidr: "172.18.0.0/16", nodes: unreachedNodes(count) } };
  const stack = await TestStack.create({ config, plugins: ["command"] });
  return medianOf(3, () => secondsOf(() => stack.previewText())).finally(() => stack.dispose());
}

export default async function benchmark(): Promise<Row[]> {
  const largest = { podCidr: "10.0.0.0/12", nodePrefixLength: 22, nodes: unreachedNodes(1000) };
  const rows = [
    growth("preview of 190 nodes", await preview(190), await preview(10), 5),
    {
      work: "the plan alone, 1,000 nodes",
      figure: showSeconds(await medianOf(3, () => secondsOf(() => planKubenet(largest)))),
    },
  ];
  if (skipped("the benchmarks on hosts", linuxRoot)) return rows;
  const ten = await tenHosts();
  return [
    ...(await againstAnsible(ten)),
    ...(await using(LabMesh.create(numbered(100)), (mesh) => hundredHosts(mesh, ten))),
    ...(await using(LabMesh.create(numbered(100)), withoutCheckpoints)),
    ...rows,
  ];
}
