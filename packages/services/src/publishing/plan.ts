import { type PublishPlan, type PublishRequest, RemitError, type RunSpec } from "@remit/contracts";
import { headingOf } from "@remit/core";
import { repositories, runs, runTasks, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { requirePublishable } from "../artifacts/publishable.ts";
import { artifactNamed, type ArtifactRow } from "../artifacts/rows.ts";
import { whyUnbound } from "../connections/bind.ts";
import { connectionWithId } from "../connections/rows.ts";
import { taskOf } from "../forgetting/erased.ts";
import { newestOfType } from "../ledger/read.ts";
import { sourceConnection } from "../repositories/key.ts";
import type { RunRow } from "../runs/rows.ts";
import { branchOf } from "./rows.ts";
import { titleOf } from "./text.ts";

/** How far back a follow-up looks for the branch that its work began on. */
const MOST_EARLIER_RUNS = 100;

/** Why no diff of a run with this source could be published, or null. */
export function whyNeverPublished({ source, tier }: Pick<RunSpec, "source" | "tier">): string | null {
  if (source.kind === "upload") {
    return "A run on an uploaded folder has nowhere to be published. Run on the repository's address, or apply its diff.";
  }
  if (tier === "untrusted") return "An untrusted run cannot publish.";
  return source.connection_id
    ? null
    : "Publishing needs a git or github connection that covers the repository when the run starts. Add one, and run again.";
}

/** A follow-up starts from a commit, so its branch is that of the first run. */
async function startingBranch(db: TenantDb, run: RunRow): Promise<string | null> {
  let branch: string | null = null;
  for (let id: string | null = run.id, count = 0; id && count < MOST_EARLIER_RUNS; count++) {
    const [resolved] = await newestOfType(db, id, "run.source_resolved", { limit: 1 });
    branch = resolved?.payload.branch ?? branch;
    id = only(await db.select({ id: runs.continues }).from(runs).where(eq(runs.id, id))).id;
  }
  return branch;
}

/** Where a run's diff would go for this member. It refuses whatever can be refused before the gate is asked. */
export async function planFor(
  db: TenantDb,
  run: RunRow,
  spec: RunSpec,
  memberId: string,
  { title, base }: PublishRequest,
): Promise<{ plan: PublishPlan; diff: ArtifactRow }> {
  const [never, bound, { source }] = [whyNeverPublished(spec), sourceConnection(spec), spec];
  if (never || !bound || source.kind !== "url") throw new RemitError("conflict", never ?? "The run has no connection.");
  const diff = await artifactNamed(db, run, { kind: "diff" });
  requirePublishable(diff);
  if (diff.size === 0) throw new RemitError("conflict", "The run changed nothing, so there is nothing to publish.");
  const connection = await connectionWithId(db, bound.id);
  const unusable = whyUnbound(connection, bound, { teamId: run.teamId, memberId });
  if (unusable) throw new RemitError("conflict", unusable);

  const { name } = only(await db.select().from(repositories).where(eq(repositories.id, run.repositoryId)));
  const { canonical } = only(await db.select().from(runTasks).where(eq(runTasks.runId, run.id)));
  const plan = {
    repository: name,
    url: source.url,
    connection: bound.name,
    base: base ?? (await startingBranch(db, run)),
    branch: branchOf(run.id),
    title: titleOf(title, headingOf(taskOf(canonical, false))),
    pull_request: bound.type === "github",
  };
  return { plan, diff };
}
