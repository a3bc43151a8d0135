import type { LabMesh } from "../support/mesh";
import type { Row } from "./row";

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Runs the measurement that many times, one after the other. */
export async function medianOf(runs: number, measure: () => Promise<number>): Promise<number> {
  const figures: number[] = [];
  while (figures.length < runs) figures.push(await measure());
  return median(figures);
}

export const median = (figures: number[]): number => figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;

export const showSeconds = (seconds: number): string => `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;

/** For work that may take at most `limit` times as long as smaller work. */
export const growth = (work: string, large: number, small: number, limit: number): Row => ({
  work,
  figure: `${showSeconds(large)}, ${(large / small).toFixed(1)} times ${showSeconds(small)}`,
  target: `at most ${limit} times`,
  met: large <= limit * small,
});

/** The nodes n1 to nN, by their indexes. */
export const numbered = (count: number): Record<string, number> =>
  Object.fromEntries(Array.from({ length: count }, (_, position) => [`n${position + 1}`, position + 1]));

export async function addNode(mesh: LabMesh): Promise<void> {
  const index = Object.keys(mesh.args.nodes).length + 1;
  mesh.enlist(await mesh.lab.addHost(`n${index}`), { index });
}

export async function using<Mesh extends LabMesh, T>(
  creating: Promise<Mesh>,
  use: (mesh: Mesh) => Promise<T>,
): Promise<T> {
  const mesh = await creating;
  try {
    return await use(mesh);
  } finally {
    await mesh.dispose();
  }
}
