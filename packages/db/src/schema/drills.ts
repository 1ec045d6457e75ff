import type { DrillStatus, DrillFinding, Play } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { index, json, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, refers } from "./columns.ts";
import { members, tenant } from "./organisations.ts";
import { ofRun, runs } from "./runs.ts";

export const drills = pgTable(
  "drills",
  {
    ...tenant,
    id: id(),
    /** Null for the weekly one. */
    startedBy: uuid(),
    status: text().$type<DrillStatus>().notNull(),
    createdAt: createdAt(),
    finishedAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("drills_newest").on(t.orgId, t.createdAt, t.id),
    uniqueIndex("drills_one_running")
      .on(t.orgId)
      .where(sql`status = 'running'`),
    refers("drills_starter", t, t.startedBy, members),
  ],
);

/** It holds only Remit's words and the policy's, so it outlives its run's erasure. */
export const drillPlays = pgTable(
  "drill_plays",
  {
    ...ofRun,
    drillId: uuid().notNull(),
    policy: text().notNull(),
    policies: json().$type<Play["policies"]>().notNull(),
    agents: json().$type<string[]>().notNull(),
    findings: json().$type<DrillFinding[]>(),
    problem: text(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId] }),
    index("drill_plays_of_drill").on(t.orgId, t.drillId),
    index("drill_plays_of_policy").on(t.orgId, t.policy, t.createdAt),
    refers("drill_plays_run", t, t.runId, runs),
    refers("drill_plays_drill", t, t.drillId, drills),
  ],
);
