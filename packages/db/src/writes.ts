import { and, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { DatabaseError } from "./errors.ts";
import { type Builder, prepare, type Statement } from "./statement.ts";

type Values = Record<string, unknown>;
type Slots = Record<string, SQL>;

/** Prepares one statement for each set of columns that is given. As in Drizzle, an undefined value is not given. */
function byColumns(
  table: PgTable,
  build: (db: Builder, slots: Slots) => { getSQL(): SQL },
): (row: Values) => Statement {
  const columns: Record<string, PgColumn> = getTableColumns(table);
  const written = new Map<string, (values: Values) => Statement>();
  return (row) => {
    const names = Object.keys(row).filter((name) => row[name] !== undefined);
    const key = names.join();
    const statement =
      written.get(key) ??
      prepare<Values>()((db, slot) =>
        build(db, Object.fromEntries(names.map((name) => [name, slot(name, columns[name])]))),
      );
    written.set(key, statement);
    return statement(row);
  };
}

export function inserting<Table extends PgTable>(table: Table): (row: Table["$inferInsert"]) => Statement {
  return byColumns(table, (db, slots) => db.insert(table as PgTable).values(slots));
}

/** The `keys` of what it is given find the row, and the rest change it. */
export function updating<Table extends PgTable, Key extends keyof Table["$inferSelect"] & string>(
  table: Table,
  ...keys: [Key, ...Key[]]
): (row: Pick<Table["$inferSelect"], Key> & Partial<Table["$inferSelect"]>) => Statement {
  const columns: Record<string, PgColumn> = getTableColumns(table);
  return byColumns(table, (db, slots) =>
    db
      .update(table as PgTable)
      .set(Object.fromEntries(Object.entries(slots).filter(([name]) => !keys.includes(name as Key))))
      .where(and(...keys.map((key) => eq(columns[key]!, slots[key] ?? sql`null`)))),
  );
}

/** Fails its transaction unless the condition holds, so that writes can be sent without waiting for its answer. */
export function presuming(condition: SQL): SQL {
  return sql`presume(${condition})`;
}

export function wasPresumedWrongly(error: unknown): boolean {
  return error instanceof DatabaseError && error.code === "RM001";
}
