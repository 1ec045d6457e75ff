import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { type Keys, SHELF } from "./keys.ts";
import { integers } from "../operation/lists.ts";

export interface Sieve {
  keys: Keys;
  allOf: number[];
  anyOf?: number[] | undefined;
  /** Both are included. */
  lowest: number;
  highest: number;
}

/** What is on neither of the two newest shelves is rare enough to be looked for everywhere at once. */
const SHELVES_APART = 2;
const MOST_NUMBERS = 20_000;
const MOST_AT_ONCE = 1000;

async function numbersIn(db: TenantDb, { keys, allOf, anyOf, lowest, highest }: Sieve): Promise<number[]> {
  const wanted = integers(allOf.length > 0 ? allOf : [keys.of("book", keys.book)]);
  // One statement, or a run could be given its keys between the two halves and be in neither.
  const rows = await db.execute<{ numbers: number[] | null }>(sql`
    select json_agg(number order by number desc) as numbers from (
      select unnest(search_numbers(${keys.book}, ${wanted}, ${anyOf ? integers(anyOf) : null}, ${lowest}, ${highest}, ${MOST_NUMBERS}))
      union all
      select number from search_entries where keys is null and book = ${keys.book} and number between ${lowest} and ${highest}
      order by 1 desc limit ${MOST_NUMBERS}
    ) found(number)`);
  return only(rows).numbers ?? [];
}

async function* candidates(db: TenantDb, sieve: Sieve): AsyncGenerator<number[]> {
  const { keys, allOf, lowest } = sieve;
  let { highest } = sieve;
  for (let tried = 0; tried < SHELVES_APART && highest >= lowest; tried++) {
    const shelf = Math.floor(highest / SHELF);
    const onShelf = { allOf: [...allOf, keys.of("shelf", shelf)], lowest: Math.max(lowest, shelf * SHELF), highest };
    yield await numbersIn(db, { ...sieve, ...onShelf });
    highest = shelf * SHELF - 1;
  }
  while (highest >= lowest) {
    const numbers = await numbersIn(db, { ...sieve, highest });
    yield numbers;
    highest = (numbers[MOST_NUMBERS - 1] ?? 0) - 1;
  }
}

/**
 * The first `limit` matches, newest first. Keys only rule entries out, so `check` must read those that it is given, and
 * return the ones that do match, newest first.
 */
export async function sift<Match>(
  db: TenantDb,
  sieve: Sieve,
  limit: number,
  check: (numbers: number[], limit: number) => Promise<Match[]>,
): Promise<Match[]> {
  const matches: Match[] = [];
  let size = limit;
  for await (const numbers of candidates(db, sieve)) {
    for (; numbers.length > 0; size = Math.min(size * 2, MOST_AT_ONCE)) {
      matches.push(...(await check(numbers.splice(0, size), limit - matches.length)));
      if (matches.length >= limit) return matches;
    }
  }
  return matches;
}
