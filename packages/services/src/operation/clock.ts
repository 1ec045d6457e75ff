import { type SQL, sql } from "drizzle-orm";

// Moments by the database's clock, because the servers' own clocks differ.

/** A column would round it to a millisecond, often upwards, and what is due at once would then not be due yet. */
export const NOW = sql`date_trunc('milliseconds', clock_timestamp())`;

export function inSeconds(seconds: number): SQL {
  return sql`${NOW} + make_interval(secs => ${seconds})`;
}
