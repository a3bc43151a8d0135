export type Cell = string | number | boolean | readonly string[] | Readonly<Record<string, string>> | undefined;

/** Rows by name, in tables by name. */
export type Tables = Record<string, Record<string, Record<string, Cell>>>;

export type GraphFormat = "mermaid" | "dot";

/** Two nodes, by name. */
export type Pair = readonly [string, string];
