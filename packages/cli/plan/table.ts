type Cell = string | number | undefined;

/** Aligns rows under their keys. A column that no row fills is left out, and so is a table with no rows. */
export function table(rows: readonly Record<string, Cell>[]): string {
  const text = (cell: Cell) => String(cell ?? "");
  const titles = Object.keys(rows[0] ?? {}).filter((title) => rows.some((row) => text(row[title])));
  const lines = [titles, ...rows.map((row) => titles.map((title) => text(row[title]) || "-"))];
  const widths = titles.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const aligned = lines.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  return aligned.map((line) => line.trimEnd()).join("\n");
}
