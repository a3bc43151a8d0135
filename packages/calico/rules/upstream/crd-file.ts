import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";
import { decodeText } from "../../../core/encoding";
import type { Crd } from "../../../core/manifests/crds";
import { listWords } from "../../../core/report";
import { upstreamCrdNames } from "../../manifests/crds";
import type { CalicoRelease } from "./releases";

type Document = (Partial<Crd> & { kind?: string; items?: Document[] }) | null;

/** @throws An error whose message reads on from the file's name. */
export async function loadCrdFile(source: "file" | "url", location: string): Promise<Buffer> {
  try {
    if (source === "file") return await readFile(location);
    const response = await fetch(location, { signal: AbortSignal.timeout(60_000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    // fetch keeps the reason in a cause, which has one error for each address of a name that has several.
    const { cause = error } = error as Error;
    const reasons = (cause instanceof AggregateError ? cause.errors : [cause]) as Error[];
    throw new Error(`cannot be read (${reasons.map(({ message }) => message).join("; ")})`, { cause: error });
  }
}

/**
 * The release's CRDs by name, from `crds.yaml`, a whole manifest, or kubectl's list.
 * @throws An error whose message reads on from the file's name.
 */
export function parseCrdFile(content: Buffer, release: CalicoRelease, sha256?: string): Map<string, Crd> {
  const actual = createHash("sha256").update(content).digest("hex");
  if (sha256 !== undefined && actual !== sha256) throw new Error(`has the SHA-256 ${actual}, not ${sha256}`);

  const crds = new Map<string, Crd>();
  // The parser does not take a lone CR for the end of a line.
  for (const document of parseAllDocuments(decodeText(content).replace(/\r\n?/g, "\n"))) {
    const [error] = document.errors;
    if (error) throw new Error(`is not YAML at line ${error.linePos?.[0].line ?? 1}`);
    const root = document.toJS() as Document;
    for (const object of Array.isArray(root?.items) ? root.items : [root]) {
      if (object?.kind === "CustomResourceDefinition" && object.metadata) crds.set(object.metadata.name, object as Crd);
    }
  }
  const missing = upstreamCrdNames(release).filter((name) => !crds.has(name));
  if (missing.length > 0) throw new Error(`lacks ${listWords(missing, "and", 3)}`);
  return crds;
}
