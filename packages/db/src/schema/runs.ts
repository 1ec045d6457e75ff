import type { Budget, Outcome, RunStatus, Taint, TrustTier, WorkspaceTrust } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, foreignKey, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { amount, bytes, createdAt, hex, id, isolated, moment, orgId, refers, sharedWith } from "./columns.ts";
import { members, teams } from "./organisations.ts";
import { agentVersions, repositories } from "./resources.ts";
import { triggers } from "./triggers.ts";

/** Where a run stands. What it may do is in its RunSpec; the columns that repeat it are for lists. */
export const runs = pgTable(
  "runs",
  {
    orgId: orgId(),
    id: id(),
    teamId: uuid().notNull(),
    agentId: uuid().notNull(),
    agentVersion: integer().notNull(),
    model: text().notNull(),
    repositoryId: uuid().notNull(),
    ref: text(),
    tier: text().$type<TrustTier>().notNull(),
    autonomous: boolean().notNull(),
    budget: json().$type<Budget>().notNull(),
    startedBy: uuid().notNull(),
    rerunOf: uuid(),
    continues: uuid(),
    triggerId: uuid(),
    /** Whether its agent or connection was marked `production` when it started. */
    production: boolean().notNull().default(false),
    sharedWith: sharedWith(),
    createdAt: createdAt(),

    status: text().$type<RunStatus>().notNull(),
    commit: text(),
    /** Set when the run is told to stop, to the outcome that it will then have. */
    stop: json().$type<Outcome>(),
    outcome: json().$type<Outcome>(),
    finishedAt: moment(),
    tokenHash: hex(),
    leaseId: uuid(),
    leaseUntil: moment(),

    costNanoUsd: amount(),
    tokens: amount(),
    modelCalls: amount(),
    toolCalls: amount(),
    /** Working time before `activeSince`, which is null while the clock is stopped. */
    activeMs: amount(),
    activeSince: moment(),
    /** Model calls that failed since the last one that did not. */
    modelFailures: amount(),
    modelFailure: text(),
    /** Model requests that the facade would not pass on. */
    refusals: amount(),
    /** While its setup commands run, when other hosts are open to it and the model is not. */
    settingUp: boolean().notNull().default(false),
    /** Connections that its sandbox has asked the gateway for. */
    hostRequests: amount(),
    /** Set once it has read what an outsider wrote, and never cleared. */
    tainted: json().$type<Taint>(),
    /** Null if its repository has no agent configuration. */
    workspace: json().$type<WorkspaceTrust>(),
    /** From launch until the run ends: the secret in its envelopes' tags, and the digest by which its task is known. */
    envelope: json().$type<{ delimiter: string; task: string }>(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("runs_newest").on(t.orgId, t.createdAt, t.id),
    index("runs_by_status").on(t.orgId, t.status, t.createdAt, t.id),
    index("runs_by_agent").on(t.orgId, t.agentId, t.createdAt, t.id),
    index("runs_by_repository").on(t.orgId, t.repositoryId, t.createdAt, t.id),
    index("runs_leased")
      .on(t.leaseId)
      .where(sql`lease_id is not null`),
    index("runs_follow_ups")
      .on(t.orgId, t.continues)
      .where(sql`continues is not null`),
    index("runs_by_trigger")
      .on(t.orgId, t.triggerId, t.createdAt, t.id)
      .where(sql`trigger_id is not null`),
    refers("runs_trigger", t, t.triggerId, triggers),
    refers("runs_continued", t, t.continues, t),
    refers("runs_team", t, t.teamId, teams),
    refers("runs_repository", t, t.repositoryId, repositories),
    refers("runs_starter", t, t.startedBy, members),
    refers("runs_original", t, t.rerunOf, t),
    foreignKey({
      name: "runs_agent",
      columns: [t.orgId, t.agentId, t.agentVersion],
      foreignColumns: [agentVersions.orgId, agentVersions.agentId, agentVersions.version],
    }),
  ],
);

export const ofRun = { orgId: orgId(), runId: uuid().notNull() };

export const runSpecs = pgTable("run_specs", { ...ofRun, canonical: text().notNull(), hash: hex().notNull() }, (t) => [
  isolated(t.orgId),
  primaryKey({ columns: [t.orgId, t.runId] }),
  refers("run_specs_run", t, t.runId, runs),
]);

/** Apart from the RunSpec, which holds only its salted hash, so that it can be erased. */
export const runTasks = pgTable(
  "run_tasks",
  {
    ...ofRun,
    salt: hex().notNull(),
    /** The redacted text, as a canonical JSON string. */
    canonical: text().notNull(),
    /** The text that the agent gets. */
    sealed: bytes().notNull(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.runId] }), refers("run_tasks_run", t, t.runId, runs)],
);
