import { sql } from "drizzle-orm";
import { index, integer, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, orgId, refers } from "./columns.ts";
import { members } from "./organisations.ts";

/** A mail that is owed. It is written when it is sent, so no text is kept. */
export const notices = pgTable(
  "notices",
  {
    orgId: orgId(),
    id: id(),
    about: text().$type<"approval" | "webhook" | "incident" | "escalation" | "drill" | "review">().notNull(),
    /** The id of that approval, endpoint, incident, drill or review. */
    subjectId: uuid().notNull(),
    /** Null until a worker has put one for each approver in its place. */
    memberId: uuid(),
    runId: uuid(),
    createdAt: createdAt(),
    failures: integer().notNull().default(0),
    dueAt: moment(),
    sentAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    uniqueIndex("notices_one_an_approver")
      .on(t.orgId, t.subjectId, t.memberId)
      .where(sql`about = 'approval'`),
    index("notices_of_run").on(t.orgId, t.runId, t.memberId),
    index("notices_oldest").on(t.orgId, t.createdAt),
    index("notices_due")
      .on(t.orgId, t.dueAt)
      .where(sql`due_at is not null`),
    refers("notices_member", t, t.memberId, members),
  ],
);
