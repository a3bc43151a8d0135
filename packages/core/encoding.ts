/** A file's text: UTF-16 if its byte order mark says so, as Windows saves it, and else UTF-8. The mark is dropped. */
export function decodeText(bytes: Buffer): string {
  const mark = bytes.subarray(0, 2).toString("hex");
  return new TextDecoder(mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8").decode(bytes);
}
