import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { run } from "../../../packages/cli/program";
import { type Registered, urnOf } from "../../support/summaries";

interface Resource extends Registered {
  parent?: Registered;
  retainOnDelete?: boolean;
}

const stateOf = (resource: Resource | undefined) =>
  resource && { ...resource, parent: resource.parent && urnOf(resource.parent) };

/** A step as `pulumi preview --json` prints it. test/engine/policy/diff.test.ts reads real ones. */
export function step(before: Resource | undefined, after: Resource | undefined, op?: string): object {
  const resource = after ?? before;
  const usual = before ? (after ? "update" : "delete") : "create";
  return { op: op ?? usual, urn: resource && urnOf(resource), oldState: stateOf(before), newState: stateOf(after) };
}

export const preview = (...steps: object[]): string => JSON.stringify({ steps, changeSummary: {} }, null, 4);

export async function podnetDiff(content: string | Buffer, ...options: string[]) {
  const folder = mkdtempSync(path.join(os.tmpdir(), "podnet-diff-"));
  const file = path.join(folder, "preview.json");
  const printed = { out: "", err: "" };
  try {
    writeFileSync(file, content);
    const terminal = { out: (text: string) => (printed.out += text), err: (text: string) => (printed.err += text) };
    return { status: await run(["diff", file, ...options], terminal), ...printed };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The report's changes, each with its sign: `!` for a disruptive one. */
export async function changeLines(...steps: object[]): Promise<string[]> {
  const { out } = await podnetDiff(preview(...steps));
  return out.split("\n").filter((line) => /^[-+~!] /.test(line));
}
