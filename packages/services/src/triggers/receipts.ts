import { type Receipt, routes } from "@remit/contracts";
import { receipts, runs, type TenantDb, triggers } from "@remit/db";
import { and, desc, eq, isNull, or, type SQL } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { readableTrigger } from "./rows.ts";

const { id, createdAt, event, subject, outcome, reason, repeats } = receipts;

/** A trigger that has moved to another team leaves its runs behind, and their receipts with them. */
export async function findReceipts(
  db: TenantDb,
  where: SQL | undefined,
  order = [desc(createdAt)],
  limit = 1,
): Promise<Receipt[]> {
  const rows = await db
    .select({ id, createdAt, event, subject, outcome, reason, repeats, run: { id: runs.id, status: runs.status } })
    .from(receipts)
    .innerJoin(triggers, eq(triggers.id, receipts.triggerId))
    .leftJoin(runs, eq(runs.id, receipts.runId))
    .where(and(where, or(isNull(receipts.runId), eq(runs.teamId, triggers.teamId))))
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ createdAt: at, ...row }) => ({ ...row, received_at: at.toISOString() }));
}

export const listReceipts = defineOperation({
  ...routes.listReceipts,
  async handle(context, { name, outcome: wanted, ...query }) {
    const trigger = await readableTrigger(context, name);
    const paging = newestFirst(query, receipts);
    const where = and(eq(receipts.triggerId, trigger.id), wanted && eq(outcome, wanted), paging.after);
    const rows = await findReceipts(context.db, where, paging.order, paging.limit);
    return paging.page(rows, (row) => ({ createdAt: new Date(row.received_at), id: row.id }));
  },
});

export const getReceipt = defineOperation({
  ...routes.getReceipt,
  async handle(context, { name, receipt_id }) {
    const { db } = context;
    const where = and(eq(receipts.triggerId, (await readableTrigger(context, name)).id), eq(id, receipt_id));
    const receipt = found(await findReceipts(db, where), "such receipt");
    const [kept] = await db.select({ payload: receipts.payload }).from(receipts).where(where);
    return { ...receipt, payload: kept?.payload ?? null };
  },
});
