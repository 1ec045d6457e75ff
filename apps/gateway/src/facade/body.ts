/** Node's own `buffer` goes by way of a Blob, which copies everything twice more. */
export async function readWhole(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(chunks));
}
