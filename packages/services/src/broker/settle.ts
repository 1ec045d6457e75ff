import type { CallOutcome } from "@remit/contracts";
import { capRedacted } from "@remit/core";
import { mcpSessions, toolCalls } from "@remit/db";
import { and, eq, inArray, type SQL } from "drizzle-orm";
import { type CallResult, openCall, sealCall } from "../exchanges/calls.ts";
import type { RunSession } from "../exchanges/session.ts";
import { transact, type Work } from "../operation/transact.ts";
import { lockRun, type RunRow } from "../runs/rows.ts";

export type CallRow = typeof toolCalls.$inferSelect;

export interface Settlement extends CallResult {
  outcome: CallOutcome;
  /** Set if this is the sandbox's word. */
  fromSandbox?: boolean;
}

const MAX_RESULT = 100_000;
const MAX_RECORDED = 8000;

const CLOSINGS: Partial<Record<CallOutcome, string>> = {
  not_sent: "Remit did not send this call, so it did not run.",
  unknown:
    "The outcome of this call is unknown: it may or may not have run, and Remit will not send it again. " +
    "Check before you repeat it.",
};

/** For a call with no answer from its server. */
export function unanswered(outcome: "not_sent" | "unknown", cause: string): Settlement {
  return { outcome, text: cause, isError: true };
}

/** Fixes what the model is told of a call, and records it. Lock the run first. */
export async function settleCall(
  work: Work,
  run: RunRow,
  call: CallRow,
  { outcome, text: said, isError, recorded, fromSandbox }: Settlement,
  scrub: (text: string) => string = (text) => text,
): Promise<void> {
  const { db, redactor } = work;
  const hidden = capRedacted((part) => redactor.exact(scrub(part)).toWellFormed(), said, MAX_RESULT);
  const text = outcome === "repeated" ? said : [CLOSINGS[outcome] ?? [], hidden].flat().join(" ");
  const sealed = await sealCall(work, call.id, {
    ...(await openCall(work, call)),
    result: { text, isError, recorded },
  });
  await db
    .update(toolCalls)
    .set({ execution: "done", hasResult: true, sealed, ...(outcome === "not_sent" && { sentUntil: null }) })
    .where(eq(toolCalls.id, call.id));
  const output = capRedacted(redactor.text, recorded ?? text, MAX_RECORDED);
  work.record(run, {
    type: "tool.result",
    payload: { call_id: call.id, reported_by: fromSandbox ? "sandbox" : "broker", outcome, is_error: isError, output },
  });
}

/** Settles a call that still stands `at` that step. A run that has been told to stop is owed the record too. */
export function settleIfAt(
  session: RunSession,
  { id, at }: { id: string; at: "waiting" | "sent" },
  settlement: Settlement,
  scrub?: (text: string) => string,
): Promise<void> {
  return transact(session.platform, session, async (work) => {
    const run = await lockRun(work.db, session.spec.run_id);
    const where = and(eq(toolCalls.runId, run.id), eq(toolCalls.id, id), eq(toolCalls.execution, at));
    const [call] = await work.db.select().from(toolCalls).where(where);
    if (call) await settleCall(work, run, call, settlement, scrub);
  });
}

/** The allowed calls to MCP servers that have no result yet. */
export function openCallsOf({ id }: RunRow): SQL | undefined {
  return and(
    eq(toolCalls.runId, id),
    eq(toolCalls.verdict, "allow"),
    inArray(toolCalls.execution, ["waiting", "sent"]),
  );
}

/** For a run that is ending. */
export async function settleOpenCalls(work: Work, run: RunRow): Promise<void> {
  const { db } = work;
  for (const call of await db.select().from(toolCalls).where(openCallsOf(run)).orderBy(toolCalls.position)) {
    const outcome = call.execution === "sent" ? "unknown" : "not_sent";
    await settleCall(work, run, call, unanswered(outcome, "The run ended first."));
  }
  await db.delete(mcpSessions).where(eq(mcpSessions.runId, run.id));
}
