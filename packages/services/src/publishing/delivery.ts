import type { PullRequest } from "@remit/contracts";
import { can } from "@remit/core";
import { publications } from "@remit/db";
import { eq } from "drizzle-orm";
import { ConnectionUnusable } from "../connections/bind.ts";
import { LeaseLost } from "../execution/lease.ts";
import { memberWithId } from "../members/read.ts";
import { inSeconds } from "../operation/clock.ts";
import { transact, type Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import { openKey, sourceConnection } from "../repositories/key.ts";
import type { GitKey } from "../repositories/login.ts";
import { lockRun } from "../runs/rows.ts";
import { stopOn, whyStopped } from "../stops/standing.ts";
import { type Delivery, MOST_ATTEMPTS } from "./claim.ts";
import { idsOf, type PublicationRow, publicationWithId, updatePublication } from "./rows.ts";
import { finishPublication, storable } from "./state.ts";

// What the worker that holds a publication records and asks, each in a transaction of its own.

function holding<Result>(
  delivery: Delivery,
  handle: (work: Work, row: PublicationRow) => Promise<Result>,
): Promise<Result> {
  return transact(delivery.platform, delivery, async (work) => {
    await lockRun(work.db, delivery.spec.run_id);
    const row = await publicationWithId(work.db, delivery.id);
    if (row.leaseId !== delivery.leaseId) throw new LeaseLost("The publication has passed to another worker.");
    return handle(work, row);
  });
}

export function renewDelivery(delivery: Delivery): Promise<void> {
  return holding(delivery, async ({ db, platform }, { id }) => {
    await db
      .update(publications)
      .set({ dueAt: inSeconds(platform.settings.leaseSeconds) })
      .where(eq(publications.id, id));
  });
}

/** Comes before each thing that is sent, since an approval can be hours old. Throws ConnectionUnusable. */
export function keyToPublish(delivery: Delivery): Promise<GitKey> {
  const { spec } = delivery;
  return holding(delivery, async (work, { requestedBy: memberId }) => {
    const { active, grants } = await memberWithId(work.db, memberId);
    if (!active || !can(grants, "runs:create", spec.team_id)) {
      throw new ConnectionUnusable("Whoever asked for it may no longer publish this team's runs.");
    }
    if ((await organisationRow(work.db)).closedAt) throw new ConnectionUnusable("The organisation has been closed.");
    const stop = await stopOn(work.db, spec.agent.id);
    if (stop) throw new ConnectionUnusable(whyStopped(stop));
    const bound = sourceConnection(spec);
    if (!bound) throw new ConnectionUnusable("The run has no connection.");
    return openKey(work, bound, { teamId: spec.team_id, memberId });
  });
}

export function recordPush(delivery: Delivery, commit: string): Promise<void> {
  return holding(delivery, async ({ db, audit }, row) => {
    if (row.commit === commit) return;
    await updatePublication(db, row, { commit });
    audit({ type: "publish.pushed", payload: { ...idsOf(row), branch: delivery.input.branch, commit } });
  });
}

export function recordPublished(delivery: Delivery, pullRequest: PullRequest | null): Promise<void> {
  return holding(delivery, (work, row) => finishPublication(work, row, "published", { pullRequest }));
}

/** A transient failure is tried again after 1, 5, 25 and 125 seconds. */
export function recordFailure(delivery: Delivery, problem: string, transient: boolean): Promise<void> {
  return holding(delivery, async (work, row) => {
    if (!transient || row.attempts >= MOST_ATTEMPTS) return finishPublication(work, row, "failed", { problem });
    const later = { problem: storable(work, problem), leaseId: null, dueAt: inSeconds(5 ** (row.attempts - 1)) };
    await work.db.update(publications).set(later).where(eq(publications.id, row.id));
  });
}
