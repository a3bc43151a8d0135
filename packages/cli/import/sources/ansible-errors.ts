// Ansible quotes the offending line, passwords and all. Only the place and the cause are passed on.
import path from "node:path";
import { InputError } from "../../../core/input-error";
import { LimitError } from "../../files/text";
import { YamlFile } from "../../files/yaml";
import { NoHostsError } from "./listing";
import type { InventoryFile } from "./places";

/** Sentences that name only groups. Any other ends before what it quotes. */
const harmless =
  /^(Section \[[\w.:-]+\] [a-z ]+:? '?[\w-]+'?|Invalid "\w+" entry for "[\w.-]+" group, requires a dictionary)/;

const unquoted = (cause: string): string =>
  harmless.exec(cause)?.[0] ?? cause.split(/, got|\. |\.$| ?[:'"[]| \(| ERROR| The error appears/, 1)[0] ?? "";

/** Since 2.19, Ansible does not say which file of variables is malformed. */
function syntaxErrorIn(files: readonly InventoryFile[]): string | undefined {
  for (const { name, text } of files.filter(({ isIni }) => !isIni)) {
    try {
      new YamlFile(name, text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof LimitError) && error.message.includes("is not valid YAML")) return error.message;
    }
  }
  return undefined;
}

function placeAndCause(text: string, source: string, files: readonly InventoryFile[]): string {
  const [, file] = /failed to parse inventory source (\S+)/.exec(text) ?? [];
  const [, line, ini] = / with '?ini'? plugin: (?:Failed to parse inventory: )?(?:(\S+:\d+): )?(.+)/.exec(text) ?? [];
  // Ansible tries each file as YAML and as INI, and only one of the two complaints is to the point.
  const isYaml = file === undefined || /\.(ya?ml|json)$/.test(file);
  if (ini !== undefined && !isYaml)
    return `${line ?? file}: Ansible cannot read ${line ? "this" : "a"} line: ${unquoted(ini)}.`;

  const [, cause] = /(?:loading YAML\.|YAML parsing failed:) (.+)/.exec(text) ?? [];
  const place = /(?:The error appears to be in '(.+?)': line |Origin: (\S+?):)(\d+)/.exec(text);
  const invalid = `is not valid YAML: ${cause ? unquoted(cause) : "Ansible refuses it"}.`;
  if (place) return `${place[1] ?? place[2] ?? ""}:${place[3] ?? ""}: ${invalid}`;
  if (cause && !file) return syntaxErrorIn(files) ?? `${source}: has a file that ${invalid}`;

  const [, shape = ""] = / with '?yaml'? plugin: (.+)/.exec(text) ?? [];
  if (harmless.test(shape)) return `${file ?? source}: Ansible cannot read this inventory: ${unquoted(shape)}.`;
  if (ini !== undefined && line) return `${line}: Ansible cannot read this line: ${unquoted(ini)}.`;
  return `${file ?? source}: Ansible cannot read this inventory.`;
}

/** Stands for a space in a path, so that the path stays one word. */
const glue = "\0";

/** Ansible wraps its lines, also within a long path. */
function unwrapped(stderr: string, names: readonly string[]): string {
  const squeezed = (text: string) => text.replace(/\s/g, "");
  const whole = squeezed(stderr);
  const mentioned = names.map((name) => path.resolve(name)).filter((name) => whole.includes(squeezed(name)));
  let text = stderr;
  // The longest first, since a folder's path is part of its files' paths.
  for (const name of mentioned.sort((a, b) => b.length - a.length)) {
    const signs = squeezed(name)
      .split("")
      .map((sign) => sign.replace(/[$()*+.?[\\\]^{|}]/, "\\$&"));
    text = text.replace(new RegExp(signs.join("\\s*"), "g"), () => name.replaceAll(" ", glue));
  }
  return text.replace(/(?<=\w-)\n/g, "").replace(/\s+/g, " ");
}

/** Why `ansible-inventory` has failed. Its wording changed in 2.19. */
export function failureOf(stderr: string, source: string, files: readonly InventoryFile[]): InputError {
  const text = unwrapped(stderr, [source, ...files.map(({ name }) => name)]);
  const details = `\`ansible-inventory --list -i ${source}\` shows the details.`;
  const refusal = (cause: string) => new InputError(`${source}: ${cause}`);
  if (/decryption failed/i.test(text))
    return refusal(`has a file that the vault password does not decrypt. Give the right one. ${details}`);
  if (/no vault secrets/i.test(text))
    return refusal("has files that Ansible Vault encrypts. Set ANSIBLE_VAULT_PASSWORD_FILE to their password's file.");
  if (/Ansible (requires|could not initialize) the .*locale/.test(text))
    return refusal("Ansible needs a UTF-8 locale that is installed. Set LC_ALL=C.UTF-8.");
  // No plugin has had a file to complain of.
  if (text.includes("Completely failed") && !text.includes("Failed to parse")) {
    return new NoHostsError(
      `${source}: has no file that Ansible takes for an inventory. ` +
        "Give the file with the hosts, or a vars file, and each further one with -e @FILE.",
    );
  }
  return new InputError(`${placeAndCause(text, source, files).replaceAll(glue, " ")} ${details}`);
}
