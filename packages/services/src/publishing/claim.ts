import { randomUUID } from "node:crypto";
import { type PublishInput, RemitError, type RunSpec } from "@remit/contracts";
import { publications, type TenantDb } from "@remit/db";
import { and, eq, lte, sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { pendingApprovals } from "../approvals/close.ts";
import { keepDeadlines, nextDeadline } from "../approvals/deadlines.ts";
import { inSeconds } from "../operation/clock.ts";
import { type Principal, systemActor, transact, type Work } from "../operation/transact.ts";
import { pageOfRun } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import { lockRun, readSpec, type RunRow } from "../runs/rows.ts";
import { stopOn, whyStopped } from "../stops/standing.ts";
import { decidePublication } from "./decide.ts";
import { inputFor } from "./input.ts";
import { type PublicationRow, updatePublication } from "./rows.ts";
import { finishPublication } from "./state.ts";

/** A worker's hold on a publication that the gate has let through. */
export interface Delivery extends Principal {
  platform: Platform;
  id: string;
  leaseId: string;
  spec: RunSpec;
  input: PublishInput;
  /** The address of the run's page. */
  page: string;
  /** When the run ended. It is the commit's date, so that every try makes the same commit. */
  date: Date;
}

export const MOST_ATTEMPTS = 5;

async function dueRow(db: TenantDb, id: string): Promise<PublicationRow | undefined> {
  const due = and(eq(publications.id, id), lte(publications.dueAt, sql`clock_timestamp()`));
  return (await db.select().from(publications).where(due))[0];
}

/** What was asked for when the run was created. */
async function afterRun(work: Work, row: PublicationRow, run: RunRow, spec: RunSpec): Promise<void> {
  if (run.status !== "completed") {
    const problem = "The run did not complete. If it left a diff, that can still be published by hand.";
    return finishPublication(work, row, "withdrawn", { problem });
  }
  const stop = await stopOn(work.db, run.agentId);
  if (stop) return finishPublication(work, row, "withdrawn", { problem: whyStopped(stop) });
  const request = { ...spec.publish, title: row.title ?? undefined };
  const input = await inputFor(work, run, spec, row.requestedBy, request).catch((error: unknown) =>
    error instanceof RemitError ? error : Promise.reject(error),
  );
  if (input instanceof RemitError) return finishPublication(work, row, "failed", { problem: input.message });
  await decidePublication(work, row, { run, spec, input, attended: false });
}

async function keepWaiting(work: Work, row: PublicationRow, run: RunRow): Promise<void> {
  await keepDeadlines(work, run);
  const [approval] = await pendingApprovals(work.db, run);
  if (approval) await updatePublication(work.db, row, { dueAt: nextDeadline(approval) });
}

async function take(
  work: Work,
  row: PublicationRow,
  run: RunRow,
  spec: RunSpec,
): Promise<Omit<Delivery, keyof Principal> | null> {
  const { db, platform } = work;
  const { id, input, attempts } = row;
  if (attempts >= MOST_ATTEMPTS || !input || !run.finishedAt) {
    const problem = "Each worker that tried stopped before it was done. Publish it again, which repeats nothing.";
    await finishPublication(work, row, "failed", { problem });
    return null;
  }
  const leaseId = randomUUID();
  await db
    .update(publications)
    .set({ leaseId, attempts: attempts + 1, dueAt: inSeconds(platform.settings.leaseSeconds) })
    .where(eq(publications.id, id));
  return { platform, id, leaseId, spec, input, page: await pageOfRun(work, run.id), date: run.finishedAt };
}

/** Takes a due publication's next step. If that is to send it, the caller now holds it. */
export function advancePublication(platform: Platform, due: { org_id: string; id: string }): Promise<Delivery | null> {
  const principal = { tenant: tenantOfSweep(due), actor: systemActor("worker") };
  return transact(platform, principal, async (plain) => {
    const { db } = plain;
    const seen = await dueRow(db, due.id);
    if (!seen) return null;
    const run = await lockRun(db, seen.runId);
    const row = await dueRow(db, due.id);
    if (!row) return null;
    const { spec } = await readSpec(db, run.id);
    const work = { ...plain, redactor: await redactorOfRun(plain, spec) };
    if (row.status === "waiting") await afterRun(work, row, run, spec);
    else if (row.status === "awaiting_approval") await keepWaiting(work, row, run);
    const taken = row.status === "publishing" ? await take(work, row, run, spec) : null;
    return taken && { ...taken, ...principal, redactor: work.redactor };
  });
}
