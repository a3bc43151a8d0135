// KubenetMesh against the Ansible role, and its two rollouts against each other at ten times the size.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { KubenetRollout } from "../../packages/kubenet";
import { planKubenet } from "../../packages/kubenet/plan";
import { ansibleBaseline, playRole } from "../support/ansible-baseline";
import { LabMesh } from "../support/mesh";
import { holdAt, killAll, type Phase, phases, settled } from "../support/rollout";
import { linuxRoot, skipped } from "../support/skip";
import { TestStack } from "../support/stack";
import { addNode, growth, median, medianOf, numbered, secondsOf, showSeconds, using } from "./measure";
import type { Row } from "./row";

const stages = ["first up", "nothing changed", "one node added"] as const;
type Times = Record<(typeof stages)[number], number>;

/** How many times faster than Ansible each is to be. */
const goals: Record<KubenetRollout, Times> = {
  steps: { "first up": 5, "nothing changed": 8, "one node added": 5 },
  atomic: { "first up": 7, "nothing changed": 10, "one node added": 8 },
};

async function timeStages(mesh: LabMesh, deploy: () => Promise<unknown>): Promise<Times> {
  const [first, again] = [await secondsOf(deploy), await secondsOf(deploy)];
  await addNode(mesh);
  return { "first up": first, "nothing changed": again, "one node added": await secondsOf(deploy) };
}

const onHosts = <T>(count: number, rollout: KubenetRollout, use: (mesh: LabMesh) => Promise<T>): Promise<T> =>
  using(LabMesh.create(numbered(count), { debian: 12 }), (mesh) => {
    mesh.args.rollout = rollout;
    return use(mesh);
  });

const faster = (work: string, ours: number, theirs: number, factor: number): Row => ({
  work,
  figure: `${showSeconds(ours)}, ${(theirs / ours).toFixed(1)} times faster than ${showSeconds(theirs)}`,
  target: `${factor} times faster`,
  met: theirs >= factor * ours,
});

async function againstAnsible(): Promise<Row[]> {
  if (skipped("the comparison with Ansible", ansibleBaseline)) return [];
  const runs: Record<KubenetRollout, Times[]> = { atomic: [], steps: [] };
  const rollouts = ["atomic", "steps"] as const;
  // In turns, so that a busy minute of the machine slows both.
  for (const rollout of Array.from({ length: 5 }, () => rollouts).flat()) {
    runs[rollout].push(await onHosts(10, rollout, (mesh) => timeStages(mesh, () => mesh.up())));
  }
  const theirs = await using(LabMesh.create(numbered(10), { debian: 12 }), (mesh) =>
    timeStages(mesh, () => playRole(mesh.lab, mesh.args)),
  );
  return rollouts.flatMap((rollout) =>
    stages.map((stage) =>
      faster(
        `10 hosts, ${rollout}, ${stage}`,
        median(runs[rollout].map((run) => run[stage])),
        theirs[stage],
        goals[rollout][stage],
      ),
    ),
  );
}

interface Costs extends Times {
  readonly stateMb: number;
  readonly memoryMb: number;
  readonly statusSeconds: number;
}

async function costsOf(mesh: LabMesh): Promise<Costs> {
  // Every Node process that Pulumi starts loads this. The program and the rollout leave their peaks.
  const [hook, peaks] = [path.join(mesh.lab.folder, "peak.js"), path.join(mesh.lab.folder, "peaks")];
  const record = `require("fs").appendFileSync(${JSON.stringify(peaks)}, process.resourceUsage().maxRSS + "\\n")`;
  await writeFile(hook, `if ((process.argv[1] ?? "cmd/run").includes("cmd/run")) process.on("exit", () => ${record});`);
  const stateSizes: number[] = [];
  const times = await timeStages(mesh, async () => {
    await mesh.configured.up({ env: { NODE_OPTIONS: `--require ${hook}` } });
    stateSizes.push(Buffer.byteLength(mesh.stack.stateText()) / 1e6);
  });
  const memoryMb = (Math.max(...(await readFile(peaks, "utf8")).split("\n").map(Number)) * 1024) / 1e6;
  const statusSeconds = await secondsOf(async () => {
    const { code, output } = await mesh.stack.podnet("status");
    if (code !== 0) throw new Error(`podnet status failed:\n${output}`);
  });
  return { ...times, stateMb: stateSizes[0] ?? NaN, memoryMb, statusSeconds };
}

const megabytes = (work: string, figure: number, most: number): Row => ({
  work,
  figure: `${figure.toFixed(1)} MB`,
  target: `${most} MB`,
  met: figure <= most,
});

async function hundredHosts(): Promise<Row[]> {
  const [atomic, steps] = [await onHosts(100, "atomic", costsOf), await onHosts(100, "steps", costsOf)];
  return [
    faster("100 hosts, atomic against steps, first up", atomic["first up"], steps["first up"], 2.5),
    faster("100 hosts, atomic against steps, one node added", atomic["one node added"], steps["one node added"], 8),
    growth(
      "100 hosts, atomic, one node added against nothing changed",
      atomic["one node added"],
      atomic["nothing changed"],
      3,
    ),
    { work: "100 hosts, steps, nothing changed", figure: showSeconds(steps["nothing changed"]) },
    megabytes("100 hosts, atomic, state file", atomic.stateMb, 3),
    megabytes("100 hosts, steps, state file", steps.stateMb, 6),
    megabytes("100 hosts, atomic, peak memory", atomic.memoryMb, 500),
    megabytes("100 hosts, steps, peak memory", steps.memoryMb, 500),
    { work: "100 hosts, podnet status", figure: showSeconds(atomic.statusSeconds) },
  ];
}

/** From a kill until the hosts have gone back, or forward, by themselves. */
const afterKill = (phase: Phase): Promise<Row> =>
  onHosts(3, "atomic", async (mesh) => {
    await mesh.up();
    const hold = await holdAt(mesh.host("n2"), phase);
    mesh.node("n2").keyVersion = 2;
    const up = mesh.configured.startUp();
    await hold.reached();
    await killAll(up);
    await hold.release();
    const seconds = await secondsOf(() => settled(mesh));
    return {
      work: `a key rotation killed at ${phase}, until all pairs work`,
      figure: showSeconds(seconds),
      target: "90 s",
      met: seconds <= 90,
    };
  });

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
  return [
    ...(await againstAnsible()),
    ...(await hundredHosts()),
    ...(await Promise.all(phases.map(afterKill))),
    ...rows,
  ];
}
