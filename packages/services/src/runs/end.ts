import type { Outcome } from "@remit/contracts";
import { capText, isFinished, statusFor } from "@remit/core";
import { askedHosts, exchanges, toolCalls } from "@remit/db";
import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { withdrawApprovals } from "../approvals/close.ts";
import { settleOpenCalls } from "../broker/settle.ts";
import { concludePlay } from "../drills/conclude.ts";
import { isDrill } from "../drills/stand-ins.ts";
import { dropExchange } from "../exchanges/drop.ts";
import { wakeReplies } from "../github/rows.ts";
import type { Work } from "../operation/transact.ts";
import { wakePublication } from "../publishing/state.ts";
import { type RunRow, updateRun, usageOf, workedMs } from "./rows.ts";

const MAX_MESSAGE = 8000;

function storable({ redactor }: Work, { code, message }: Outcome): Outcome {
  return { code, message: capText(redactor.text(message), MAX_MESSAGE) };
}

/** From this commit on, the run's token is refused and no call is released. Its worker then ends the sandbox. */
export async function requestStop(work: Work, run: RunRow, outcome: Outcome): Promise<void> {
  if (run.stop || isFinished(run.status)) return;
  const stop = storable(work, outcome);
  updateRun(work.db, run, { stop });
  work.record(run, { type: "run.stop_requested", payload: stop });
  await withdrawApprovals(work, run);
}

/** No worker holds a queued run, so there is nothing to wait for, and it ends at once. */
export async function stopRun(work: Work, run: RunRow, outcome: Outcome): Promise<void> {
  await requestStop(work, run, outcome);
  if (run.status === "queued") await finish(work, run, outcome);
}

/** Settles what is open, drops what was kept only for the live run, and seals the stream. */
export async function finish(work: Work, run: RunRow, reported: Outcome): Promise<void> {
  const { db } = work;
  const open = and(eq(exchanges.runId, run.id), inArray(exchanges.state, ["reserved", "held"]));
  for (const exchange of await db.select().from(exchanges).where(open)) {
    await dropExchange(work, run, exchange, "The run ended before the model had replied.");
  }
  await settleOpenCalls(work, run);
  // An approval for a host belongs to no reply.
  await withdrawApprovals(work, run);
  await db
    .update(exchanges)
    .set({ sealedReply: null })
    .where(and(eq(exchanges.runId, run.id), isNotNull(exchanges.sealedReply)));
  await db
    .update(toolCalls)
    .set({ sealed: null })
    .where(and(eq(toolCalls.runId, run.id), isNotNull(toolCalls.sealed)));
  await db.delete(askedHosts).where(eq(askedHosts.runId, run.id));

  await wakePublication(db, run.id);
  if (run.triggerId) await wakeReplies(db, [run.id]);

  const outcome = run.stop ?? storable(work, reported);
  const status = statusFor(outcome.code);
  const released = { tokenHash: null, leaseId: null, leaseUntil: null, activeSince: null, envelope: null };
  updateRun(db, run, { status, outcome, finishedAt: new Date(), activeMs: workedMs(run), ...released });
  work.record(run, { type: "run.finished", payload: { ...outcome, status, usage: usageOf(run) } });
  if (isDrill(run)) await concludePlay(work, run.id, outcome);
}
