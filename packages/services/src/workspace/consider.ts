import type { RunSpec, WorkspaceTrust } from "@remit/contracts";
import type { Capture } from "@remit/core/workspace";
import { manifests, repositories } from "@remit/db";
import { and, desc, eq, inArray } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { Work } from "../operation/transact.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import type { RepositoryRow } from "../repositories/save.ts";
import { isOnForkRef } from "../runs/fork.ts";
import type { RunRow } from "../runs/rows.ts";
import { addressOf, ofSource, trustsText } from "./rows.ts";

/** What a worker found in the commit that it fetched. */
export type Found = { capture: Capture; onDefaultBranch: boolean } | { problem: string };

type Standing = Pick<typeof manifests.$inferSelect, "id" | "status" | "decidedAt">;

/** Or a busy branch would fill the list. One that is dropped comes back when a run meets it again. */
const MOST_PENDING = 20;

async function standingOf(
  work: Work,
  run: RunRow,
  spec: RunSpec,
  { name }: RepositoryRow,
  capture: Capture,
): Promise<Standing> {
  const { db, audit } = work;
  const { digest, files, effects } = capture;
  const columns = { id: manifests.id, status: manifests.status, decidedAt: manifests.decidedAt };
  const same = and(ofSource(spec.source), eq(manifests.digest, digest));
  const [known] = await db.select(columns).from(manifests).where(same);
  if (known) return known;

  const redactor = await redactorOfRun(work, spec);
  const [added] = await db
    .insert(manifests)
    .values({
      runId: run.id,
      repositoryId: run.repositoryId,
      url: addressOf(spec.source),
      commit: run.commit ?? "",
      digest,
      fileCount: files.length,
      executes: effects.some(({ kind }) => kind === "hook" || kind === "mcp"),
      files: redactor.forReview(files),
      effects: redactor.forReview(effects),
      status: "pending",
    })
    .onConflictDoNothing()
    .returning(columns);
  if (!added) return only(await db.select(columns).from(manifests).where(same));
  const pending = and(eq(manifests.repositoryId, run.repositoryId), eq(manifests.status, "pending"));
  const oldest = db
    .select({ id: manifests.id })
    .from(manifests)
    .where(pending)
    .orderBy(desc(manifests.createdAt))
    .offset(MOST_PENDING);
  await db.delete(manifests).where(and(pending, inArray(manifests.id, oldest)));
  const about = { id: added.id, repository_id: run.repositoryId, repository: name, digest, run_id: run.id };
  audit({ type: "workspace.review_needed", payload: about });
  return added;
}

/** How much of its repository's configuration a locked run may use. What nobody has seen yet is put up for review. */
export async function considerConfig(work: Work, run: RunRow, spec: RunSpec, found: Found): Promise<WorkspaceTrust> {
  const without = (why: string): string => `The run goes without the repository's own agent configuration: ${why}.`;
  if ("problem" in found)
    return { state: "unreadable", message: without(found.problem), manifest_id: null, digest: null };
  const { digest } = found.capture;
  if (run.tier === "untrusted" || (await isOnForkRef(work.db, run.id))) {
    const message = without("an untrusted run or a pull request's ref inherits no approval");
    return { state: "fork", message, manifest_id: null, digest };
  }

  const repository = only(await work.db.select().from(repositories).where(eq(repositories.id, run.repositoryId)));
  const { id, status, decidedAt } = await standingOf(work, run, spec, repository, found.capture);
  const as = (state: WorkspaceTrust["state"], message: string): WorkspaceTrust => ({
    state,
    message,
    manifest_id: id,
    digest,
  });
  if (status === "rejected") return as("rejected", without("it was rejected"));
  // A run's authority is frozen when it is created, so it can be taken away later and never added to.
  if (status === "approved" && decidedAt && decidedAt <= run.createdAt) {
    return as("approved", "The run uses the repository's own agent configuration, as it was approved.");
  }
  if (spec.trusts_text && trustsText(repository) && found.onDefaultBranch && found.capture.instructions.length > 0) {
    return as(
      "text_only",
      "The run uses the instruction text on the repository's default branch, and nothing else until that is approved.",
    );
  }
  return as(
    "unreviewed",
    without(status === "approved" ? "it was approved after the run was created" : "nobody has approved it yet"),
  );
}
