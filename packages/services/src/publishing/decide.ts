import { isDeepStrictEqual } from "node:util";
import type { GateFacts, PublishInput, RunSpec } from "@remit/contracts";
import { canonicalJson, decideCall, ENGINE_VERSION } from "@remit/core";
import { toolCalls } from "@remit/db";
import { nextDeadline } from "../approvals/deadlines.ts";
import { openApproval } from "../approvals/open.ts";
import type { Work } from "../operation/transact.ts";
import { type RunRow, usageOf } from "../runs/rows.ts";
import { idsOf, type PublicationRow, updatePublication } from "./rows.ts";
import { finishPublication, letThrough } from "./state.ts";

interface Question {
  run: RunRow;
  spec: RunSpec;
  input: PublishInput;
  /** A person has just asked for it. */
  attended: boolean;
}

/** Passes a publication through the gate of its locked run. Nothing is sent before this has committed. */
export async function decidePublication(
  work: Work,
  row: PublicationRow,
  { run, spec, input, attended }: Question,
): Promise<void> {
  const { db, platform, redactor } = work;
  const { tool_calls, tokens, cost_nano_usd, wall_clock_ms } = usageOf(run);
  const facts: GateFacts = {
    engine: ENGINE_VERSION,
    tier: spec.tier,
    tainted: run.tainted !== null,
    autonomous: spec.autonomous,
    origin: "control",
    ...(attended && { attended }),
    counters: { tool_calls, tokens, cost_nano_usd, wall_clock_ms },
  };
  const decision = decideCall(spec, { tool: "publish", input }, facts);
  const inputDigest = await platform.vault.digest(db, canonicalJson(input));
  work.audit({
    type: "publish.decision",
    payload: {
      ...decision,
      ...idsOf(row),
      requested_by: row.requestedBy,
      input,
      input_digest: inputDigest,
      input_exact: isDeepStrictEqual(redactor.builtIn.json(input), input),
      facts,
    },
  });
  const decisionSeq = await work.flush({ id: db.orgId });
  await updatePublication(db, row, { input, firstSeq: decisionSeq });
  const { verdict, reason, approval: terms } = decision;
  if (verdict === "allow") return letThrough(db, row);
  if (verdict === "deny" || !terms) return finishPublication(work, row, "denied", { problem: reason });

  await db.insert(toolCalls).values({ id: row.id, runId: run.id, position: 0, modelCallId: "", verdict });
  const ofCall = { runId: run.id, callId: row.id, publicationId: row.id };
  const approval = await openApproval(work, { ...ofCall, decisionSeq, inputDigest, terms });
  await updatePublication(db, row, { status: "awaiting_approval", dueAt: nextDeadline(approval) });
}
