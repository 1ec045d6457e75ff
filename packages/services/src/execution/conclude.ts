import type { StoredArtifact, Outcome } from "@remit/contracts";
import type { Redactor } from "@remit/core";
import { artifacts } from "@remit/db";
import { eq } from "drizzle-orm";
import { redactorOfRun } from "../redaction/of-run.ts";
import { finish } from "../runs/end.ts";
import { type Lease, withLease } from "./lease.ts";

export interface Leavings {
  diff: Buffer | null;
  diffProblem: string | null;
  log: string;
}

/** A redactor that also knows the run's model key and, if this worker started the run, its token. */
export function redactorFor(lease: Lease, runToken: string | undefined): Promise<Redactor> {
  return withLease(lease, (work) => redactorOfRun(work, lease.spec, runToken));
}

export async function storeArtifacts(
  lease: Lease,
  redactor: Redactor,
  { diff, diffProblem, log }: Leavings,
): Promise<void> {
  const { blobs } = lease.platform;
  const stored: StoredArtifact[] = [];
  if (diff) {
    // A patch must still apply, so it loses only the run's own secrets. Latin-1 keeps every other byte as it is.
    const patch = Buffer.from(redactor.exact(diff.toString("latin1")), "latin1");
    stored.push({ kind: "diff", ...(await blobs.put(lease.tenant, [patch])) });
  }
  stored.push({ kind: "log", ...(await blobs.put(lease.tenant, [Buffer.from(redactor.text(log))])) });

  await withLease({ ...lease, redactor }, async ({ db, record }, run) => {
    // A worker that died after this step has stored them already.
    if ((await db.select().from(artifacts).where(eq(artifacts.runId, run.id))).length > 0) return;
    await db.insert(artifacts).values(stored.map((artifact) => ({ runId: run.id, ...artifact })));
    if (diffProblem) record(run, { type: "artifact.failed", payload: { kind: "diff", message: diffProblem } });
    for (const payload of stored) record(run, { type: "artifact.stored", payload });
  });
}

export function finishRun(lease: Lease, redactor: Redactor, outcome: Outcome): Promise<void> {
  return withLease({ ...lease, redactor }, (work, run) => {
    // A harness that gives up on the provider reports it in its own words. The gateway saw the cause.
    const cause = outcome.code === "harness_failed" ? run.modelFailure : null;
    return finish(work, run, cause ? { code: "model_failed", message: cause } : outcome);
  });
}
