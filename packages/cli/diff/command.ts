import { CommanderError } from "commander";
import { mebibyte, nameOf, readText } from "../files/text";
import type { Terminal } from "../terminal";
import { changesIn, formats, interrupts } from "./formats";
import { readSteps } from "./preview";
import { sectionsOf } from "./sections";

export interface DiffOptions {
  readonly format: keyof typeof formats;
  readonly failOn?: "disruptive" | "any";
}

/** A preview holds the old and the new state of every step. */
const sizeLimit = 256 * mebibyte;

/** Not 1, so that a script can tell a verdict from bad input. */
const verdictStatus = 2;

export async function diff(file: string, { format, failOn }: DiffOptions, terminal: Terminal): Promise<void> {
  const sections = sectionsOf(readSteps(await readText(file, sizeLimit), nameOf(file)));
  terminal.out(formats[format](sections));
  if (failOn && changesIn(sections).some((change) => failOn === "any" || interrupts(change))) {
    throw new CommanderError(verdictStatus, "podnet.failOn", `--fail-on ${failOn}`);
  }
}
