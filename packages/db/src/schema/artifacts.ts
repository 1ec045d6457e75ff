import type { ArtifactKind, Finding } from "@remit/contracts";
import { integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { amount, createdAt, hex, isolated, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { ofRun, runs } from "./runs.ts";

/** Only a file has a path. */
const ofArtifact = { ...ofRun, kind: text().$type<ArtifactKind>().notNull(), path: text().notNull().default("") };

/** Its owner is whoever started its run. */
export const artifacts = pgTable(
  "artifacts",
  { ...ofArtifact, size: amount(), sha256: hex().notNull(), findings: json().$type<Finding[]>().notNull().default([]) },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.kind, t.path] }),
    refers("artifacts_run", t, t.runId, runs),
  ],
);

/** Apart, so that an artifact's own row can never be changed. */
export const artifactReleases = pgTable(
  "artifact_releases",
  {
    ...ofArtifact,
    memberId: uuid().notNull(),
    /** The `artifact.released` event in the organisation's stream. */
    seq: integer().notNull(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.kind, t.path] }),
    refers("artifact_releases_run", t, t.runId, runs),
    refers("artifact_releases_member", t, t.memberId, members),
  ],
);
