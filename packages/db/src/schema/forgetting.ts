import { integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, refers } from "./columns.ts";
import { members, tenant } from "./organisations.ts";
import { repositories } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";

export const erasures = pgTable(
  "erasures",
  {
    ...ofRun,
    /** The `run.erased` event in the organisation's stream. */
    seq: integer().notNull(),
    createdAt: createdAt(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.runId] }), refers("erasures_run", t, t.runId, runs)],
);

/** Events of the organisation's stream that lost their payload with a run's, and the `run.erased` that lists them. */
export const erasedCopies = pgTable(
  "erased_copies",
  { ...tenant, seq: integer().notNull(), erasedBy: integer().notNull() },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.seq] })],
);

/** A hold on one run, on a repository's runs or, with neither, on the whole organisation. */
export const legalHolds = pgTable(
  "legal_holds",
  {
    ...tenant,
    id: id(),
    runId: uuid(),
    repositoryId: uuid(),
    reason: text().notNull(),
    placedBy: uuid().notNull(),
    createdAt: createdAt(),
    liftedAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    refers("legal_holds_run", t, t.runId, runs),
    refers("legal_holds_repository", t, t.repositoryId, repositories),
    refers("legal_holds_placer", t, t.placedBy, members),
  ],
);
