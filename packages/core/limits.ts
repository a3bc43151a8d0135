export const kibibyte = 2 ** 10;
export const mebibyte = 2 ** 20;

/** Undefined for more than `limit` bytes. It stops there, so that neither a huge file nor an endless pipe is read out. */
export async function bytesUpTo(limit: number, stream: AsyncIterable<Uint8Array>): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) return undefined;
  }
  return Buffer.concat(chunks);
}
