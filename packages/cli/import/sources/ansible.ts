// Ansible itself reads an inventory: its precedence, host ranges and plugins are not repeated here.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError } from "../../../core/input-error";
import { tooLarge } from "../../files/text";
import { failureOf } from "./ansible-errors";
import { maxListingBytes } from "./listing";
import type { InventoryFile } from "./places";

const maxSeconds = 120;

const settings = {
  ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: "true",
  ANSIBLE_INVENTORY_EXPORT: "false",
  ANSIBLE_NOCOLOR: "true",
  ANSIBLE_FORCE_COLOR: "false",
  ANSIBLE_VERBOSITY: "0",
};

/** Ansible refuses to start under a locale that is not UTF-8. */
function locale(): NodeJS.ProcessEnv {
  const { LC_ALL, LC_CTYPE, LANG } = process.env;
  return /utf-?8/i.test([LC_ALL, LC_CTYPE, LANG].find(Boolean) ?? "") ? {} : { LC_ALL: "C.UTF-8" };
}

/** What `ansible-inventory --list` prints for these inventories. Errors name the first. */
export async function listInventory(
  sources: [string, ...string[]],
  playbookDir: string | undefined,
  files: readonly InventoryFile[],
): Promise<string> {
  const [source] = sources;
  const args = [
    "--list",
    ...sources.map((name) => `--inventory=${name}`),
    ...(playbookDir ? [`--playbook-dir=${playbookDir}`] : []),
  ];
  const child = spawn("ansible-inventory", args, {
    env: { ...process.env, ...locale(), ...settings },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let refusal: InputError | undefined;
  const stop = (reason: InputError) => {
    refusal ??= reason;
    child.kill("SIGKILL");
    // An inventory script may outlive Ansible, and hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const slow = `${source}: Ansible took more than ${maxSeconds} seconds. Give the output of \`ansible-inventory --list\`.`;
  const timer = setTimeout(() => stop(new InputError(slow)), maxSeconds * 1000);

  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let size = 0;
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk: Buffer) => {
      output[stream].push(chunk);
      size += chunk.length;
      if (size > maxListingBytes) stop(tooLarge(`the listing of ${source}`, maxListingBytes));
    });
  }
  try {
    await once(child, "close");
  } catch {
    throw new InputError(
      `${source}: is an inventory, and ansible-inventory cannot be run. ` +
        "Put Ansible on PATH, or give the output of `ansible-inventory --list`.",
    );
  } finally {
    clearTimeout(timer);
  }
  if (refusal) throw refusal;
  const stderr = Buffer.concat(output.stderr).toString();
  if (child.signalCode) throw new InputError(`${source}: Ansible was ended by ${child.signalCode}.`);
  if (child.exitCode !== 0) throw failureOf(stderr, source, files);
  return Buffer.concat(output.stdout).toString();
}
