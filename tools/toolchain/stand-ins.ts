import { chmod, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { repoPath } from "../paths";
import { cached } from "./cache";

/** A stand-in plugin as one executable file, which starts several times faster than its sources would. */
export async function standIn(name: "command" | "random"): Promise<string> {
  const sources = repoPath("test", "support", "plugins");
  const files = (await readdir(sources, { recursive: true })).filter((file) => file.endsWith(".ts")).sort();
  const inputs = [__filename, repoPath("package-lock.json"), ...files.map((file) => path.join(sources, file))];
  const key = await Promise.all(inputs.map((file) => readFile(file, "utf8")));
  const program = `pulumi-resource-${name}`;

  const folder = await cached(`stand-in-${name}`, [key, process.execPath], async (tmpDir) => {
    const { build } = await import("esbuild");
    await build({
      entryPoints: [path.join(sources, name)],
      outfile: path.join(tmpDir, program),
      banner: { js: `#!${process.execPath}` },
      bundle: true,
      minifyWhitespace: true,
      platform: "node",
      // ssh2 does without its optional native parts.
      external: ["*.node", "cpu-features"],
      logLevel: "error",
    });
    await chmod(path.join(tmpDir, program), 0o755);
    await writeFile(path.join(tmpDir, "package.json"), '{ "type": "commonjs" }\n');
  });
  return path.join(folder, program);
}
