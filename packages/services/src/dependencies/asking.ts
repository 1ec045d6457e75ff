import type { HostRequest, RunSpec, Verdict } from "@remit/contracts";
import { endpointLabel, hostCall } from "@remit/core";
import { askedHosts, type TenantDb, toolCalls } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { openCall } from "../exchanges/calls.ts";
import { gateControlCall } from "../exchanges/control.ts";
import type { Work } from "../operation/transact.ts";
import type { RunRow } from "../runs/rows.ts";

/** Or a wide rule would let a sandbox fill the inbox. */
export const MAX_ASKED_HOSTS = 20;

export interface Answer {
  callId: string;
  /** `ask` until a person has answered. */
  verdict: Verdict;
  denial: string | null;
}

function askedBy(db: TenantDb, run: RunRow): Promise<{ host: string; call: typeof toolCalls.$inferSelect }[]> {
  return db
    .select({ host: askedHosts.host, call: toolCalls })
    .from(askedHosts)
    .innerJoin(toolCalls, and(eq(toolCalls.orgId, askedHosts.orgId), eq(toolCalls.id, askedHosts.callId)))
    .where(eq(askedHosts.runId, run.id));
}

/** Asks about a host and port once for the run, and from then on gives that answer. Null if too many have been asked. */
export async function askAbout(work: Work, run: RunRow, spec: RunSpec, request: HostRequest): Promise<Answer | null> {
  // An answer from before the run was tainted does not hold after it.
  const host = `${endpointLabel(request)}${request.tainted ? " tainted" : ""}`;
  const asked = await askedBy(work.db, run);
  const call = asked.find((one) => one.host === host)?.call;
  if (call) {
    const { id: callId, verdict } = call;
    return { callId, verdict, denial: verdict === "deny" ? (await openCall(work, call)).denial : null };
  }
  if (asked.length >= MAX_ASKED_HOSTS) return null;
  const { id: callId, verdict } = await gateControlCall(work, run, spec, hostCall(request));
  await work.db.insert(askedHosts).values({ runId: run.id, host, callId });
  return { callId, verdict, denial: null };
}

export async function awaitsHostApproval(db: TenantDb, run: RunRow): Promise<boolean> {
  return run.status === "awaiting_approval" && (await askedBy(db, run)).some(({ call }) => call.verdict === "ask");
}
