import type { Cell, Tables } from "../core/insights/tables";

function textOf(cell: Cell): string {
  if (typeof cell !== "object") return String(cell ?? "");
  return (Array.isArray(cell) ? cell : Object.entries(cell).map((entry) => entry.join("="))).join(",");
}

const titleOf = (key: string): string => key.replace(/[A-Z]/g, " $&").toUpperCase();

/** Aligns the rows under their keys. A column that no row fills is left out. */
export function formatTable(title: string, table: Tables[string]): string {
  const rows = Object.entries(table);
  const filled = rows.flatMap(([, row]) => Object.keys(row).filter((key) => textOf(row[key])));
  const keys = [...new Set(rows.flatMap(([, row]) => Object.keys(row)))].filter((key) => filled.includes(key));
  const lines = [
    [title, ...keys].map(titleOf),
    ...rows.map(([name, row]) => [name, ...keys.map((key) => textOf(row[key]) || "-")]),
  ];
  const widths = [title, ...keys].map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const aligned = lines.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  return aligned.map((line) => line.trimEnd()).join("\n");
}
