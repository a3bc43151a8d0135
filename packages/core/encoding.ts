/**
 * A file's text: UTF-16 if its byte order mark says so, as Windows saves it, and else UTF-8. The mark is dropped.
 * @throws A TypeError for bytes that are neither, unless `fatal` is off.
 */
export function decodeText(bytes: Buffer, { fatal = true } = {}): string {
  const mark = bytes.subarray(0, 2).toString("hex");
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal }).decode(bytes);
}
