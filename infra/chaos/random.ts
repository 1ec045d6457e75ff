import { hash } from "node:crypto";

/** The same seed and name always give the same number, from 0 up to 1, whatever was drawn before. */
export function draw(seed: number, name: string): number {
  return hash("sha256", `${seed} ${name}`, "buffer").readUInt32BE() / 2 ** 32;
}

export function shuffled<Item>(seed: number, name: string, items: readonly Item[]): Item[] {
  return items
    .map((item, at) => ({ item, rank: draw(seed, `${name} ${at}`) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
