import { type SQL, sql } from "drizzle-orm";

// Each is one parameter however long its list, so that the statement is prepared once.

export const integers = (values: readonly number[]): SQL => sql`${sql.param(values)}::integer[]`;

export const uuids = (values: readonly string[]): SQL => sql`${sql.param(values)}::uuid[]`;

/** `columns` is the list that json_to_recordset takes. */
export function rowsOf(rows: readonly object[], columns: string): SQL {
  return sql`json_to_recordset(${JSON.stringify(rows)}::json) as given(${sql.raw(columns)})`;
}
