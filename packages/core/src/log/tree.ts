import { sha256 } from "@noble/hashes/sha2.js";
import { hexToBytes } from "@noble/hashes/utils.js";

// RFC 6962's Merkle tree. Sizes pass 2^32, so there are no bit operators here.

export const HASH_BYTES = 32;

/** The leaves from `start` to just before `end`, counted from 0. */
export interface Range {
  start: number;
  end: number;
}

export interface TreeHead {
  size: number;
  root: Uint8Array;
}

const pair = new Uint8Array(1 + 2 * HASH_BYTES).fill(1);

export function nodeHash(left: Uint8Array, right: Uint8Array): Uint8Array {
  if (left.length !== HASH_BYTES || right.length !== HASH_BYTES) throw new RangeError("A hash has 32 bytes.");
  pair.set(left, 1);
  pair.set(right, 1 + HASH_BYTES);
  return sha256(pair);
}

/** A leaf's data is the 32 bytes of an event's hash. */
export function leafOf(eventHash: string): Uint8Array {
  return sha256(hexToBytes(`00${eventHash}`));
}

export function sameHash(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

/** The largest power of two that is at most `count`. */
export function largestPower(count: number): number {
  let power = 1;
  while (power * 2 <= count) power *= 2;
  return power;
}

/** The full subtrees that make up a node of the tree, from left to right. */
export function subtreesOf({ start, end }: Range): Range[] {
  const subtrees: Range[] = [];
  for (let at = start; at < end;) subtrees.push({ start: at, end: (at += largestPower(end - at)) });
  return subtrees;
}

/** The hash of a node, from those of its full subtrees. */
export function joinSubtrees(hashes: readonly Uint8Array[]): Uint8Array {
  return hashes.length === 0 ? sha256(new Uint8Array()) : hashes.reduceRight((right, left) => nodeHash(left, right));
}

/** A tree that keeps only its right edge, and so grows in logarithmic memory. */
export class GrowingTree implements TreeHead {
  size: number;
  readonly #edge: Uint8Array[];

  /** `edge` holds the hashes of the full subtrees of the first `size` leaves. */
  constructor(size = 0, edge: readonly Uint8Array[] = []) {
    if (subtreesOf({ start: 0, end: size }).length !== edge.length) throw new RangeError("The edge does not fit.");
    this.size = size;
    this.#edge = [...edge];
  }

  get root(): Uint8Array {
    return joinSubtrees(this.#edge);
  }

  /** Gives the leaf's hash, then that of each full subtree which it completes. */
  add(leaf: Uint8Array): Uint8Array[] {
    const completed = [leaf];
    let top = leaf;
    for (let count = ++this.size; count % 2 === 0; count /= 2) {
      top = nodeHash(this.#edge.pop() ?? new Uint8Array(), top);
      completed.push(top);
    }
    this.#edge.push(top);
    return completed;
  }
}
