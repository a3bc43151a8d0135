// What the policy pack adds to a preview, and how long `podnet diff` takes to read one.
import { repoPath } from "../../tools/paths";
import { run } from "../../tools/run";
import { TestStack } from "../support/stack";
import { hostKey } from "../support/summaries";
import { growth, median, medianOf, numbered, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

export default async function benchmark(): Promise<Row[]> {
  const nodes = Object.entries(numbered(100)).map(
    ([name, index]) => [name, { index, host: `${name}.example`, hostKey }] as const,
  );
  const config = { mesh: { podCidr: "172.18.0.0/16", nodes: Object.fromEntries(nodes) } };
  const stack = await TestStack.create({ config, plugins: ["command"] });
  try {
    const [plain, checked]: [number[], number[]] = [[], []];
    // In turn, so that a busy moment weighs on both.
    while (checked.length < 3) {
      plain.push(await secondsOf(() => stack.previewText()));
      checked.push(await secondsOf(() => stack.previewText({ args: ["--policy-pack", repoPath("policy-pack")] })));
    }
    const { stdout: input } = await stack.pulumi(["preview", "--json"]);
    const diff = () => run(process.execPath, [repoPath("dist", "cli", "main.js"), "diff"], { input });
    return [
      growth("preview of 100 nodes, with the pack against without", median(checked), median(plain), 2),
      { work: "podnet diff of that preview", figure: showSeconds(await medianOf(3, () => secondsOf(diff))) },
    ];
  } finally {
    await stack.dispose();
  }
}
