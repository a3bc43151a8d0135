export const parts = ["program", "view", "key"] as const;

/** A digest of each, or `-` for one that is missing. */
export type Fingerprints = Record<(typeof parts)[number], string>;

/** Reads the lines `installed NODE PROGRAM VIEW KEY`, which steps and inspections both print. A node's last one counts. */
export function fingerprintsIn(text: string): Map<string, Fingerprints> {
  const lines = [...text.matchAll(/^installed (\S+) (\S+) (\S+) (\S+)/gm)];
  return new Map(lines.map(([, node = "", program = "", view = "", key = ""]) => [node, { program, view, key }]));
}
