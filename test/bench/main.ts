// `npm run bench [-- NAME…]` runs test/bench/NAME.bench.ts, by default all of them, and prints a Markdown table for each.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import compile from "../../tools/runner/compile";
import { main } from "../../tools/main";
import { Tally } from "../../tools/runner/tally";
import { canGetPulumi, describeToolchain, pulumiToolchain, withProgress } from "../../tools/toolchain";
import type { Benchmark, Row } from "./row";

const suffix = ".bench.ts";
const load = createRequire(__filename);

function table(rows: Row[]): string {
  const verdict = (met?: boolean) => (met === undefined ? "" : met ? "yes" : "NO");
  const header = ["Work", "Figure", "Target", "Met"];
  const body = rows.map(({ work, figure, target = "", met }) => [work, figure, target, verdict(met)]);
  const widths = header.map((_, column) => Math.max(...[header, ...body].map((cells) => cells[column]?.length ?? 0)));
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

main(async () => {
  const files = readdirSync(__dirname).filter((file) => file.endsWith(suffix));
  const known = files.map((file) => file.slice(0, -suffix.length)).sort();
  const asked = process.argv.slice(2);
  const stranger = asked.find((name) => !known.includes(name));
  if (stranger !== undefined) throw new Error(`There is no benchmark "${stranger}". Choose from: ${known.join(", ")}.`);

  await withProgress("Compiling", compile);
  console.log(`${os.availableParallelism()} cores (${os.cpus()[0]?.model ?? os.arch()}), Node ${process.version}`);
  if (canGetPulumi()) console.log(describeToolchain(await pulumiToolchain()));

  const tally = new Tally();
  for (const name of asked.length > 0 ? asked : known) {
    await tally.attempt(`The ${name} benchmark`, async () => {
      const { default: benchmark } = load(`./${name}${suffix}`) as { default: Benchmark };
      console.log(`\n## ${name}\n\n${table(await withProgress(`Measuring ${name}`, benchmark))}`);
    });
  }
  if (tally.failures.length > 0) process.exitCode = 1;
});
