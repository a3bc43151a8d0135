// Ansible itself reads an inventory: its precedence, host ranges and plugins are not repeated here.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError } from "../../../core/input-error";
import { tooLarge } from "../../files/text";
import { maxListingBytes, NoHostsError } from "./listing";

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

/** Ansible quotes the offending line, passwords and all. Only the place and the cause are passed on. */
function explain(stderr: string, source: string): string {
  // Ansible wraps its lines, also at a hyphen in a path.
  const text = stderr.replace(/(?<=\w-)\n/g, "").replace(/\s+/g, " ");
  const details = `\`ansible-inventory --list -i ${source}\` shows the details.`;
  if (/decryption failed/i.test(text))
    return `${source}: has a file that the vault password does not decrypt. Give the right one. ${details}`;
  if (/no vault secrets/i.test(text)) {
    return `${source}: has files that Ansible Vault encrypts. Set ANSIBLE_VAULT_PASSWORD_FILE to their password's file.`;
  }
  if (/Ansible (requires|could not initialize) the .*locale/.test(text))
    return `${source}: Ansible needs a UTF-8 locale that is installed. Set LC_ALL=C.UTF-8.`;
  const ini = / with '?ini'? plugin: (?:Failed to parse inventory: )?(\S+:\d+): ([^:]+?)(, got| ?[:'"[]| ERROR|$)/.exec(
    text,
  );
  const yaml = /(?:loading YAML\. (.+?) )?The error appears to be in '(.+?)': line (\d+)/.exec(text);
  const isIni = ini && (!yaml || (ini[1]?.startsWith(`${yaml[2] ?? ""}:`) && !/\.(ya?ml|json)$/.test(yaml[2] ?? "")));
  if (isIni) return `${ini[1] ?? ""}: Ansible cannot read this line: ${ini[2] ?? ""}. ${details}`;
  if (yaml)
    return `${yaml[2] ?? ""}:${yaml[3] ?? ""}: is not valid YAML: ${yaml[1] ?? "Ansible refuses it"}. ${details}`;
  const [, origin = source] = /Origin: (\S+?:\d+)/.exec(text) ?? /parse inventory source (\S+)/.exec(text) ?? [];
  return `${origin}: Ansible cannot read this inventory. ${details}`;
}

/** What `ansible-inventory --list` prints for these inventories. Errors name the first. */
export async function listInventory(sources: [string, ...string[]], playbookDir: string | undefined): Promise<string> {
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
  if (child.exitCode !== 0 && stderr.trim().startsWith("ERROR! Completely failed"))
    throw new NoHostsError(`${source}: has no file that Ansible takes for an inventory. Give the file with the hosts.`);
  if (child.exitCode !== 0) throw new InputError(explain(stderr, source));
  return Buffer.concat(output.stdout).toString();
}
