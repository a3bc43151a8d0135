import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { decodeText } from "../../core/encoding";
import { InputError } from "../../core/input-error";
import { bytesUpTo, mebibyte } from "../../core/limits";

export { mebibyte };

/** A file that is past a limit, as opposed to one that is malformed. */
export class LimitError extends InputError {}

export const nameOf = (file: string): string => (file === "-" ? "standard input" : file);

const causes: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  EISDIR: "is a folder. Give a file.",
  EACCES: "may not be read by this user. Check its permissions.",
};

export async function readBytes(file: string, limit: number): Promise<Buffer> {
  const bytes = await bytesUpTo(limit, file === "-" ? process.stdin : createReadStream(file)).catch(
    (error: unknown) => {
      const { code = "", message } = error as NodeJS.ErrnoException;
      throw new InputError(`${nameOf(file)}: ${causes[code] ?? `cannot be read: ${message}`}`);
    },
  );
  if (!bytes) throw tooLarge(nameOf(file), limit);
  return bytes;
}

export const tooLarge = (name: string, limit: number): LimitError =>
  new LimitError(
    `${name}: is larger than ${limit / mebibyte} MiB, the limit. Leave out what is not about the network.`,
  );

/** The decoder does not tell where it failed. */
function firstBadLine(bytes: Buffer): number {
  for (let [line, start] = [1, 0]; ; line++) {
    const end = bytes.indexOf("\n", start);
    if (end < 0 || (end > start && !isUtf8(bytes.subarray(start, end)))) return line;
    start = end + 1;
  }
}

/** In pieces, as one `replace` keeps all of its matches in memory. No piece ends between a CR and its LF. */
const withPlainNewlines = (text: string): string =>
  text.includes("\r") ? text.replace(/[^]{1,65536}\n?/g, (piece) => piece.split(/\r\n?/).join("\n")) : text;

/** UTF-8, or the UTF-16 that PowerShell's `>` writes. */
export function decode(bytes: Buffer, name: string): string {
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    throw new InputError(`${name}:${firstBadLine(bytes)}: is not UTF-8 text. Save the file as UTF-8.`);
  }
  if (text.includes("\0"))
    throw new InputError(`${name}: has NUL bytes, as UTF-16 with no byte order mark does. Save the file as UTF-8.`);
  return withPlainNewlines(text);
}

/** A file's text with plain newlines and no byte order mark. `-` is standard input. */
export const readText = async (file: string, limit: number): Promise<string> =>
  decode(await readBytes(file, limit), nameOf(file));
