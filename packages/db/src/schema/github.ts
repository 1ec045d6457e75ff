import type { RunStatus } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes, hex, id, isolated, moment, orgId, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { connections } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";
import { triggers } from "./triggers.ts";

const NOW = sql`clock_timestamp()`;

/** A person who is away at GitHub, registering an App. */
export const githubSetups = pgTable(
  "github_setups",
  {
    orgId: orgId(),
    stateHash: hex().notNull(),
    memberId: uuid().notNull(),
    /** The connection that it will become. */
    wanted: json().$type<{ name: string; team?: string | undefined; base_url: string }>().notNull(),
    expiresAt: moment().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.stateHash] }),
    refers("github_setups_member", t, t.memberId, members),
  ],
);

/** A connection that is sent events. One worker at a time holds it, and does its events and replies in turn. */
export const githubApps = pgTable(
  "github_apps",
  {
    orgId: orgId(),
    connectionId: uuid().notNull(),
    /** As GitHub last gave it. */
    slug: text(),
    lastEventAt: moment(),
    leaseId: uuid(),
    /** When its lease lapses or, if it has none, when GitHub's rate limit ends. */
    busyUntil: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.connectionId] }),
    refers("github_apps_connection", t, t.connectionId, connections),
  ],
);

/** An event whose signature has verified. It is deleted once each trigger has its receipt. */
export const githubEvents = pgTable(
  "github_events",
  {
    orgId: orgId(),
    id: id(),
    connectionId: uuid().notNull(),
    sealed: bytes().notNull(),
    attempts: integer().notNull().default(0),
    dueAt: moment().notNull().default(NOW),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("github_events_due").on(t.orgId, t.connectionId, t.dueAt),
    refers("github_events_connection", t, t.connectionId, connections),
  ],
);

/** What GitHub has been told of one run, in a comment and a check that the trigger's later runs take over. */
export const githubReplies = pgTable(
  "github_replies",
  {
    ...ofRun,
    triggerId: uuid().notNull(),
    connectionId: uuid().notNull(),
    createdAt: moment().notNull().default(NOW),
    /** GitHub's number for the repository, which outlasts its name. */
    repositoryId: bigint({ mode: "number" }).notNull(),
    url: text().notNull(),
    pullRequest: integer().notNull(),
    commit: text().notNull(),
    /** When the pull request had last changed, by its event. */
    asOf: moment().notNull(),
    commentId: bigint({ mode: "number" }),
    /** The status that was last written, or given up on. */
    shown: text().$type<RunStatus>(),
    /** Whether its run was erased by then. */
    shownErased: boolean().notNull().default(false),
    problem: text(),
    attempts: integer().notNull().default(0),
    /** When a worker should next look at it. */
    dueAt: moment().default(NOW),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId] }),
    index("github_replies_newest").on(t.orgId, t.triggerId, t.createdAt, t.runId),
    index("github_replies_of_pull_request").on(t.orgId, t.triggerId, t.repositoryId, t.pullRequest),
    index("github_replies_due")
      .on(t.orgId, t.connectionId, t.dueAt)
      .where(sql`due_at is not null`),
    refers("github_replies_run", t, t.runId, runs),
    refers("github_replies_trigger", t, t.triggerId, triggers),
    refers("github_replies_connection", t, t.connectionId, connections),
  ],
);
