import type { ConfigEffect, ConfigFile, ManifestStatus } from "@remit/contracts";
import { boolean, index, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { createdAt, hex, id, isolated, moment, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { repositories } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";

/** A repository's agent configuration, as the run that first met it found it. */
export const manifests = pgTable(
  "manifests",
  {
    ...ofRun,
    id: id(),
    repositoryId: uuid().notNull(),
    /** Empty for an upload. A repository can be given another address, and its approvals must not follow. */
    url: text().notNull(),
    digest: hex().notNull(),
    commit: text().notNull(),
    fileCount: integer().notNull(),
    executes: boolean().notNull(),
    /** These two are redacted, and only for reading. A run applies what it has captured itself. */
    files: json().$type<ConfigFile[]>().notNull(),
    effects: json().$type<ConfigEffect[]>().notNull(),
    status: text().$type<ManifestStatus>().notNull(),
    decidedBy: uuid(),
    decidedAt: moment(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("manifests_content").on(t.orgId, t.repositoryId, t.digest, t.url),
    index("manifests_newest").on(t.orgId, t.createdAt, t.id),
    refers("manifests_repository", t, t.repositoryId, repositories),
    refers("manifests_run", t, t.runId, runs),
    refers("manifests_decider", t, t.decidedBy, members),
  ],
);
