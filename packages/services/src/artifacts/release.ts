import { RemitError, routes } from "@remit/contracts";
import { artifactReleases, type TenantDb } from "@remit/db";
import { isProductionAgent, requireSecondFactor } from "../access/production.ts";
import { authorise, only } from "../access/scope.ts";
import { refuseIfErased } from "../forgetting/erased.ts";
import { newestOfType } from "../ledger/read.ts";
import { holdMembership } from "../members/locks.ts";
import { defineOperation } from "../operation/define.ts";
import { lockRun, readable } from "../runs/rows.ts";
import { detailOf } from "./access.ts";
import { artifactNamed, type ArtifactRow } from "./rows.ts";

/** More than a run can have. */
const EVERY_ARTIFACT = 1000;

async function storedAt(db: TenantDb, { runId, kind, path }: ArtifactRow): Promise<number> {
  const stored = await newestOfType(db, runId, "artifact.stored", { limit: EVERY_ARTIFACT });
  return only(stored.filter(({ payload }) => payload.kind === kind && payload.path === path)).seq;
}

export const releaseArtifact = defineOperation({
  ...routes.releaseArtifact,
  async handle(context, { run_id, kind, path, reason }) {
    const { db, caller, audit, flush } = context;
    await holdMembership(context);
    const run = await lockRun(db, run_id, readable(context));
    authorise(caller, "artifacts:release", run.teamId);
    if (caller.member.account === "service") {
      throw new RemitError("forbidden", "A service token cannot release an artifact. A person must look at it.");
    }
    await refuseIfErased(db, run.id);
    const artifact = await artifactNamed(db, run, { kind, path });
    if (artifact.released)
      throw new RemitError("already_decided", `${artifact.released.by.name} has released it already.`);
    if (!artifact.quarantined) throw new RemitError("conflict", `This ${kind} is not quarantined.`);
    if (run.production || (await isProductionAgent(db, run.agentId))) {
      requireSecondFactor(caller, "Releasing what a production agent made");
    }

    audit({ type: "artifact.released", payload: { run_id: run.id, kind, seq: await storedAt(db, artifact), reason } });
    const seq = await flush({ id: db.orgId });
    await db.insert(artifactReleases).values({ runId: run.id, kind, path, memberId: caller.member.id, seq });
    return detailOf(caller, run, await artifactNamed(db, run, { kind, path }));
  },
});
