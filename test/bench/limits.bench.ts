// What each input costs below its limit and past it, in a process that may have no more than 512 MB.
import path from "node:path";
import { repoPath } from "../../tools/paths";
import { tryRun } from "../../tools/run";
import { withFiles } from "../support/podnet";
import { type Input, oversized, scaled } from "./limits-inputs";
import { growth, showSeconds } from "./measure";
import type { Row } from "./row";

const maxMegabytes = 512;
const maxSeconds = 10;

/** Runs `podnet` on each file, and prints what the last one has cost. `check` stands for a preview's check of the args. */
const probe = `
  const [dist, command, ...files] = process.argv.slice(1);
  let said;
  async function read(file) {
    said = "";
    const terminal = { out() {}, err: (text) => (said = text.slice(0, 1000)) };
    if (command !== "check") return require(dist + "/cli/program").run([command, file], terminal);
    const [[key, args]] = Object.entries(require(file));
    const { report } = require(dist + "/components").definitionFor(key).check(args);
    terminal.err(report.problems[0]?.message ?? "");
    return report.ok ? 0 : 1;
  }
  (async () => {
    for (const file of files.slice(0, -1)) await read(file);
    const before = process.cpuUsage();
    const status = await read(files.at(-1));
    const { user, system } = process.cpuUsage(before);
    // getrusage would count the parent's memory too.
    const peak = /VmHWM:\\s*(\\d+)/.exec(require("node:fs").readFileSync("/proc/self/status", "utf8"))[1];
    console.log(JSON.stringify({ status, said, seconds: (user + system) / 1e6, megabytes: peak / 1024 }));
  })();`;

interface Cost {
  readonly status: number;
  readonly said: string;
  readonly seconds: number;
  readonly megabytes: number;
}

/** Undefined if the process has died. All but the last text only warm it up. */
function costOf({ command, extension = "json" }: Omit<Input, "name">, ...texts: string[]): Promise<Cost | undefined> {
  const files = Object.fromEntries(texts.map((text, position) => [`${position}.${extension}`, text]));
  return withFiles(files, async (folder) => {
    const paths = Object.keys(files).map((name) => path.join(folder, name));
    const node = [process.execPath, "-e", probe, repoPath("dist"), command, ...paths];
    const { code, stdout } = await tryRun("prlimit", [`--data=${maxMegabytes * 2 ** 20}`, "--core=0", ...node]);
    return code === 0 ? (JSON.parse(stdout) as Cost) : undefined;
  });
}

const failure = (work: string, cost?: Cost): Row => ({ work, figure: cost?.said.slice(0, 200) ?? "died", met: false });

export default async function benchmark(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const input of scaled) {
    const costAt = (size: number) => costOf(input, input.text(10), input.text(size));
    const [small, large] = [await costAt(input.size / 10), await costAt(input.size)];
    const work = `${input.size.toLocaleString("en")} ${input.name}`;
    if (small?.status !== 0 || large?.status !== 0) rows.push(failure(work, large));
    else {
      const row = growth(work, large.seconds, small.seconds, 15);
      rows.push({ ...row, figure: `${row.figure}; ${large.megabytes.toFixed(0)} MB` });
    }
  }
  for (const input of oversized) {
    const cost = await costOf(input, input.text());
    const work = `refusing ${input.name}`;
    if (!cost?.said.includes("the limit")) rows.push(failure(work, cost));
    else {
      const figure = `${showSeconds(cost.seconds)}; ${cost.megabytes.toFixed(0)} MB`;
      rows.push({ work, figure, target: `under ${maxSeconds} s`, met: cost.seconds < maxSeconds });
    }
  }
  return rows;
}
