import { countRows } from "../operation/count.ts";
import type { McpRoute, RunSpec } from "@remit/contracts";
import { toolCalls } from "@remit/db";
import { and, eq, isNotNull, lt, ne } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { openCall } from "../exchanges/calls.ts";
import { inSeconds } from "../operation/clock.ts";
import type { Work } from "../operation/transact.ts";
import type { RunRow } from "../runs/rows.ts";
import { type CallRow, settleCall, unanswered } from "./settle.ts";

/** A released call, and where it goes. */
export interface Errand {
  id: string;
  route: McpRoute;
  schema: Record<string, unknown>;
  input: Record<string, unknown>;
}

export async function errandOf(work: Work, spec: RunSpec, call: CallRow): Promise<Errand> {
  const { tool, input } = await openCall(work, call);
  const { mcp, input_schema } = only(spec.tools.filter(({ name }) => name === tool));
  if (!mcp) throw new Error(`The call ${call.id} is not to an MCP server.`);
  return { id: call.id, route: mcp, schema: input_schema, input: input as Errand["input"] };
}

/** Whether a call that was sent is still awaited. If its time has lapsed, it is settled as unknown. */
async function isUnderWay(work: Work, run: RunRow, call: CallRow): Promise<boolean> {
  if (call.execution !== "sent") return false;
  const lapsed = and(eq(toolCalls.id, call.id), lt(toolCalls.sentUntil, inSeconds(0)));
  if ((await countRows(work.db, toolCalls, lapsed)) === 0) return true;
  await settleCall(work, run, call, unanswered("unknown", "Its answer never came."));
  return false;
}

/** A harness that lost a reply asks again, and the model then makes the same call, which must not run a second time. */
async function sentInEarlierTry(work: Work, call: CallRow): Promise<CallRow | undefined> {
  const same = and(eq(toolCalls.runId, call.runId), eq(toolCalls.repeatKey, call.repeatKey ?? ""));
  const exchange = call.exchangeId ?? "";
  const before = and(same, eq(toolCalls.exchangeId, exchange), lt(toolCalls.position, call.position));
  const elsewhere = and(same, ne(toolCalls.exchangeId, exchange), isNotNull(toolCalls.sentUntil));
  const sent = work.db.select().from(toolCalls).where(elsewhere).orderBy(toolCalls.sentUntil);
  return (await sent.limit(1).offset(await countRows(work.db, toolCalls, before)))[0];
}

/** Settles a released call if that takes no sending, and says what is left to do. Lock the run first. */
export async function standingOf(
  work: Work,
  run: RunRow,
  spec: RunSpec,
  id: string,
): Promise<"done" | "wait" | CallRow> {
  const read = async (wanted: string): Promise<CallRow> =>
    only(await work.db.select().from(toolCalls).where(eq(toolCalls.id, wanted)));
  const call = await read(id);
  if (call.execution !== "waiting") return (await isUnderWay(work, run, call)) ? "wait" : "done";
  const earlier = await sentInEarlierTry(work, call);
  if (!earlier) return call;
  if (await isUnderWay(work, run, earlier)) return "wait";
  const { result } = await openCall(work, await read(earlier.id));
  if (!result) throw new Error(`The call ${earlier.id} is settled, and has no result.`);
  const { route } = await errandOf(work, spec, call);
  await settleCall(work, run, call, { ...result, outcome: "repeated", fromSandbox: !route.connection_id });
  return "done";
}

/** The one step from `waiting` to `sent`. It commits before anything leaves, and nothing ever steps back. */
export async function markSent(work: Work, run: RunRow, { id, route }: Errand, seconds: number): Promise<void> {
  await work.db
    .update(toolCalls)
    .set({ execution: "sent", sentUntil: inSeconds(seconds) })
    .where(eq(toolCalls.id, id));
  const { server, connection_id } = route;
  work.record(run, { type: "tool.sent", payload: { call_id: id, server, ...(connection_id && { connection_id }) } });
}
