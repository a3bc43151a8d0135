// How the `rollout` Command finds its program. It goes by name, since a path among the Command's inputs would preview
// as a change on every other machine.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { isPlugin, pluginName, runVerb } from "../../core/plugin";
import { plainError } from "../../core/resources/checked";
import type { Context } from "../../core/resources/component";

const program = "pulumi-podnet/internal/rollout";

function isInProject(): boolean {
  try {
    createRequire(path.join(process.cwd(), "index.js")).resolve(program);
    return true;
  } catch {
    return false;
  }
}

const isOnPath = (name: string): boolean =>
  (process.env.PATH ?? "").split(path.delimiter).some((folder) => existsSync(path.join(folder, name)));

export function rolloutProgram({ parent, subject }: Context): { interpreter: string[]; create: string } {
  const refusal = (text: string) =>
    plainError(`${subject}: an atomic rollout runs ${text}, or set rollout: "steps".`, parent);
  if (isPlugin()) {
    if (!isOnPath(pluginName)) throw refusal(`${pluginName}, which is not on PATH. Add its folder to PATH`);
    return { interpreter: [pluginName, runVerb], create: "rollout" };
  }
  if (!isInProject()) {
    throw refusal("pulumi-podnet from the project's folder, which lacks it. Add it to that project's own dependencies");
  }
  return { interpreter: ["node", "--eval"], create: `require("${program}")` };
}
