import { createHash, type Hash } from "node:crypto";
import type { ModelRequest, Prefix } from "@remit/services";

/** What a request's prompt could cost, as a dialect works it out. */
export type Measure = Pick<ModelRequest, "prompt" | "earlier" | "demand" | "boundNote">;

/** Below this a reply would only be cut off, so the budget counts as spent. */
export const SMALLEST_USEFUL_OUTPUT = 256;

// A token of text is at least a byte, so bytes bound it. These stand for what bytes cannot bound.
const PDF_TOKENS = 200_000;
/** The provider's own instructions for tool use. */
const PREAMBLE_TOKENS = 1000;

/** A retry, or a turn that was taken back, puts the last settled prefix a little way behind. */
const EARLIER_PREFIXES = 4;
const MAX_REPORTED_TOKENS = 100_000_000;

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_REPORTED_TOKENS;
}

/** Bounds a prompt's tokens, part by part. */
export interface PromptMeter {
  add(part: object): void;
  /** Counts media at its stated maximum, in place of the text that encodes it. */
  media(kind: "image" | "pdf", encoded: unknown): void;
  /** A turn of the model starts here, so what came before was once a whole request. */
  turn(): void;
  finish(): Omit<Measure, "demand">;
}

export function promptMeter(runId: string, imageTokens: number): PromptMeter {
  const hash = createHash("sha256").update(runId);
  const earlier: { hash: Hash; bound: number }[] = [];
  let bound = PREAMBLE_TOKENS;
  let hasPdf = false;
  const prefixOf = (at: (typeof earlier)[number]): Prefix => ({ digest: at.hash.digest("hex"), bound: at.bound });
  return {
    add(part) {
      const text = JSON.stringify(part);
      hash.update(text);
      bound += Buffer.byteLength(text);
    },
    media(kind, encoded) {
      hasPdf ||= kind === "pdf";
      bound += (kind === "pdf" ? PDF_TOKENS : imageTokens) - (typeof encoded === "string" ? encoded.length : 0);
    },
    turn() {
      if (earlier.push({ hash: hash.copy(), bound }) > EARLIER_PREFIXES) earlier.shift();
    },
    finish: () => ({
      prompt: prefixOf({ hash, bound }),
      earlier: earlier.map(prefixOf),
      boundNote: hasPdf ? `A newly read PDF is reserved at ${PDF_TOKENS} tokens, whatever its size.` : null,
    }),
  };
}
