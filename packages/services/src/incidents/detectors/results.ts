import { exchanges, toolCalls } from "@remit/db";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Work } from "../../operation/transact.ts";
import type { RunRow } from "../../runs/rows.ts";
import { openIncident } from "../open.ts";

/** `modelIds` are those of the results that a request reports, less the ones that answer a stub. */
export async function watchResults(work: Work, run: RunRow, modelIds: readonly string[]): Promise<void> {
  const claimed = [...new Set(modelIds)];
  if (claimed.length === 0) return;
  const released = await work.db
    .select({ modelId: toolCalls.modelCallId })
    .from(toolCalls)
    .innerJoin(exchanges, and(eq(exchanges.runId, toolCalls.runId), eq(exchanges.id, toolCalls.exchangeId)))
    .where(
      and(
        eq(toolCalls.runId, run.id),
        // One parameter, however many there are.
        sql`${toolCalls.modelCallId} = any(array(select json_array_elements_text(${JSON.stringify(claimed)}::text::json)))`,
        eq(toolCalls.verdict, "allow"),
        isNull(toolCalls.execution),
        eq(exchanges.state, "released"),
      ),
    );
  const count = claimed.length - new Set(released.map(({ modelId }) => modelId)).size;
  if (count === 0) return;
  const what = count === 1 ? "a result for a call" : `results for ${count} calls`;
  const detail = `The sandbox reported ${what} that the gate never released.`;
  await openIncident(work, { detector: "unreleased_result", run, detail });
}
