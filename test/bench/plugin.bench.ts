// What the plugin adds to a preview: the same mesh in Pulumi YAML and on the ready stack.
import { TestStack } from "../support/stack";
import { median, numbered, secondsOf, showSeconds } from "./measure";
import type { Row } from "./row";

const limitSeconds = 2;

async function compare(size: number): Promise<Row> {
  const nodes = Object.entries(numbered(size)).map(
    ([name, index]) => [name, { index, host: `${name}.example` }] as const,
  );
  const mesh = { podCidr: "172.18.0.0/16", nodes: Object.fromEntries(nodes) };
  const resources = { mesh: { type: "podnet:KubenetMesh", properties: mesh } };
  const direct = await TestStack.create({ config: { mesh }, plugins: ["command"] });
  const served = await TestStack.create({ yaml: { resources }, plugins: ["command"] });
  try {
    const [without, through]: [number[], number[]] = [[], []];
    // In turn, so that a busy moment weighs on both.
    while (through.length < 5) {
      without.push(await secondsOf(() => direct.previewText()));
      through.push(await secondsOf(() => served.previewText()));
    }
    return {
      work: `preview of ${size} nodes, through the plugin`,
      figure: `${showSeconds(median(through))}, against ${showSeconds(median(without))}`,
      target: `at most ${limitSeconds} s more`,
      met: median(through) - median(without) <= limitSeconds,
    };
  } finally {
    await Promise.all([direct.dispose(), served.dispose()]);
  }
}

export default async function benchmark(): Promise<Row[]> {
  return [await compare(10), await compare(100)];
}
