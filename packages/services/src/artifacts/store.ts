import { setImmediate as breathe } from "node:timers/promises";
import type { ArtifactKind, Finding } from "@remit/contracts";
import { inspectDiff, inspectFile, type Redactor } from "@remit/core";
import { artifacts } from "@remit/db";
import { eq } from "drizzle-orm";
import { type Lease, withLease } from "../execution/lease.ts";
import { noteFiles } from "../forgetting/files.ts";
import { watchArtifacts } from "../incidents/detectors/artifacts.ts";
import { takeTurn } from "../operation/locks.ts";

export interface Leavings {
  diff: Buffer | null;
  diffProblem: string | null;
  log: string;
  output?: { files: { path: string; content: Buffer }[]; problem: string | null };
}

interface Draft {
  kind: ArtifactKind;
  path?: string;
  content: Buffer;
  findings: Finding[];
}

/** Work must stay usable, so it loses only the run's own secrets. Latin-1 keeps every other byte as it is. */
function scrubbed({ exact }: Redactor, content: Buffer): Buffer {
  return Buffer.from(exact(content.toString("latin1")), "latin1");
}

async function draftsOf({ spec }: Lease, redactor: Redactor, { diff, log, output }: Leavings): Promise<Draft[]> {
  // A large diff can use up the time of the organisation's patterns, which must not cost the run its other records.
  // The worker's runs must renew their leases meanwhile.
  const inspection = { spec, redactor: redactor.renewed(), pause: breathe };
  const drafts: Draft[] = [];
  if (diff)
    drafts.push({ kind: "diff", findings: await inspectDiff(inspection, diff), content: scrubbed(redactor, diff) });
  drafts.push({ kind: "log", findings: [], content: Buffer.from(redactor.text(log)) });
  for (const file of output?.files ?? []) {
    let path: string = redactor.text(file.path);
    // Two names can be redacted to one.
    while (drafts.some((draft) => draft.path === path)) path += `#${drafts.length}`;
    const findings = await inspectFile(inspection, file.path, file.content);
    drafts.push({ kind: "file", path, findings, content: scrubbed(redactor, file.content) });
  }
  return drafts;
}

/** Inspects what a run left, and keeps it. An artifact with findings is quarantined from the moment that it exists. */
export async function storeArtifacts(lease: Lease, redactor: Redactor, leavings: Leavings): Promise<void> {
  const { tenant, platform } = lease;
  const drafts = await draftsOf(lease, redactor, leavings);
  const stored: (Draft & { size: number; sha256: string })[] = [];
  for (const draft of drafts) stored.push({ ...draft, ...(await platform.blobs.put(tenant, [draft.content])) });
  const digests = stored.map(({ sha256 }) => sha256);
  // A blob that gets no row below is out of erasure's reach, so the next sweep takes it.
  await noteFiles(platform, tenant, digests);

  await withLease({ ...lease, redactor }, async (work, run) => {
    const { db, record } = work;
    // A worker that died after this step has stored them already.
    if ((await db.select().from(artifacts).where(eq(artifacts.runId, run.id)).limit(1)).length > 0) return;
    // Erasing another run with the same bytes may have taken a blob since. Under this turn it cannot.
    await takeTurn(db, "storage");
    const problems = [
      ["diff", leavings.diffProblem],
      ["file", leavings.output?.problem],
    ] as const;
    for (const [kind, message] of problems) {
      if (message) record(run, { type: "artifact.failed", payload: { kind, message } });
    }
    for (const { content, findings, ...artifact } of stored) {
      if (!(await platform.blobs.has(tenant, artifact.sha256))) await platform.blobs.put(tenant, [content]);
      await db.insert(artifacts).values({ runId: run.id, ...artifact, findings });
      const rule = findings.length > 0 ? ({ access: "restricted", findings } as const) : ({ access: "run" } as const);
      record(run, { type: "artifact.stored", payload: { ...artifact, owner: run.startedBy, ...rule } });
    }
    await watchArtifacts(work, run, stored);
  });
}
