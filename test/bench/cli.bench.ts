// `podnet plan` as a user runs it: a new process each time.
import { stringify } from "yaml";
import { repoPath } from "../../tools/paths";
import { run } from "../../tools/run";
import { medianOf, numbered, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

export default async function benchmark(): Promise<Row[]> {
  const nodes = Object.entries(numbered(190)).map(
    ([name, index]) => [name, { index, host: `192.0.2.${index}` }] as const,
  );
  const mesh = { podCidr: "172.18.0.0/16", serviceCidr: "172.18.192.0/18", nodes: Object.fromEntries(nodes) };
  const input = stringify({ config: { "podnet:mesh": mesh } });
  const rows: Row[] = [];
  for (const format of ["table", "mermaid"]) {
    const command = [repoPath("dist", "cli", "main.js"), "plan", "-", "--format", format];
    const seconds = await medianOf(5, () => secondsOf(() => run(process.execPath, command, { input })));
    rows.push({
      work: `podnet plan, 190 nodes, ${format}`,
      figure: showSeconds(seconds),
      target: "under 1 s",
      met: seconds < 1,
    });
  }
  return rows;
}
