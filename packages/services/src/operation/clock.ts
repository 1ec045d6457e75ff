import { type SQL, sql } from "drizzle-orm";

/** A moment by the database's clock, because the servers' own clocks differ. */
export function inSeconds(seconds: number): SQL {
  return sql`clock_timestamp() + make_interval(secs => ${seconds})`;
}
