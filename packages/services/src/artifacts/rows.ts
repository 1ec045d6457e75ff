import { type Artifact, type ArtifactDetail, type ArtifactKind, RemitError } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { artifactReleases, artifacts, members, runs, type TenantDb } from "@remit/db";
import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { refuseIfErased } from "../forgetting/erased.ts";
import { PERSON } from "../members/read.ts";
import type { RunRow } from "../runs/rows.ts";

/** An artifact as it stands now. Its bytes are withheld from evidence exactly while it is `quarantined`. */
export interface ArtifactRow extends Omit<ArtifactDetail, "cannot_read"> {
  runId: string;
  /** That of its `artifact.released` event in the organisation's stream. */
  releaseSeq: number | null;
}

export interface ArtifactName {
  kind: ArtifactKind;
  path?: string | undefined;
}

const RELEASE_OF_ARTIFACT = and(
  eq(artifactReleases.runId, artifacts.runId),
  eq(artifactReleases.kind, artifacts.kind),
  eq(artifactReleases.path, artifacts.path),
);

export async function artifactsOf(db: TenantDb, runIds: string[], where?: SQL): Promise<ArtifactRow[]> {
  const rows = await db
    .select({ artifact: artifacts, owner: runs.startedBy, release: artifactReleases, by: PERSON })
    .from(artifacts)
    .innerJoin(runs, eq(runs.id, artifacts.runId))
    .leftJoin(artifactReleases, RELEASE_OF_ARTIFACT)
    .leftJoin(members, eq(members.id, artifactReleases.memberId))
    .where(and(inArray(artifacts.runId, runIds), where))
    .orderBy(sql`${artifacts.path} collate "C"`, artifacts.kind);
  return rows.map(({ artifact: { runId, kind, path, size, sha256, findings }, owner, release, by }) => {
    const quarantined = findings.length > 0 && !release;
    return {
      runId,
      kind,
      ...(kind === "file" && { path }),
      size,
      sha256,
      owner,
      access: quarantined ? "restricted" : "run",
      quarantined,
      findings,
      released: release && by && { by, at: release.createdAt.toISOString() },
      releaseSeq: release?.seq ?? null,
    };
  });
}

/** An artifact as its run lists it. */
export function viewArtifact({ kind, path, size, sha256, owner, access, quarantined }: Artifact): Artifact {
  return { kind, ...(path !== undefined && { path }), size, sha256, owner, access, quarantined };
}

function nameOf({ kind, path }: ArtifactName): string {
  return path === undefined ? kind : `file ${JSON.stringify(path)}`;
}

/** Says why, if the run has no such artifact. */
export async function artifactNamed(db: TenantDb, run: RunRow, name: ArtifactName): Promise<ArtifactRow> {
  const { kind, path } = name;
  if ((kind === "file") !== (path !== undefined)) {
    throw new RemitError("invalid_input", "A file needs its path, and a diff or a log has none.");
  }
  const [artifact] = await artifactsOf(db, [run.id], and(eq(artifacts.kind, kind), eq(artifacts.path, path ?? "")));
  if (artifact) return artifact;
  await refuseIfErased(db, run.id);
  if (!isFinished(run.status)) {
    throw new RemitError("conflict", `The ${kind} is collected when the run ends, and it has not ended yet.`);
  }
  const next = kind === "file" ? `\`remit artifacts list ${run.id}\` shows what it left.` : "Its events say why.";
  throw new RemitError("not_found", `This run left no ${nameOf(name)}. ${next}`);
}
