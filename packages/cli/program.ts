// Each command is loaded when it runs, so that none waits for the libraries of another.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError, Option } from "commander";
import { InputError } from "../core/input-error";
import type { DiffOptions } from "./diff/command";
import type { ImportOptions } from "./import/command";
import type { PlanOptions } from "./plan/command";
import type { StatusOptions } from "./status/command";
import { printable, type Terminal } from "./terminal";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const { version } = JSON.parse(readFileSync(join(__dirname, "..", "..", "package.json"), "utf8")) as {
  version: string;
};

function commands(terminal: Terminal): Command {
  const podnet = new Command("podnet")
    .description("Checks the config, the previews and the hosts of pulumi-podnet, and imports what runs today.")
    .version(version)
    .configureOutput({ writeOut: terminal.out, writeErr: terminal.err })
    .showHelpAfterError("(--help shows the usage)")
    .exitOverride();

  podnet
    .command("plan")
    .description("check a stack's config, and print its addresses or the mesh's graph")
    .argument("<file>", "a Pulumi.<stack>.yaml, or - for standard input")
    .addOption(new Option("-f, --format <format>").choices(["table", "json", "mermaid", "dot"]).default("table"))
    .option("--project <name>", "the namespace of the config keys", "podnet")
    .action(async (file: string, options: PlanOptions) => {
      const { plan } = await import("./plan/command.js");
      await plan(file, options, terminal);
    });

  podnet
    .command("import")
    .description("turn an Ansible inventory or Kubernetes objects into stack config or TypeScript")
    .argument(
      "<source>",
      "an inventory, the JSON of `ansible-inventory --list`, a vars file, what `kubectl get -o yaml` prints, a folder of manifests, or - for standard input",
    )
    .addOption(new Option("-f, --format <format>").choices(["yaml", "ts"]).default("yaml"))
    .option("-e, --extra-vars <name=value|@file>", "override variables, as in Ansible; may be repeated", collect)
    .option("--set <arg=value>", "with Kubernetes objects: give an arg, such as mesh.podCidr; may be repeated", collect)
    .option("-l, --limit <group>", "only the hosts of this group")
    .option("--playbook-dir <folder>", "where the playbook's group_vars and host_vars are")
    .option(
      "--kubespray <release>",
      "whose Calico defaults hold: such as 2.18, old or current; told from the inventory",
    )
    .addOption(new Option("--rollout <kind>", "how a mesh rolls its changes out").choices(["steps", "atomic"]))
    .option("--no-adopt", "for a new cluster: take nothing over")
    .option("--project <name>", "the namespace of the config keys", "podnet")
    .action(async (source: string, options: ImportOptions) => {
      const { importSource } = await import("./import/command.js");
      await importSource(source, options, terminal);
    });

  podnet
    .command("diff")
    .description("put a preview's changes to the network into words, and mark those that interrupt traffic")
    .argument("[file]", "what `pulumi preview --json` prints, or - for standard input", "-")
    .addOption(new Option("-f, --format <format>").choices(["text", "markdown"]).default("text"))
    .addOption(
      new Option("--fail-on <changes>", "exit with 2 if there are such changes").choices(["disruptive", "any"]),
    )
    .action(async (file: string, options: DiffOptions) => {
      const { diff } = await import("./diff/command.js");
      await diff(file, options, terminal);
    });

  podnet
    .command("status")
    .description("log in to all hosts of a stack, and compare them with its state; changes nothing")
    .option("-s, --stack <name>", "by default the project's current stack")
    .addOption(new Option("-f, --format <format>").choices(["table", "json", "mermaid", "dot"]).default("table"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .action(async (options: StatusOptions) => {
      const { status } = await import("./status/command.js");
      await status(options, terminal);
    });

  return podnet;
}

/** Runs `podnet` with these arguments, and returns its exit status. */
export async function run(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    await commands(terminal).parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof InputError)) throw error;
    terminal.err(`${printable(error.message)}\n`);
    return 1;
  }
}
