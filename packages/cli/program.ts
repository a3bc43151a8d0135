// Each command is loaded when it runs, so that none waits for the libraries of another.
import { Command, CommanderError, Option } from "commander";
import type { DiffOptions } from "./diff/command";
import type { PlanOptions } from "./plan/command";
import { InputError, printable, type Terminal } from "./terminal";

function commands(terminal: Terminal): Command {
  const podnet = new Command("podnet")
    .description("Checks and imports the config of pulumi-podnet.")
    .configureOutput({ writeOut: terminal.out, writeErr: terminal.err })
    .showHelpAfterError("(--help shows the usage)")
    .exitOverride();

  podnet
    .command("plan")
    .description("check a stack's config, and print its addresses or the mesh's graph")
    .argument("<file>", "a Pulumi.<stack>.yaml, or - for standard input")
    .addOption(new Option("-f, --format <format>").choices(["table", "json", "mermaid", "dot"]).default("table"))
    .action(async (file: string, options: PlanOptions) => {
      const { plan } = await import("./plan/command.js");
      await plan(file, options, terminal);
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
