import type { Job } from "@remit/contracts";
import { index, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes, createdAt, hex, id, isolated, orgId, refers } from "./columns.ts";
import { members, tenant } from "./organisations.ts";

/** A job stays here until a worker has taken it on, and is handed to the queue again whenever it comes due. */
export const outbox = pgTable(
  "outbox",
  { ...tenant, id: id(), job: json().$type<Job>().notNull(), dueAt: createdAt() },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.id] }), index("outbox_due").on(t.dueAt)],
);

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    orgId: orgId(),
    memberId: uuid().notNull(),
    key: text().notNull(),
    requestDigest: hex().notNull(),
    sealedReply: bytes().notNull(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.memberId, t.key] }),
    index("idempotency_keys_oldest").on(t.orgId, t.createdAt),
    refers("idempotency_keys_member", t, t.memberId, members),
  ],
);
