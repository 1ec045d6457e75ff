import type { RunPayload, RunSpec, TokenUsage } from "@remit/contracts";
import { costOf, totalTokens } from "@remit/core";
import { exchanges, inserting, type TenantDb, updating, usage } from "@remit/db";
import { and, eq } from "drizzle-orm";
import type { Work } from "../operation/transact.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import type { Binding } from "../secrets/binding.ts";
import { addSpend } from "../spending/standing.ts";

export type ExchangeRow = typeof exchanges.$inferSelect;
export type Reservation = Pick<
  ExchangeRow,
  "runId" | "id" | "subAgent" | "promptDigest" | "reservedCost" | "reservedTokens"
>;
export type Metered = Pick<RunPayload<"model.replied">, "request_id" | "usage" | "cost_nano_usd" | "sub_agent">;

export const insertExchange = inserting(exchanges);
const changeExchange = updating(exchanges, "runId", "id");
const insertUsage = inserting(usage);

export function replyBinding({ runId, id }: Reservation): Binding {
  return { purpose: "reply", row: `${runId}/${id}` };
}

export async function findExchange(db: TenantDb, run: RunRow, id: string): Promise<ExchangeRow | undefined> {
  const [row] = await db
    .select()
    .from(exchanges)
    .where(and(eq(exchanges.runId, run.id), eq(exchanges.id, id)));
  return row;
}

export function updateExchange(db: TenantDb, { runId, id }: Reservation, changes: Partial<ExchangeRow>): void {
  db.later(changeExchange({ ...changes, runId, id }));
}

/** Turns a reservation into spend. Usage that the provider did not report is charged at the whole reservation. */
export async function charge(
  work: Work,
  run: RunRow & { capped?: boolean },
  { model, drill }: RunSpec,
  exchange: Reservation,
  reported: TokenUsage | null,
): Promise<Metered> {
  if (drill) return { request_id: exchange.id, usage: reported, cost_nano_usd: 0, sub_agent: exchange.subAgent };
  const { db } = work;
  const cost = reported ? costOf(model.price, reported) : exchange.reservedCost;
  const tokens = reported ? totalTokens(reported) : exchange.reservedTokens;
  db.later(
    insertUsage({
      runId: run.id,
      exchangeId: exchange.id,
      teamId: run.teamId,
      initiatorId: run.startedBy,
      agentId: run.agentId,
      repositoryId: run.repositoryId,
      connectionId: model.connection_id,
      model: model.name,
      price: model.price,
      reported,
      tokens,
      costNanoUsd: cost,
    }),
  );
  updateRun(db, run, {
    costNanoUsd: run.costNanoUsd + cost,
    tokens: run.tokens + tokens,
    modelCalls: run.modelCalls + 1,
  });
  await addSpend(work, run, cost);
  return { request_id: exchange.id, usage: reported, cost_nano_usd: cost, sub_agent: exchange.subAgent };
}
