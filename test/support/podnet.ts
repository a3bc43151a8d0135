import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { parse } from "yaml";
import { run } from "../../packages/cli/program";

export type Files = Record<string, string | Buffer>;

export interface Outcome {
  readonly status: number;
  readonly out: string;
  readonly err: string;
}

/** Writes the files into a folder that lasts as long as `use`. */
export async function withFiles<T>(files: Files, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-cli-"));
  try {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
      await writeFile(path.join(folder, name), content);
    }
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs `podnet` in this process, as if in a folder with these files. */
export const podnet = (args: readonly string[], files: Files = {}): Promise<Outcome> =>
  withFiles(files, async (folder) => {
    const place = (arg: string) => arg.replace(/[^@]+/, (name) => (name in files ? path.join(folder, name) : name));
    let [out, err] = ["", ""];
    const status = await run(args.map(place), { out: (text) => (out += text), err: (text) => (err += text) });
    return { status, out, err: err.replaceAll(folder + path.sep, "") };
  });

/** The args in an import's output, by config key. */
export function configOf({ status, out, err }: Outcome): Record<string, Record<string, unknown> | undefined> {
  if (status !== 0) throw new Error(`podnet failed:\n${err}`);
  const { config } = parse(out) as { config: Record<string, Record<string, unknown>> };
  return Object.fromEntries(Object.entries(config).map(([key, args]) => [key.replace("podnet:", ""), args]));
}
