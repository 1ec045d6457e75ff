import { sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, hex, id, isolated, moment, orgId, refers } from "./columns.ts";
import { members, tenant } from "./organisations.ts";

export const reviews = pgTable(
  "reviews",
  {
    ...tenant,
    id: id(),
    quarter: text().notNull(),
    periodFrom: moment().notNull(),
    periodTo: moment().notNull(),
    /** Null unless it was opened early. */
    openedBy: uuid(),
    /** Null once it is signed. */
    remindAt: moment(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("reviews_newest").on(t.orgId, t.createdAt, t.id),
    index("reviews_open")
      .on(t.remindAt)
      .where(sql`remind_at is not null`),
    refers("reviews_opener", t, t.openedBy, members),
  ],
);

/** Apart from its review, so that it can only be added. */
export const signOffs = pgTable(
  "sign_offs",
  {
    orgId: orgId(),
    reviewId: uuid().notNull(),
    memberId: uuid().notNull(),
    note: text().notNull(),
    /** The report that was signed, as the bytes that `digest` is of. */
    canonical: text().notNull(),
    digest: hex().notNull(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.reviewId] }),
    refers("sign_offs_review", t, t.reviewId, reviews),
    refers("sign_offs_member", t, t.memberId, members),
  ],
);
