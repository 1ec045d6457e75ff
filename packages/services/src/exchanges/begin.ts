import { capRedacted, type Demand, reserve, type Spend } from "@remit/core";
import { exchanges, type TenantDb, toolCalls } from "@remit/db";
import { and, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { awaitsHostApproval } from "../dependencies/asking.ts";
import { watchResults } from "../incidents/detectors/results.ts";
import type { Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import type { RunRow } from "../runs/rows.ts";
import { lockCaps } from "../spending/standing.ts";
import { dropExchange } from "./drop.ts";
import { findExchange, replyBinding } from "./meter.ts";
import { RunEnded, type RunSession, STOPPED, withLiveRun } from "./session.ts";

export interface ReportedResult {
  modelId: string;
  isError: boolean;
  output: string;
}

/** A leading part of a prompt, with an upper bound of its tokens that is worked out from its bytes. */
export interface Prefix {
  digest: string;
  bound: number;
}

export interface ModelRequest {
  id: string;
  bodyDigest: string;
  subAgent: string | null;
  results: ReportedResult[];
  /** The ids of the calls that the history shows as stubs. A harness answers those without running anything. */
  stubbed?: ReadonlySet<unknown>;
  prompt: Prefix;
  /** The parts of the prompt that may have been the whole of an earlier request. */
  earlier: Prefix[];
  demand: Omit<Demand, "inputTokens">;
  /** Says why the bound is far above what a person would expect, if it is. */
  boundNote: string | null;
}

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

const MAX_OUTPUT_TEXT = 8000;

async function recordResults({ db, record, redactor }: Work, run: RunRow, results: ReportedResult[]): Promise<void> {
  if (results.length === 0) return;
  const byId = new Map(results.map((result) => [result.modelId, result]));
  const awaited = and(
    eq(toolCalls.runId, run.id),
    eq(toolCalls.verdict, "allow"),
    eq(toolCalls.hasResult, false),
    isNull(toolCalls.execution),
  );
  const calls = await db
    .update(toolCalls)
    .set({ hasResult: true })
    .where(and(awaited, inArray(toolCalls.modelCallId, [...byId.keys()])))
    .returning({ id: toolCalls.id, modelId: toolCalls.modelCallId, position: toolCalls.position });
  for (const { id, modelId } of calls.sort((a, b) => a.position - b.position)) {
    const { isError = false, output = "" } = byId.get(modelId) ?? {};
    const text = capRedacted(redactor.text, output, MAX_OUTPUT_TEXT);
    record(run, {
      type: "tool.result",
      payload: { call_id: id, reported_by: "sandbox", is_error: isError, output: text },
    });
  }
}

/** The settled count of an identical prefix plus the bound of what follows it, where that is tighter. */
async function inputBound(db: TenantDb, run: RunRow, { prompt, earlier }: ModelRequest): Promise<number> {
  const bounds = new Map([...earlier, prompt].map(({ digest, bound }) => [digest, bound]));
  const settled = await db
    .select({ digest: exchanges.promptDigest, tokens: exchanges.inputTokens })
    .from(exchanges)
    .where(
      and(
        eq(exchanges.runId, run.id),
        inArray(exchanges.promptDigest, [...bounds.keys()]),
        isNotNull(exchanges.inputTokens),
      ),
    );
  return Math.min(
    prompt.bound,
    ...settled.map(({ digest, tokens }) => (tokens ?? 0) + prompt.bound - (bounds.get(digest) ?? 0)),
  );
}

async function heldByOthers(db: TenantDb, run: RunRow): Promise<Spend> {
  const cost = sql`coalesce(sum(${exchanges.reservedCost}), 0)`.mapWith(Number);
  const tokens = sql`coalesce(sum(${exchanges.reservedTokens}), 0)`.mapWith(Number);
  return only(
    await db
      .select({ cost, tokens })
      .from(exchanges)
      .where(and(eq(exchanges.runId, run.id), sql`state = 'reserved'`)),
  );
}

async function exceeded(work: Work, run: RunRow, cause: string): Promise<Beginning> {
  // Failed calls are charged at their reservation, so they may be what spent the budget.
  const message = run.modelFailure ? `${cause} The last model call had failed: ${run.modelFailure}` : cause;
  await requestStop(work, run, { code: "budget_exceeded", message });
  return { kind: "exceeded", message };
}

/** Reserves a request's upper bound before the model is called. A re-sent request is never charged again. */
export function beginExchange(session: RunSession, request: ModelRequest): Promise<Beginning> {
  const { budget, model } = session.spec;
  return withLiveRun<Beginning>(session, async (work, run) => {
    const { db, platform } = work;
    if (run.settingUp) throw new RunEnded("Setup's token opens no model.");
    const seen = await findExchange(db, run, request.id);
    if (seen && seen.bodyDigest !== request.bodyDigest) return { kind: "mismatch" };
    if (seen?.sealedReply) {
      const reply = await platform.vault.open(db, replyBinding(seen), seen.sealedReply);
      return { kind: "stored", reply };
    }
    if (seen) {
      await dropExchange(work, run, seen, "The gateway was interrupted while the model was replying.");
      return { kind: "lost" };
    }

    const claimed = request.results.map(({ modelId }) => modelId).filter((modelId) => !request.stubbed?.has(modelId));
    await watchResults(work, run, claimed);
    if (run.stop) return STOPPED;
    await recordResults(work, run, request.results);
    // The run's clock is stopped, and the command that asked may have given up, so the agent must not work on.
    if (await awaitsHostApproval(db, run)) return { kind: "wait" };
    if (budget.tool_calls !== null && run.toolCalls > budget.tool_calls) {
      return exceeded(work, run, `The tool call budget ran out: the agent asked for more than ${budget.tool_calls}.`);
    }
    const demand = { ...request.demand, inputTokens: await inputBound(db, run, request) };
    const spent = { cost: run.costNanoUsd, tokens: run.tokens };
    const held = await heldByOthers(db, run);
    const reservation = reserve(
      budget,
      model.price,
      demand,
      spent,
      held,
      session.spec.drill ? [] : await lockCaps(db, run),
    );
    if (reservation.kind === "exceeded")
      return exceeded(work, run, `${reservation.message} ${request.boundNote ?? ""}`.trim());
    if (reservation.kind === "wait") return reservation;

    const { id, bodyDigest, subAgent, prompt } = request;
    const reserved = { reservedCost: reservation.spend.cost, reservedTokens: reservation.spend.tokens };
    await db
      .insert(exchanges)
      .values({ runId: run.id, id, bodyDigest, state: "reserved", subAgent, promptDigest: prompt.digest, ...reserved });
    return { kind: "granted", maxOutput: reservation.maxOutput };
  });
}
