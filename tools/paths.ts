import path from "node:path";

/** A path inside this checkout. */
export function repoPath(...parts: string[]): string {
  return path.resolve(__dirname, "..", ...parts);
}
