import type { NoteStatus } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, customType, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, refers } from "./columns.ts";
import { members, teams } from "./organisations.ts";
import { repositories } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";

const tsvector = customType<{ data: string }>({ dataType: () => "tsvector" });

export const notes = pgTable(
  "notes",
  {
    ...ofRun,
    id: id(),
    teamId: uuid().notNull(),
    repositoryId: uuid().notNull(),
    /** Empty for an upload. A repository can be given another address, and its notes must not follow. */
    url: text().notNull(),
    text: text().notNull(),
    /** PostgreSQL takes a path or a dotted name for one word, so each is split here and in a query. */
    words: tsvector().generatedAlwaysAs(sql`to_tsvector('english', translate(text, '/.<>', '    '))`),
    status: text().$type<NoteStatus>().notNull(),
    tainted: boolean().notNull(),
    acceptedBy: uuid(),
    acceptedAt: moment(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    // Row-level security keeps a query from using an index of `words`, and a repository has few enough notes.
    index("notes_of_repository").on(t.orgId, t.repositoryId, t.status),
    index("notes_of_run").on(t.orgId, t.runId),
    index("notes_newest").on(t.orgId, t.createdAt, t.id),
    refers("notes_run", t, t.runId, runs),
    refers("notes_team", t, t.teamId, teams),
    refers("notes_repository", t, t.repositoryId, repositories),
    refers("notes_accepter", t, t.acceptedBy, members),
  ],
);
