import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";
import { EgressError, tooLarge } from "./error.ts";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);

export const ACCEPT_ENCODING = "gzip, br";

type Chunks = AsyncIterable<Uint8Array>;

interface Reading {
  label: string;
  maxBytes: number;
  signal: AbortSignal | undefined;
  explain(this: void, error: unknown): unknown;
  /** Called when the reader has left, whether or not at the end. */
  cancel(this: void): void;
}

export function decode(raw: Chunks, contentEncoding: string | undefined, label: string): Chunks {
  const encoding = contentEncoding?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return raw;
  const createDecoder = DECODERS.get(encoding);
  if (!createDecoder) {
    throw new EgressError(
      "cut",
      `${label} answered in an encoding that was not asked for. It must use gzip, br or none.`,
    );
  }
  // A failure of either stream destroys the decoder, and so reaches whoever reads it.
  return pipeline(raw, createDecoder(), () => {});
}

export async function* readLimited(
  decoded: Chunks,
  { label, maxBytes, signal, explain, cancel }: Reading,
): AsyncGenerator<Uint8Array> {
  let total = 0;
  try {
    for await (const chunk of decoded) {
      signal?.throwIfAborted();
      total += chunk.length;
      if (total > maxBytes) throw tooLarge(label, maxBytes);
      yield chunk;
    }
  } catch (error) {
    throw explain(error);
  } finally {
    cancel();
  }
}
