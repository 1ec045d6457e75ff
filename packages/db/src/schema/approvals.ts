import type { ApprovalStatus, ApprovalTerms, CommandGrant, GrantRequest } from "@remit/contracts";
import {
  boolean,
  foreignKey,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import { createdAt, hex, id, isolated, moment, orgId, refers } from "./columns.ts";
import { toolCalls } from "./exchanges.ts";
import { members } from "./organisations.ts";
import { publications } from "./publishing.ts";
import { ofRun, runs } from "./runs.ts";

export const approvals = pgTable(
  "approvals",
  {
    ...ofRun,
    id: id(),
    callId: uuid().notNull(),
    /** Set if it is about publishing. The run is sealed by then, so its events are in the organisation's stream. */
    publicationId: uuid(),
    /** The event that says what is being asked. */
    decisionSeq: integer().notNull(),
    inputDigest: hex().notNull(),
    terms: json().$type<ApprovalTerms>().notNull(),
    status: text().$type<ApprovalStatus>().notNull(),
    createdAt: createdAt(),
    expiresAt: moment().notNull(),
    decidedAt: moment(),
    /** How many of the terms' escalations have been recorded. */
    escalated: integer().notNull().default(0),
    suggestedPatterns: json().$type<string[]>(),
    commandGrant: json().$type<CommandGrant>(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("approvals_one_a_call").on(t.orgId, t.callId),
    index("approvals_newest").on(t.orgId, t.createdAt, t.id),
    index("approvals_by_status").on(t.orgId, t.status, t.createdAt, t.id),
    index("approvals_of_run").on(t.orgId, t.runId),
    refers("approvals_run", t, t.runId, runs),
    refers("approvals_publication", t, t.publicationId, publications),
    refers("approvals_call", t, t.callId, toolCalls),
  ],
);

export const votes = pgTable(
  "votes",
  {
    orgId: orgId(),
    approvalId: uuid().notNull(),
    memberId: uuid().notNull(),
    approve: boolean().notNull(),
    note: text(),
    grantRequest: json().$type<GrantRequest>(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.approvalId, t.memberId] }),
    index("votes_by_member").on(t.orgId, t.memberId, t.approvalId),
    refers("votes_approval", t, t.approvalId, approvals),
    refers("votes_member", t, t.memberId, members),
  ],
);

/** Votes whose voter was removed while their approval was pending. Apart, so that a vote itself can never be changed. */
export const voidedVotes = pgTable(
  "voided_votes",
  { orgId: orgId(), approvalId: uuid().notNull(), memberId: uuid().notNull() },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.approvalId, t.memberId] }),
    foreignKey({
      name: "voided_votes_vote",
      columns: [t.orgId, t.approvalId, t.memberId],
      foreignColumns: [votes.orgId, votes.approvalId, votes.memberId],
    }),
  ],
);
