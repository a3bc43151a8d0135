import { printable } from "../terminal";
import type { Section } from "./sections";
import type { Change } from "./words";

/** A comment on GitHub holds 65,536 characters. */
const markdownLimit = 60_000;

const signs = { add: "+", remove: "-", change: "~" };

const oneLine = (text: string): string => printable(text).replaceAll("\n", "\\n");

export const changesIn = (sections: readonly Section[]): Change[] => sections.flatMap(({ changes }) => changes);

export const interrupts = ({ interruption }: Change): boolean => interruption !== undefined;

function verdict(sections: readonly Section[]): string {
  const changes = changesIn(sections);
  if (changes.length === 0) return "The network does not change.";
  const disruptive = changes.filter(interrupts).length;
  const count = `${changes.length} ${changes.length === 1 ? "change" : "changes"} to the network`;
  return disruptive > 0 ? `${count}; ${disruptive} may interrupt traffic.` : `${count}; no interruption is expected.`;
}

const linesOf = ({ title, changes }: Section): string[] => [
  oneLine(title),
  ...changes.flatMap(({ action, text, interruption }) =>
    interruption === undefined
      ? [`${signs[action]} ${oneLine(text)}`]
      : [`! ${oneLine(text)}`, `    Disruptive: ${interruption}`],
  ),
];

const body = (sections: readonly Section[]): string =>
  sections.map((section) => `${linesOf(section).join("\n")}\n`).join("\n");

function toText(sections: readonly Section[]): string {
  return `${body(sections)}${sections.length > 0 ? "\n" : ""}${verdict(sections)}\n`;
}

/** Gives up the harmless changes first. */
function shortened(sections: readonly Section[]): string {
  const disruptive = sections
    .map(({ title, changes }) => ({ title, changes: changes.filter(interrupts) }))
    .filter(({ changes }) => changes.length > 0);
  const kept = body(disruptive).slice(0, markdownLimit);
  return `${kept.slice(0, kept.lastIndexOf("\n") + 1)}(Cut short. The text format shows every change.)\n`;
}

/** In a code block, no name can become a link, a mention or HTML. No line starts with a name, so none can end it. */
function toMarkdown(sections: readonly Section[]): string {
  const whole = body(sections);
  const block =
    whole === "" ? "" : `\n\`\`\`diff\n${whole.length > markdownLimit ? shortened(sections) : whole}\`\`\`\n`;
  return `### Pod network\n\n**${verdict(sections)}**\n${block}`;
}

export const formats = { text: toText, markdown: toMarkdown };
