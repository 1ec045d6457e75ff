import { Id, type Page, RemitError, text, Timestamp } from "@remit/contracts";
import { type AnyColumn, asc, desc, gt, lt, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import { z } from "zod";

export interface PageQuery {
  cursor?: string | undefined;
  limit: number;
}

/** One order in which to page. Select `limit` rows that meet `after`, in `order`, and hand them to `page`. */
export interface Paging<Key> {
  after: SQL | undefined;
  order: SQL[];
  limit: number;
  page<Row>(rows: Row[], keyOf: (row: Row) => Key): Page<Row>;
}

export function badCursor(): RemitError {
  return new RemitError("invalid_input", "cursor: must be a next_cursor from this same list.");
}

function positionOf<Cursor>({ cursor }: PageQuery, schema: z.ZodType<Cursor>): Cursor | undefined {
  try {
    return cursor ? schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString())) : undefined;
  } catch {
    throw badCursor();
  }
}

function paging<Cursor, Key>(
  query: PageQuery,
  schema: z.ZodType<Cursor>,
  order: SQL[],
  after: (cursor: Cursor) => SQL,
  toCursor: (key: Key) => unknown = (key) => key,
): Paging<Key> {
  const { limit } = query;
  const position = positionOf(query, schema);
  return {
    after: position === undefined ? undefined : after(position),
    order,
    limit: limit + 1,
    page(rows, keyOf) {
      const last = rows.length > limit ? rows[limit - 1] : undefined;
      const next = last && Buffer.from(JSON.stringify(toCursor(keyOf(last)))).toString("base64url");
      return { items: rows.slice(0, limit), next_cursor: next || null };
    },
  };
}

export function alphabetical(query: PageQuery, column: SQLWrapper): Paging<string> {
  return paging(query, text(300), [asc(column)], (name) => gt(column, name));
}

export function highestFirst(query: PageQuery, column: AnyColumn): Paging<number> & { before: number | undefined } {
  const before = positionOf(query, z.int32());
  return { ...paging(query, z.int32(), [desc(column)], (version) => lt(column, version)), before };
}

export function newestFirst(
  query: PageQuery,
  { createdAt, id }: { createdAt: AnyColumn; id: AnyColumn },
): Paging<{ createdAt: Date; id: string }> {
  return paging(
    query,
    z.tuple([Timestamp.refine((at) => !at.startsWith("0000")), Id]),
    [desc(createdAt), desc(id)],
    ([at, last]) => sql`(${createdAt}, ${id}) < (${at}::timestamptz, ${last}::uuid)`,
    (row) => [row.createdAt, row.id],
  );
}

export function mapPage<Row, Item>({ items, next_cursor }: Page<Row>, view: (row: Row) => Item): Page<Item> {
  return { items: items.map((row) => view(row)), next_cursor };
}
