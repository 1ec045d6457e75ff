import {
  type CommandGrant,
  durationMs,
  type GateDecision,
  type GrantRequest,
  RemitError,
  type RunSpec,
} from "@remit/contracts";
import { assessCall, type Call, least, offerPatterns, type Reach, reachOf } from "@remit/core";
import { approvals, type TenantDb, toolCalls } from "@remit/db";
import { and, eq, isNotNull } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { openCall } from "../exchanges/calls.ts";
import { newestOfType } from "../ledger/read.ts";
import type { Work } from "../operation/transact.ts";
import { readSpec, type RunRow } from "../runs/rows.ts";
import type { ApprovalRow } from "./close.ts";

function asksOf(spec: RunSpec, { tool, input }: Call, tainted: boolean): ReturnType<typeof assessCall>["asks"] {
  const { tier, autonomous } = spec;
  const mapping = spec.tools.find(({ name }) => name === tool)?.actions;
  return assessCall(spec.policies, { tool, input, mapping }, { tier, autonomous, tainted }).asks;
}

/** A pattern is shown and recorded as it is, so it may hold nothing that redaction would hide. */
function isPublic({ redactor }: Work, pattern: string): boolean {
  return redactor.text(pattern) === pattern;
}

export function suggestPatterns(work: Work, spec: RunSpec, call: Call, tainted: boolean): string[] | null {
  return offerPatterns(asksOf(spec, call, tainted), (pattern) => isPublic(work, pattern));
}

/** The grants that can still be used, oldest first. */
export async function liveGrants(db: TenantDb, run: RunRow): Promise<CommandGrant[]> {
  const rows = await db
    .select({ grant: approvals.commandGrant })
    .from(approvals)
    .where(and(eq(approvals.runId, run.id), isNotNull(approvals.commandGrant)))
    .orderBy(approvals.decisionSeq);
  return rows
    .flatMap(({ grant }) => grant ?? [])
    .filter(
      ({ uses_left, expires_at }) => uses_left !== 0 && (expires_at === null || new Date(expires_at) > new Date()),
    );
}

export async function storeGrant(db: TenantDb, commandGrant: CommandGrant): Promise<void> {
  await db.update(approvals).set({ commandGrant }).where(eq(approvals.id, commandGrant.approval_id));
}

/** The run is locked, so no other call can take the same use. */
export async function spendUses(
  db: TenantDb,
  grants: readonly CommandGrant[],
  { grants_used }: GateDecision,
): Promise<void> {
  for (const grant of grants) {
    const used = grants_used?.find(({ approval_id }) => approval_id === grant.approval_id);
    if (used && grant.uses_left !== null) await storeGrant(db, { ...grant, uses_left: grant.uses_left - used.uses });
  }
}

/** Refuses patterns that go beyond what the approval asks about. */
export async function checkGrant(work: Work, approval: ApprovalRow, { patterns }: GrantRequest): Promise<Reach> {
  const { db } = work;
  if (!patterns.every((pattern) => isPublic(work, pattern))) {
    throw new RemitError("invalid_input", "A pattern holds what looks like a secret. End it before that word.");
  }
  const call = await openCall(work, only(await db.select().from(toolCalls).where(eq(toolCalls.id, approval.callId))));
  // As it was when the call was decided: a rule that a later taint brings in has not been put to the approver.
  const taints = await newestOfType(db, approval.runId, "run.tainted", { before: approval.decisionSeq, limit: 1 });
  const { spec } = await readSpec(db, approval.runId);
  const reach = reachOf(patterns, asksOf(spec, call, spec.taint !== undefined || taints.length > 0));
  if ("fault" in reach) throw new RemitError("invalid_input", reach.fault);
  return reach;
}

/** A grant needs the quorum too: it holds the patterns that every approver named, under the tightest of their limits. */
export async function giveGrant(
  { db, record }: Work,
  run: RunRow,
  approval: ApprovalRow,
  reach: Reach,
  requests: readonly (GrantRequest | null)[],
): Promise<void> {
  const patterns = reach.patterns.filter((pattern) => requests.every((request) => request?.patterns.includes(pattern)));
  if (patterns.length === 0) return;
  const lasts = least(requests.map((request) => (request?.expires_in ? durationMs(request.expires_in) : undefined)));
  const grant: CommandGrant = {
    approval_id: approval.id,
    patterns,
    answers: reach.answers,
    uses_left: least(requests.map((request) => request?.uses)),
    expires_at: lasts === null ? null : new Date(Date.now() + lasts).toISOString(),
  };
  await storeGrant(db, grant);
  record(run, { type: "approval.granted", payload: { ...grant, call_id: approval.callId } });
}
