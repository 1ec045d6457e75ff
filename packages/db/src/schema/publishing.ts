import type { PublicationStatus, PublishInput, PullRequest } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { index, integer, json, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { ofRun, runs } from "./runs.ts";

/** One request to hand a run's diff back to its repository. */
export const publications = pgTable(
  "publications",
  {
    ...ofRun,
    id: id(),
    requestedBy: uuid().notNull(),
    status: text().$type<PublicationStatus>().notNull(),
    /** The one that was asked for. This, `input` and `problem` can quote the run, and go when it is erased. */
    title: text(),
    /** What the gate was asked. */
    input: json().$type<PublishInput>(),
    problem: text(),
    /** Set once it is on the remote. */
    commit: text(),
    pullRequest: json().$type<PullRequest>(),
    /** Its events lie between these two in the organisation's stream. */
    firstSeq: integer(),
    lastSeq: integer(),
    attempts: integer().notNull().default(0),
    /** When a worker should next look at it. */
    dueAt: moment(),
    leaseId: uuid(),
    createdAt: createdAt(),
    finishedAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("publications_of_run").on(t.orgId, t.runId),
    uniqueIndex("publications_one_a_run")
      .on(t.orgId, t.runId)
      .where(sql`finished_at is null or status = 'published'`),
    index("publications_due")
      .on(t.dueAt)
      .where(sql`due_at is not null`),
    refers("publications_run", t, t.runId, runs),
    refers("publications_requester", t, t.requestedBy, members),
  ],
);
