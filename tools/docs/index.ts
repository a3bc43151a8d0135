import { apiRecord } from "./api";
import { publicDeclarations } from "./declarations";
import { reference } from "./reference";

/** The text of each generated file, by its path. dist/ must be up to date. */
export function generatedFiles(): Record<string, string> {
  const declared = publicDeclarations();
  return { "docs/api.txt": apiRecord(declared), "docs/reference.md": reference(declared) };
}
