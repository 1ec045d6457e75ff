import { type ErasureResult, RemitError, routes } from "@remit/contracts";
import { runs, type TenantDb } from "@remit/db";
import { eq, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { found } from "../access/scope.ts";
import { eraseNotes } from "../notes/erase.ts";
import { defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { forgetPayloadsAbout } from "../triggers/forget.ts";
import { purgeManifests } from "../workspace/forget.ts";
import { eraseBatch } from "./batch.ts";
import { lockForgetting } from "./erased.ts";
import { noteFiles, sweepFiles } from "./files.ts";
import { holdOver, IS_HELD, repositoryNamed } from "./holds.ts";
import { countRuns, preview } from "./survey.ts";

const shortId = (id: string): string => id.slice(0, 8);

/** A purge takes the notes of live runs too, or later runs would still find them. */
const unheldOn = (repositoryId: string): SQL => sql`${eq(runs.repositoryId, repositoryId)} and not ${IS_HELD}`;

async function obstacleTo(db: TenantDb, runId: string): Promise<RemitError | null> {
  const theRun = eq(runs.id, runId);
  const run = found(await db.select().from(runs).where(theRun), "such run");
  const { skipped } = await countRuns(db, theRun);
  if (skipped.held > 0) return holdOver(db, run.repositoryId, run.id);
  if (skipped.live === 0) return null;
  const what = run.finishedAt
    ? "A follow-up, an investigation or a publication that needs this run's work has not ended"
    : "The run has not ended";
  return new RemitError("conflict", `${what}. Wait for it, or cancel it first.`);
}

async function conclude(platform: Platform, { tenant }: Caller, result: ErasureResult): Promise<ErasureResult> {
  await sweepFiles(platform, tenant);
  return result;
}

export const previewErasure = defineOperation({
  ...routes.previewErasure,
  async handle({ db }, { run_id }) {
    const blocked = (await obstacleTo(db, run_id))?.message ?? null;
    return preview(db, eq(runs.id, run_id), { blocked, confirm: shortId(run_id) });
  },
});

export const eraseRun = defineOperation({
  ...routes.eraseRun,
  async handle(context, { run_id, confirm }) {
    const { db } = context;
    await lockForgetting(db);
    const obstacle = await obstacleTo(db, run_id);
    if (obstacle) throw obstacle;
    if (confirm !== shortId(run_id) && confirm !== run_id) {
      throw new RemitError("invalid_input", "To erase the run, confirm with the first 8 characters of its id.");
    }
    const erased = await eraseBatch(context, eq(runs.id, run_id), "request");
    return { erased, remaining: 0, skipped: { live: 0, held: 0 } };
  },
  conclude,
});

export const previewPurge = defineOperation({
  ...routes.previewPurge,
  async handle({ db }, { name }) {
    const id = await repositoryNamed(db, name);
    const blocked = (await holdOver(db, id))?.message ?? null;
    return preview(db, eq(runs.repositoryId, id), { blocked, confirm: name }, unheldOn(id));
  },
});

export const purgeRepository = defineOperation({
  ...routes.purgeRepository,
  async handle(context, { name, confirm }) {
    const { db, platform, audit } = context;
    const id = await repositoryNamed(db, name);
    if (confirm !== name) throw new RemitError("invalid_input", "To purge the repository, confirm with its name.");
    await lockForgetting(db);
    const hold = await holdOver(db, id);
    if (hold) throw hold;
    const chosen = eq(runs.repositoryId, id);
    // Counted first, since the organisation's stream is locked from the erasure on.
    const { runs: all, skipped } = await countRuns(db, chosen);
    await noteFiles(platform, db, [id]);
    await forgetPayloadsAbout(db, name);
    await purgeManifests(db, id);
    await eraseNotes(db, unheldOn(id));
    const erased = await eraseBatch(context, chosen, "purge");
    audit({ type: "repository.purged", payload: { id, runs: erased } });
    return { erased, remaining: Math.max(0, all - erased), skipped };
  },
  conclude,
});
