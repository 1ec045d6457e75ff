import { ReadableStream as NodeStream } from "node:stream/web";
import { type Route, routes, type TrailFilter } from "@remit/contracts";
import { events, streams, type TenantDb } from "@remit/db";
import { asc, between, eq } from "drizzle-orm";
import { authorise, only } from "../access/scope.ts";
import { requireOpenTo } from "../hosting/admit.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { CSV_HEAD, csvRows } from "./csv.ts";
import { describeEvents, findEvents, type TrailEvent } from "./read.ts";

interface Format {
  name: string;
  route: Route;
  head: string;
  write(db: TenantDb, batch: TrailEvent[]): Promise<string> | string;
}

const BATCH = 500;

const CSV: Format = {
  name: "csv",
  route: routes.exportTrailCsv,
  head: CSV_HEAD,
  write: async (db, batch) => csvRows(await describeEvents(db, batch)),
};

const LINES: Format = {
  name: "jsonl",
  route: routes.exportTrailLines,
  head: "",
  write: (_db, batch) => batch.map((event) => `${JSON.stringify(event)}\n`).join(""),
};

/** A failure breaks the download, so that a part cannot pass for the whole. No transaction waits for the reader. */
async function* chunks(
  { platform, caller: first }: Context,
  format: Format,
  filter: TrailFilter,
  last: number,
): AsyncGenerator<Uint8Array> {
  if (format.head) yield Buffer.from(format.head);
  for (let next = 1; next <= last;) {
    const caller = await first.refresh();
    requireOpenTo(caller, format.route);
    authorise(caller, format.route.permission);
    const range = { after: between(events.seq, next, last), order: [asc(events.seq)], limit: BATCH };
    const { batch, text } = await platform.database.withTenant(caller.tenant, async (db) => {
      const batch = await findEvents(db, filter, range);
      return { batch, text: await format.write(db, batch) };
    });
    if (text) yield Buffer.from(text);
    next = (batch[BATCH - 1]?.seq ?? last) + 1;
  }
}

async function exportAs(format: Format, context: Context, filter: TrailFilter): Promise<ReadableStream<Uint8Array>> {
  const { db, audit } = context;
  const { seq } = only(await db.select().from(streams).where(eq(streams.id, db.orgId)));
  audit({ type: "trail.exported", payload: { format: format.name, filter: filter as Record<string, string> } });
  return NodeStream.from(chunks(context, format, filter, seq)) as ReadableStream<Uint8Array>;
}

export const exportTrailCsv = defineOperation({
  ...routes.exportTrailCsv,
  handle: (context, filter) => exportAs(CSV, context, filter),
});

export const exportTrailLines = defineOperation({
  ...routes.exportTrailLines,
  handle: (context, filter) => exportAs(LINES, context, filter),
});
