import { spellingsOf } from "@remit/core";

export interface Mask {
  text(value: string): string;
  stream(this: void, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer>;
}

/** Writes stars over each spelling of the secrets, so that what is around one keeps its place and its meaning. */
export function createMask(secrets: readonly string[]): Mask {
  const spellings = spellingsOf(secrets).whole.map((spelling) => Buffer.from(spelling));
  const overlap = Math.max(1, ...spellings.map(({ length }) => length)) - 1;

  /** All are found before any is hidden, since one may lie across another. */
  function hide(bytes: Buffer, into: Buffer): Buffer {
    for (const spelling of spellings) {
      for (let at = bytes.indexOf(spelling); at !== -1; at = bytes.indexOf(spelling, at + 1)) {
        into.fill("*", at, at + spelling.length);
      }
    }
    return into;
  }

  return {
    text: (value) => hide(Buffer.from(value, "latin1"), Buffer.from(value, "latin1")).toString("latin1"),
    async *stream(chunks) {
      // The end of what has come may be the start of a secret, so it is kept back, both as it came and as it will go.
      let came: Buffer = Buffer.alloc(0);
      let going = came;
      for await (const chunk of chunks) {
        const bytes = Buffer.concat([came, chunk]);
        const hidden = hide(bytes, Buffer.concat([going, chunk]));
        const safe = Math.max(0, bytes.length - overlap);
        [came, going] = [bytes.subarray(safe), hidden.subarray(safe)];
        if (safe > 0) yield hidden.subarray(0, safe);
      }
      if (going.length > 0) yield going;
    },
  };
}
