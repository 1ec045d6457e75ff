import { routes } from "@remit/contracts";
import { notes, repositories } from "@remit/db";
import { and, asc, eq, sql } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { anyWordOf, findNotes, readableRepository } from "./rows.ts";

export const listNotes = defineOperation({
  ...routes.listNotes,
  async handle(context, { repository, status, search, ...query }) {
    const paging = newestFirst(query, notes);
    const where = and(
      repository ? eq(repositories.name, repository) : undefined,
      status && eq(notes.status, status),
      search ? sql`${notes.words} @@ ${anyWordOf(search)}` : undefined,
      paging.after,
    );
    const rows = await findNotes(context, where, paging);
    return paging.page(rows, ({ written_at, id }) => ({ createdAt: new Date(written_at), id }));
  },
});

export const exportNotes = defineOperation({
  ...routes.exportNotes,
  async handle(context, { name }) {
    const id = await readableRepository(context, name);
    const whole = { order: [asc(notes.createdAt), asc(notes.id)], limit: 2 ** 31 - 1 };
    const all = await findNotes(context, eq(notes.repositoryId, id), whole);
    context.audit({ type: "note.exported", payload: { repository_id: id, count: all.length } });
    return new Blob(all.map((note) => `${JSON.stringify(note)}\n`)).stream();
  },
});
