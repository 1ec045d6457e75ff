import { capRedacted, reserve, type Spend } from "@remit/core";
import { prepare, presuming } from "@remit/db";
import { sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { awaitsHostApproval } from "../dependencies/asking.ts";
import { watchResults } from "../incidents/detectors/results.ts";
import type { Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import type { RunRow } from "../runs/rows.ts";
import { lockCaps } from "../spending/standing.ts";
import { dropExchange } from "./drop.ts";
import { type Footing, ifStillSo, onFooting } from "./footing.ts";
import { findExchange, insertExchange, replyBinding } from "./meter.ts";
import {
  confirming,
  footingOfRequest,
  type ModelRequest,
  type ReportedResult,
  type RequestFooting,
} from "./request.ts";
import { keepReserved, type Reserved } from "./reserved.ts";
import { Outdated, RunEnded, type RunSession, STOPPED } from "./session.ts";
import { expectFooting } from "./settled.ts";

export type Beginning =
  | { kind: "granted"; maxOutput: number }
  | { kind: "wait" }
  | { kind: "exceeded"; message: string }
  /** The request has been seen before, and its reply is stored. */
  | { kind: "stored"; reply: unknown }
  /** It has been seen before, and there is no reply to give. */
  | { kind: "lost" }
  /** Its id was used for another request. */
  | { kind: "mismatch" };

type Begun = Beginning & { reserved?: Reserved };

const MAX_OUTPUT_TEXT = 8000;

/** It fails if another request has reported one of them since they were read. */
const markAnswered = prepare<{ ids: string[]; count: number }>()(
  (_db, slot) => sql`with marked as (
      update tool_calls set has_result = true where id = any(${slot("ids")}) and not has_result returning 1
    ) select ${presuming(sql`count(*) = ${slot("count")}`)} from marked`,
);

function recordResults({ db, record, redactor }: Work, run: RequestFooting, results: ReportedResult[]): void {
  const calls = run.answered.filter(([, , hasResult]) => !hasResult);
  if (calls.length === 0) return;
  db.later(markAnswered({ ids: calls.map(([id]) => id), count: calls.length }));
  const byId = new Map(results.map((result) => [result.modelId, result]));
  for (const [id, modelId] of calls) {
    const { isError = false, output = "" } = byId.get(modelId) ?? {};
    const text = capRedacted(redactor.text, output, MAX_OUTPUT_TEXT);
    record(run, {
      type: "tool.result",
      payload: { call_id: id, reported_by: "sandbox", is_error: isError, output: text },
    });
  }
}

/** The settled count of an identical prefix plus the bound of what follows it, where that is tighter. */
function inputBound({ settled }: RequestFooting, { prompt, earlier }: ModelRequest): number {
  const bounds = new Map([...earlier, prompt].map(({ digest, bound }) => [digest, bound]));
  return settled.reduce(
    (least, [digest, tokens]) => Math.min(least, tokens + prompt.bound - (bounds.get(digest) ?? 0)),
    prompt.bound,
  );
}

function heldByOthers({ reservations }: Footing): Spend {
  return {
    cost: reservations.reduce((sum, [, cost]) => sum + cost, 0),
    tokens: reservations.reduce((sum, [, , tokens]) => sum + tokens, 0),
  };
}

async function exceeded(work: Work, run: RunRow, cause: string): Promise<Beginning> {
  // Failed calls are charged at their reservation, so they may be what spent the budget.
  const message = run.modelFailure ? `${cause} The last model call had failed: ${run.modelFailure}` : cause;
  await requestStop(work, run, { code: "budget_exceeded", message });
  return { kind: "exceeded", message };
}

async function beginAgain(work: Work, run: RunRow, request: ModelRequest): Promise<Beginning> {
  const { db, platform } = work;
  const seen = await findExchange(db, run, request.id);
  if (seen?.bodyDigest !== request.bodyDigest) return { kind: "mismatch" };
  if (seen.sealedReply)
    return { kind: "stored", reply: await platform.vault.open(db, replyBinding(seen), seen.sealedReply) };
  await dropExchange(work, run, seen, "The gateway was interrupted while the model was replying.");
  return { kind: "lost" };
}

async function begin(
  work: Work,
  { spec: { budget, model, drill } }: RunSession,
  run: RequestFooting,
  request: ModelRequest,
): Promise<Begun | typeof STOPPED> {
  const { db } = work;
  if (run.settingUp) throw new RunEnded("Setup's token opens no model.");
  if (run.seen) return beginAgain(work, run, request);

  const claimed = request.results.map(({ modelId }) => modelId).filter((modelId) => !request.stubbed?.has(modelId));
  await watchResults(work, run, claimed);
  if (run.stop) return STOPPED;
  recordResults(work, run, request.results);
  // The run's clock is stopped, and the command that asked may have given up, so the agent must not work on.
  if (await awaitsHostApproval(db, run)) return { kind: "wait" };
  if (budget.tool_calls !== null && run.toolCalls > budget.tool_calls) {
    return exceeded(work, run, `The tool call budget ran out: the agent asked for more than ${budget.tool_calls}.`);
  }
  const demand = { ...request.demand, inputTokens: inputBound(run, request) };
  const spent = { cost: run.costNanoUsd, tokens: run.tokens };
  const caps = run.capped && !drill ? await lockCaps(db, run) : [];
  const reservation = reserve(budget, model.price, demand, spent, heldByOthers(run), caps);
  if (reservation.kind === "exceeded")
    return exceeded(work, run, `${reservation.message} ${request.boundNote ?? ""}`.trim());
  if (reservation.kind === "wait") return reservation;

  const { id, bodyDigest, subAgent, prompt } = request;
  const amounts = { reservedCost: reservation.spend.cost, reservedTokens: reservation.spend.tokens };
  const exchange = { runId: run.id, id, subAgent, promptDigest: prompt.digest, ...amounts };
  db.later(insertExchange({ ...exchange, bodyDigest, state: "reserved" }));
  return { kind: "granted", maxOutput: reservation.maxOutput, reserved: { run, exchange } };
}

/** A request that goes on from the last one needs no read, since the write checks all that was expected of it. */
function beginAsExpected(session: RunSession, request: ModelRequest): Promise<Begun | null> {
  const { spec, recalled } = session;
  return ifStillSo(
    session,
    recalled === undefined ? undefined : expectFooting(spec, request, recalled),
    (work, run) => {
      work.db.later(confirming(spec, request, run));
      return begin(work, session, run, request);
    },
  );
}

async function beginAsRead(session: RunSession, request: ModelRequest): Promise<Begun> {
  const { platform, tenant, spec, recalled } = session;
  const statement = footingOfRequest(spec, request);
  const [[known]] = await platform.database.atOnce(tenant, statement);
  if (recalled !== undefined && known?.stamp !== recalled) throw new Outdated();
  return onFooting(
    session,
    known,
    async (db) => only(await db.run(statement)),
    (work, run) => begin(work, session, run, request),
  );
}

/** Reserves a request's upper bound before the model is called. A re-sent request is never charged again. */
export async function beginExchange(session: RunSession, request: ModelRequest): Promise<Beginning> {
  const { reserved, ...beginning } = (await beginAsExpected(session, request)) ?? (await beginAsRead(session, request));
  if (reserved) keepReserved(session.spec, reserved);
  return beginning;
}
