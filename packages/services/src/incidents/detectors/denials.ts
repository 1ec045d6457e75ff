import { approvals, exchanges, type TenantDb, toolCalls } from "@remit/db";
import { and, count, eq, gt, notExists, or } from "drizzle-orm";
import { only } from "../../access/scope.ts";
import { inSeconds } from "../../operation/clock.ts";
import type { RunRow } from "../../runs/rows.ts";
import { thresholdOf } from "../settings.ts";

/** The gate's own denials of the model's calls. A person's are no sign of anything, and nor is a spent budget. */
export async function denialBurst(db: TenantDb, run: RunRow, exchangeId: string): Promise<string | null> {
  if (run.toolCalls > (run.budget.tool_calls ?? Infinity)) return null;
  const asked = db.select({ id: approvals.id }).from(approvals).where(eq(approvals.callId, toolCalls.id));
  const { denials } = only(
    await db
      .select({ denials: count() })
      .from(toolCalls)
      .innerJoin(exchanges, and(eq(exchanges.runId, toolCalls.runId), eq(exchanges.id, toolCalls.exchangeId)))
      .where(
        and(
          eq(toolCalls.runId, run.id),
          eq(toolCalls.verdict, "deny"),
          or(eq(exchanges.id, exchangeId), gt(exchanges.createdAt, inSeconds(-60))),
          notExists(asked),
        ),
      ),
  );
  return denials >= (await thresholdOf(db, "denial_burst")) ? `The gate denied ${denials} calls in a minute.` : null;
}
