import { type Hold, RemitError, routes } from "@remit/contracts";
import { legalHolds, members, repositories, runs, type TenantDb } from "@remit/db";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import { found, only } from "../access/scope.ts";
import { investigatedBy } from "../incidents/forget.ts";
import { PERSON } from "../members/read.ts";
import { defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { readableRun } from "../runs/rows.ts";
import { lockForgetting, refuseIfErased } from "./erased.ts";

export const IN_FORCE = isNull(legalHolds.liftedAt);

/** A condition on `runs`. */
export const IS_HELD = sql<boolean>`exists (select from ${legalHolds} hold where hold.lifted_at is null
  and (coalesce(hold.run_id, ${runs}.id) = ${runs}.id or hold.run_id = ${investigatedBy(sql`${runs}.id`)})
  and coalesce(hold.repository_id, ${runs}.repository_id) = ${runs}.repository_id)`;

/** An archived repository too, since its runs stay. */
export async function repositoryNamed(db: TenantDb, name: string): Promise<string> {
  return found(await db.select().from(repositories).where(eq(repositories.name, name)), `repository ${name}`).id;
}

async function findHolds(db: TenantDb, where: SQL | undefined, order: SQL[] = [], limit = 1): Promise<Hold[]> {
  const rows = await db
    .select({ hold: legalHolds, repository: { id: repositories.id, name: repositories.name }, placer: PERSON })
    .from(legalHolds)
    .innerJoin(members, eq(members.id, legalHolds.placedBy))
    .leftJoin(repositories, eq(repositories.id, legalHolds.repositoryId))
    .where(where)
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ hold, repository, placer }) => ({
    id: hold.id,
    run_id: hold.runId,
    repository,
    reason: hold.reason,
    placed_by: placer,
    created_at: hold.createdAt.toISOString(),
    lifted_at: hold.liftedAt?.toISOString() ?? null,
  }));
}

/** The refusal that a hold on the run, the repository or the organisation gives, if there is one. */
export async function holdOver(db: TenantDb, repositoryId: string, runId?: string): Promise<RemitError | null> {
  const covers = and(
    IN_FORCE,
    sql`coalesce(${legalHolds.repositoryId} = ${repositoryId}, true)`,
    runId
      ? or(isNull(legalHolds.runId), eq(legalHolds.runId, runId), eq(legalHolds.runId, investigatedBy(runId)))
      : isNull(legalHolds.runId),
  );
  const [hold] = await findHolds(db, covers);
  if (!hold) return null;
  const what = hold.run_id
    ? "The run"
    : hold.repository
      ? `The repository ${hold.repository.name}`
      : "The organisation";
  const next = "Lift it first, under Retention in the settings or with `remit holds lift`.";
  return new RemitError("legal_hold", `${what} is under the legal hold ${hold.id}. ${next}`);
}

export const listHolds = defineOperation({
  ...routes.listHolds,
  async handle({ db }, { state, ...query }) {
    const paging = newestFirst(query, legalHolds);
    const where = and(state === "active" ? IN_FORCE : undefined, paging.after);
    const rows = await findHolds(db, where, paging.order, paging.limit);
    return paging.page(rows, ({ created_at, id }) => ({ createdAt: new Date(created_at), id }));
  },
});

export const placeHold = defineOperation({
  ...routes.placeHold,
  async handle(context, input) {
    const { db, caller, audit, redactor } = context;
    if (input.run_id && input.repository) {
      throw new RemitError("invalid_input", "A hold is on a run or on a repository, not on both. Give one of them.");
    }
    await lockForgetting(db);
    const runId = input.run_id ? (await readableRun(context, input.run_id)).id : null;
    if (runId) await refuseIfErased(db, runId, "There is nothing left to hold.");
    const repositoryId = input.repository ? await repositoryNamed(db, input.repository) : null;
    const reason = redactor.text(input.reason);
    const { id } = only(
      await db.insert(legalHolds).values({ runId, repositoryId, reason, placedBy: caller.member.id }).returning(),
    );
    audit({ type: "hold.placed", payload: { id, run_id: runId, repository_id: repositoryId, reason } });
    return only(await findHolds(db, eq(legalHolds.id, id)));
  },
});

export const liftHold = defineOperation({
  ...routes.liftHold,
  async handle({ db, audit }, { hold_id }) {
    const theHold = eq(legalHolds.id, hold_id);
    const [lifted] = await db
      .update(legalHolds)
      .set({ liftedAt: new Date() })
      .where(and(theHold, IN_FORCE))
      .returning();
    if (lifted) {
      audit({
        type: "hold.lifted",
        payload: { id: lifted.id, run_id: lifted.runId, repository_id: lifted.repositoryId },
      });
    }
    return found(await findHolds(db, theHold), "such hold");
  },
});
