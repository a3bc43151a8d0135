import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "fflate";
import { sudoPasswordLine, withoutSudoPassword } from "./sudo-password";

// The package ships its source, so this is the same folder from dist/core and from packages/core.
const sourceRoot = join(__dirname, "..", "..", "packages");

/** A file of the package, by its path under packages/. */
export const readHostFile = (path: string): string =>
  readFileSync(join(sourceRoot, path), "utf8").replaceAll("\r\n", "\n");

/** Joins shell files. Lines that hold only a comment are dropped, so that rewording one runs nothing again. */
export const readShell = (...paths: string[]): string =>
  paths
    .flatMap((path) => readHostFile(path).split("\n"))
    .filter((line) => !/^\s*(#|$)/.test(line))
    .join("\n");

/** The one way that text enters a shell: as a quoted word. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export type ShellValue = string | number | boolean | undefined;

/** One assignment a line. Booleans become `true` and `false`, and undefined becomes empty. */
export const shellVariables = (variables: Readonly<Record<string, ShellValue>>): string =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${shellQuote(String(value ?? ""))}`)
    .join("\n");

/**
 * Text for `base64 -d | gzip -d`. The state holds every step's stdin twice, and is rewritten for every step.
 * fflate gives the same bytes on every machine; Node's zlib does not, which would show as a change.
 */
export const compress = (text: string): string =>
  Buffer.from(gzipSync(Buffer.from(text), { level: 9, mtime: 0 })).toString("base64");

export const decompress = (packed: string): string => Buffer.from(gunzipSync(Buffer.from(packed, "base64"))).toString();

const pack = (code: string): string =>
  code.length < 1500 ? code : `code=$(echo ${compress(code)} | base64 -d | gzip -d)\neval "$code"`;

/** The code of a host step, ready to send. */
export type HostScript = () => string;

/**
 * The prelude and the given files, read on first use.
 * @param files Constant variables, such as the contents of files that the script installs.
 */
export function hostScript(paths: readonly string[], files?: () => Record<string, string>): HostScript {
  let code: string | undefined;
  return () => (code ??= pack(`${shellVariables(files?.() ?? {})}\n${readShell("core/host/prelude.sh", ...paths)}`));
}

const ownerMark = "core/host/owner.sh";
const ownerChecks = "core/host/owner-checks.sh";

/** The files that a script needs for its dealings with the host's owner mark. The state holds every step's script. */
export const ownerFiles = {
  toTake: [ownerMark],
  toCheck: [ownerMark, ownerChecks],
  toClean: [ownerMark, ownerChecks, "core/host/owner-cleanup.sh"],
};

/** What Pulumi is doing to the step. The script finds it in `$verb`. */
export type Verb = "create" | "update" | "delete";

/** Constant, and valid in any login shell. A script here would be quoted whole in every error. */
export const loader = (verb: Verb): string => `sh -c 'verb=${verb}; read -r launch; eval "$launch"'`;

const [opening, closing] = ["podnet:started", "podnet:passed"];

const launchers: Partial<Record<string, string>> = {};

const launcherWith = (sudo: string): string =>
  (launchers[sudo] ??= readShell(`core/host/${sudo}.sh`, "core/host/launch.sh").replace(/\n\s*/g, " "));

/** A step's stdin: one line for the loader, then the variables and the script for the root shell that it starts. */
export function stepInput(
  script: HostScript,
  timeoutSeconds: number,
  variables: Readonly<Record<string, ShellValue>>,
  sudoPassword?: string,
): string {
  const launcher =
    sudoPassword === undefined
      ? `${launcherWith("sudo")}\n`
      : `${launcherWith("sudo-password")}\n${sudoPasswordLine(sudoPassword)}`;
  const settings = `limit=${timeoutSeconds} opening=${opening} closing=${closing}`;
  // In braces, nothing runs until all has arrived, and no command can read the script as its input.
  const body = `{\nset -eu\necho ${opening}\n${shellVariables(variables)}\n${script()}\n} </dev/null`;
  return `${settings}; ${launcher}${body}\n`;
}

const framed = new RegExp(`${opening}\\r?\\n([^]*?)${closing}`);

/** What the script printed, without what the login added. Undefined unless the script ran to its end and passed. */
export const answerIn = (stdout: string): string | undefined => framed.exec(stdout)?.[1]?.trimEnd();

/** The error for a login that ends well, and has run nothing. */
export function noAnswer(node: string, printed: string): string {
  const [firstLine = ""] = withoutSudoPassword(printed).trim().split("\n");
  return [
    `${node}: the login works, but does not run the command that it is given.`,
    ...(firstLine ? [`It prints ${JSON.stringify(firstLine.slice(0, 200))}.`] : []),
    "Look for `command=` in that user's authorized_keys, for ForceCommand in sshd's settings, and for a login script",
    "that exits or reads its input. Mend that or change ssh.user, then retry.",
  ].join(" ");
}
