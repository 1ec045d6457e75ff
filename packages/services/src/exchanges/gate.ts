import { hash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { GateFacts, RunSpec, Verdict } from "@remit/contracts";
import {
  canonicalJson,
  capStrings,
  decideCall,
  ENGINE_VERSION,
  hideIdentifiers,
  isNoteTool,
  isReadOnly,
} from "@remit/core";
import { inserting, toolCalls } from "@remit/db";
import { closeApproval } from "../approvals/close.ts";
import { liveGrants, spendUses, suggestPatterns } from "../approvals/grants.ts";
import { openApproval } from "../approvals/open.ts";
import type { Work } from "../operation/transact.ts";
import { type RunRow, workedMs } from "../runs/rows.ts";
import { type ModelCall, sealCall } from "./calls.ts";
import type { Reservation } from "./meter.ts";

export interface DecidedCall {
  id: string;
  verdict: Verdict;
  /** Null unless it is to an MCP server. */
  execution: string | null;
  /** Set if it ends the run, since none of its skills declares it. */
  violation?: string;
}

const MAX_INPUT_TEXT = 8000;
const insertCall = inserting(toolCalls);

/** Input with broken Unicode has no canonical form. JSON.stringify escapes it, so it is still digested whole. */
function wholeInput(input: unknown): string {
  try {
    return canonicalJson(input);
  } catch {
    return JSON.stringify(input);
  }
}

/** Passes one call through the gate, and records the decision with everything that it rested on. Remit's own has no exchange. */
export async function gateCall(
  work: Work,
  run: RunRow,
  spec: RunSpec,
  exchange: Reservation | null,
  call: ModelCall,
  position: number,
): Promise<DecidedCall> {
  const { db, platform, redactor, record } = work;
  const facts: GateFacts = {
    engine: ENGINE_VERSION,
    tier: spec.tier,
    tainted: run.tainted !== null,
    autonomous: spec.autonomous,
    ...(exchange && isReadOnly(spec, call.tool) && { read_only: true }),
    ...(!exchange && { origin: "control" }),
    ...(call.truncated && { truncated: true }),
    counters: {
      tool_calls: run.toolCalls + position,
      tokens: run.tokens,
      cost_nano_usd: run.costNanoUsd,
      wall_clock_ms: workedMs(run),
    },
  };
  let decision = decideCall(spec, call, facts);
  // Grants matter only to a call that asks, so the others are spared the look-up.
  const grants = decision.verdict === "ask" ? await liveGrants(db, run) : [];
  if (grants.length > 0) {
    facts.grants = grants;
    decision = decideCall(spec, call, facts);
    await spendUses(db, grants, decision);
  }
  const { verdict, approval: terms } = decision;
  const { tool, input, modelId } = call;

  const id = randomUUID();
  // What a note is refused for must not stay in the ledger instead. The schema stage quotes a key that it refuses.
  const isOfNotes = isNoteTool(tool);
  if (isOfNotes && decision.stage === "schema") decision = hideIdentifiers(decision);
  const recorded = capStrings(redactor.json(isOfNotes ? hideIdentifiers(input) : input), MAX_INPUT_TEXT);
  // A verifier will replay what it reads back, and JSON has no way to write a number such as 1e999.
  const exact = isDeepStrictEqual(JSON.parse(JSON.stringify(recorded ?? null)), input);
  const inputDigest = await platform.vault.digest(db, wholeInput(input));
  const denial = verdict === "deny" ? `Remit denied this call, so it did not run. ${decision.reason}` : null;
  const brokered = exchange && spec.tools.some(({ name, mcp }) => mcp && name === tool);
  const execution = brokered ? "waiting" : null;
  const repeatKey = brokered
    ? hash("sha256", JSON.stringify([exchange.promptDigest, exchange.subAgent, tool, inputDigest]))
    : null;
  const sealed =
    verdict === "allow" && !brokered
      ? null
      : await sealCall(work, id, { tool, input, shown: redactor.forReview(input), denial });
  const place = { runId: run.id, exchangeId: exchange?.id, position };
  db.later(insertCall({ id, ...place, modelCallId: modelId, verdict, sealed, execution, repeatKey }));
  record(run, {
    type: "tool.decision",
    payload: {
      ...decision,
      // A span is a place in the input as it was made, and would mark the wrong text in a changed one.
      actions: exact ? decision.actions : decision.actions.map((action) => ({ ...action, span: null })),
      call_id: id,
      model_call_id: modelId,
      request_id: exchange?.id ?? id,
      sub_agent: exchange?.subAgent ?? null,
      tool,
      input: recorded,
      input_digest: inputDigest,
      input_exact: exact,
      facts,
    },
  });
  if (verdict !== "ask") return { id, verdict, execution, ...(decision.violation && { violation: decision.reason }) };

  if (!terms) throw new Error("The gate asked for an approval without its terms.");
  const approval = await openApproval(work, {
    runId: run.id,
    callId: id,
    decisionSeq: await work.flush(run),
    inputDigest,
    terms,
    suggestedPatterns: suggestPatterns(work, spec, call, facts.tainted),
  });
  if (!spec.drill) return { id, verdict, execution };
  // In the commit that asks, so that no approver ever finds it pending.
  await closeApproval(work, run, approval, "withdrawn");
  return { id, verdict: "deny", execution };
}
