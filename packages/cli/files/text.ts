import { createReadStream } from "node:fs";
import { decodeText } from "../../core/encoding";
import { InputError } from "../../core/input-error";

export const mebibyte = 2 ** 20;

/** A file that is past a limit, as opposed to one that is malformed. */
export class LimitError extends InputError {}

export const nameOf = (file: string): string => (file === "-" ? "standard input" : file);

const causes: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  EISDIR: "is a folder. Give a file.",
  EACCES: "may not be read by this user. Check its permissions.",
};

/** Stops at the limit, so that neither a huge file nor an endless pipe is read to its end. */
export async function readBytes(file: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new InputError(`${nameOf(file)}: ${causes[code] ?? `cannot be read: ${message}`}`);
  }
  if (size > limit) throw tooLarge(nameOf(file), limit);
  return Buffer.concat(chunks);
}

export const tooLarge = (name: string, limit: number): LimitError =>
  new LimitError(
    `${name}: is larger than ${limit / mebibyte} MiB, the limit. Leave out what is not about the network.`,
  );

/** UTF-8, or the UTF-16 that PowerShell's `>` writes. */
export function decode(bytes: Buffer, name: string): string {
  const text = decodeText(bytes).replace(/\r\n?/g, "\n");
  const fault = text.search(/[\0\ufffd]/);
  if (fault < 0) return text;
  throw new InputError(
    `${name}:${text.slice(0, fault).split("\n").length}: is not UTF-8 text. Save the file as UTF-8.`,
  );
}

/** A file's text with plain newlines and no byte order mark. `-` is standard input. */
export const readText = async (file: string, limit: number): Promise<string> =>
  decode(await readBytes(file, limit), nameOf(file));
