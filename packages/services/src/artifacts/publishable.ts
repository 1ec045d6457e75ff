import { RemitError, type RunSpec } from "@remit/contracts";
import { artifacts, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { type ArtifactRow, artifactsOf } from "./rows.ts";

/** Whatever passes an artifact's bytes on, to a repository, a download or another run, calls this first. */
export function requirePublishable(artifact: ArtifactRow): void {
  if (!artifact.quarantined) return;
  // A refusal goes into the trail, which erasing the run does not reach, so it names no path and no finding.

  throw new RemitError(
    "quarantined",
    `This ${artifact.kind} is quarantined until someone with artifacts:release releases it. ` +
      `\`remit artifacts list ${artifact.runId}\` says why.`,
  );
}

/** A follow-up would hand the earlier diff to an agent, and show it in a new timeline. */
export async function requireCleanStart(db: TenantDb, { run_id }: NonNullable<RunSpec["continues"]>): Promise<void> {
  for (const diff of await artifactsOf(db, [run_id], eq(artifacts.kind, "diff"))) requirePublishable(diff);
}
