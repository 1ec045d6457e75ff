import { Column, is, Param, Placeholder, type Query, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import { PgDialect, type PgColumn } from "drizzle-orm/pg-core";
import { PostgresJsDatabase, type PostgresJsSession } from "drizzle-orm/postgres-js";

/** A statement with its values. It runs only inside a tenant. */
export interface Statement<Row = unknown> {
  text: string;
  params: unknown[];
  decode(this: void, columns: readonly unknown[]): Row;
}

export type Builder = Pick<PostgresJsDatabase, "select" | "insert" | "update" | "delete">;

/** Stands for one of a statement's values. A column says how to encode it, where Drizzle would not know. */
export type Slot<Values> = (name: keyof Values & string, column?: PgColumn) => SQL;

type Decoder = Pick<Column, "mapFromDriverValue">;
type Fields = Record<string, Column | (SQL & { decoder: Decoder })>;
type RowOf<Built> = Built extends { _: { result: (infer Row)[] } } ? Row : unknown;

export const dialect = new PgDialect({ casing: "snake_case" });

/** It has no session, so it can write statements and run none. */
const builder: Builder = new PostgresJsDatabase(
  dialect,
  undefined as unknown as PostgresJsSession<never, never, never>,
  undefined,
);

function slot(name: string, column?: PgColumn): SQL {
  return sql`${column ? new Param(sql.placeholder(name), column) : sql.placeholder(name)}`;
}

function binders({ params }: Query): ((values: Record<string, unknown>) => unknown)[] {
  return params.map((param) => {
    if (is(param, Placeholder)) return (values) => values[param.name] ?? null;
    if (!is(param, Param) || !is(param.value, Placeholder)) return () => param;
    const { name } = param.value;
    return (values) => (values[name] == null ? null : param.encoder.mapToDriverValue(values[name]));
  });
}

function decoderOf(built: SQLWrapper): Statement["decode"] {
  const { config } = built as { config?: { fields?: Fields; returningFields?: Fields } };
  const fields = config?.returningFields ?? config?.fields ?? {};
  const decoders = Object.entries(fields).map(([name, field]): [string, Decoder] => [
    name,
    is(field, Column) ? field : field.decoder,
  ]);
  return (columns) => {
    const row: Record<string, unknown> = {};
    for (const [at, [name, decoder]] of decoders.entries())
      row[name] = columns[at] === null ? null : decoder.mapFromDriverValue(columns[at]);
    return row;
  };
}

/**
 * Writes a statement's text once. Drizzle takes longer to write a query than PostgreSQL takes to run it, which matters
 * on a model call's path. What it selects must be one flat record.
 */
export function prepare<Values extends object>(): <Built extends SQLWrapper>(
  build: (db: Builder, slot: Slot<Values>) => Built,
) => (values: Values) => Statement<RowOf<Built>> {
  return <Built extends SQLWrapper>(build: (db: Builder, slot: Slot<Values>) => Built) => {
    let bind: ((values: Values) => Statement) | undefined;
    function write(): (values: Values) => Statement {
      const built = build(builder, slot);
      const query = dialect.sqlToQuery(built.getSQL());
      const [all, decode] = [binders(query), decoderOf(built)];
      return (values) => ({
        text: query.sql,
        params: all.map((one) => one(values as Record<string, unknown>)),
        decode,
      });
    }
    return (values) => (bind ??= write())(values) as Statement<RowOf<Built>>;
  };
}
