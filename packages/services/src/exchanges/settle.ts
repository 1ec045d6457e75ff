import type { TokenUsage } from "@remit/contracts";
import { inputTokens } from "@remit/core";
import type { TenantDb } from "@remit/db";
import { only } from "../access/scope.ts";
import { followApprovals } from "../approvals/close.ts";
import { watchReply } from "../incidents/detectors/reply.ts";
import type { Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import { updateRun } from "../runs/rows.ts";
import type { ModelCall } from "./calls.ts";
import { type Footing, footingOf, onFooting, settledFrom } from "./footing.ts";
import { type DecidedCall, gateCall } from "./gate.ts";
import { charge, findExchange, replyBinding, type Reservation, updateExchange } from "./meter.ts";
import { type Release, releaseOf } from "./release.ts";
import type { AnsweredCall } from "./request.ts";
import { takeReserved } from "./reserved.ts";
import { type RunSession, STOPPED } from "./session.ts";
import { keepSettled, type Settled } from "./settled.ts";

/** A complete reply from the model. */
export interface ModelReply {
  text: string;
  stopReason: string | null;
  usage: TokenUsage | null;
  calls: ModelCall[];
  /** The dialect's own form of it, from which it can be sent again. */
  stored: unknown;
}

interface Settlement {
  release: Release;
  /** Set if the run's next request can do without a read. */
  settled?: Settled;
}

async function settle(
  work: Work,
  session: RunSession,
  run: Footing,
  exchange: Reservation,
  reply: ModelReply,
): Promise<Settlement | typeof STOPPED> {
  const [{ db, platform }, { spec }, { id }] = [work, session, exchange];
  const before = { ...run };
  const metered = await charge(work, run, spec, exchange, reply.usage);
  work.record(run, {
    type: "model.replied",
    payload: { ...metered, text: reply.text, stop_reason: reply.stopReason },
  });

  const calls: DecidedCall[] = [];
  for (const call of reply.calls) calls.push(await gateCall(work, run, spec, exchange, call, calls.length));
  updateRun(db, run, { toolCalls: run.toolCalls + calls.length, modelFailures: 0, modelFailure: null });
  await watchReply(work, run, session, { exchangeId: id, calls: reply.calls, decided: calls });
  const violation = calls.find((call) => call.violation)?.violation;
  if (violation) await requestStop(work, run, { code: "skill_violation", message: violation });
  if (run.stop) {
    const call_ids = calls.filter(({ verdict }) => verdict === "allow").map((call) => call.id);
    if (call_ids.length > 0) work.record(run, { type: "tool.withheld", payload: { call_ids } });
    updateExchange(db, exchange, { state: "dropped" });
    return STOPPED;
  }

  const held = calls.some(({ verdict }) => verdict === "ask");
  const sealedReply =
    calls.length > 0 ? await platform.vault.seal(db, replyBinding(exchange), reply.stored, run.keyVersion) : null;
  const counted = reply.usage && inputTokens(reply.usage);
  updateExchange(db, exchange, { state: held ? "held" : "released", inputTokens: counted, sealedReply });
  if (held) {
    await followApprovals(db, run);
    return { release: { kind: "held", until: new Date() } };
  }
  const release = releaseOf(calls);
  if (counted === null || release.stubs.some(Boolean)) return { release };
  const released = calls.map((call, at): AnsweredCall => [call.id, reply.calls[at]!.modelId, false, true]);
  return {
    release,
    settled: { run: settledFrom(before, run, id), released, counted: [exchange.promptDigest, counted] },
  };
}

/** Meters a reply, decides every call in it, and stores it, all in one commit. Nothing is released before that. */
export async function settleExchange(session: RunSession, id: string, reply: ModelReply): Promise<Release> {
  const { spec } = session;
  const known = takeReserved(spec, id);
  const read = async (db: TenantDb): Promise<Footing> => only(await db.run(footingOf({ id: spec.run_id })));
  const { release, settled } = await onFooting<Footing, Settlement>(session, known?.run, read, async (work, run) => {
    const isOpen = run.reservations.some(([open]) => open === id);
    const exchange = isOpen ? (known?.exchange ?? (await findExchange(work.db, run, id))) : undefined;
    return exchange ? settle(work, session, run, exchange, reply) : { release: { kind: "lost" } };
  });
  if (settled) keepSettled(spec, settled);
  return release;
}
