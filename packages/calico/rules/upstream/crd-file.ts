import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { parseAllDocuments } from "yaml";
import { decodeText } from "../../../core/encoding";
import { bytesUpTo, mebibyte } from "../../../core/limits";
import type { Crd } from "../../../core/manifests/crds";
import { listWords } from "../../../core/report";
import { upstreamCrdNames } from "../../manifests/crds";
import type { CalicoRelease } from "./releases";

type Document = (Partial<Crd> & { kind?: string; items?: Document[] }) | null;

/** A release's crds.yaml has 3 MiB, and kubectl's list of a cluster's CRDs several times that. */
const maxBytes = 32 * mebibyte;

async function download(url: string): Promise<Buffer | undefined> {
  const { ok, status, body } = await fetch(url, { signal: AbortSignal.timeout(60_000) });
  if (!ok || !body) throw new Error(`HTTP ${status}`);
  return bytesUpTo(maxBytes, body);
}

/** @throws An error whose message reads on from the file's name. */
export async function loadCrdFile(source: "file" | "url", location: string): Promise<Buffer> {
  try {
    const bytes = await (source === "file" ? bytesUpTo(maxBytes, createReadStream(location)) : download(location));
    if (!bytes) throw new Error("it is larger than 32 MiB, the limit");
    return bytes;
  } catch (error) {
    // fetch keeps the reason in a cause, which has one error for each address of a name that has several.
    const { cause = error } = error as Error;
    const reasons = (cause instanceof AggregateError ? cause.errors : [cause]) as Error[];
    throw new Error(`cannot be read (${reasons.map(({ message }) => message).join("; ")})`, { cause: error });
  }
}

function textIn(content: Buffer): string {
  try {
    // The parser does not take a lone CR for the end of a line.
    return decodeText(content).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw new Error("is not UTF-8 text", { cause: error });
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
  // The library's check for repeated keys takes quadratic time.
  for (const document of parseAllDocuments(textIn(content), { uniqueKeys: false })) {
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
