import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";
import { EgressError, tooLarge } from "./error.ts";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);

export const ACCEPT_ENCODING = "gzip, br";

export function decode(raw: Readable, contentEncoding: string | undefined, label: string): Readable {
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
  decoded: AsyncIterable<Uint8Array>,
  { label, maxBytes, explain }: { label: string; maxBytes: number; explain: (error: unknown) => unknown },
): AsyncGenerator<Uint8Array> {
  let total = 0;
  try {
    for await (const chunk of decoded) {
      total += chunk.length;
      if (total > maxBytes) throw tooLarge(label, maxBytes);
      yield chunk;
    }
  } catch (error) {
    throw explain(error);
  }
}
