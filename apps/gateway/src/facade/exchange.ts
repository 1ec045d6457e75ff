import { hash } from "node:crypto";
import type { Egress } from "@remit/egress";
import {
  abandonExchange,
  advanceCalls,
  beginExchange,
  callsBehindStubs,
  failExchange,
  type Release,
  releaseExchange,
  settleExchange,
} from "@remit/services";
import { drillReply } from "./drill-model.ts";
import { callProvider, type Exchange } from "./provider.ts";
import { POLL_MS, whenReady } from "./when-ready.ts";

async function deliver(egress: Egress, exchange: Exchange, stored: unknown, settled?: Release): Promise<void> {
  const { id, session, dialect, request, channel } = exchange;
  let release = settled;
  if (!release || release.kind === "held") {
    if (request.stream) channel.open();
    const waitMs = (result: Release): number | null =>
      result.kind === "held" ? result.until.getTime() - Date.now() : null;
    release = await whenReady(exchange, () => releaseExchange(session, id), waitMs);
  }
  if (release.kind !== "released") return channel.outcome("lost");
  if (release.brokered) {
    if (request.stream) channel.open();
    const step = (): Promise<string> => advanceCalls(session, egress, id, channel.signal);
    await whenReady(exchange, step, (state) => (state === "wait" ? POLL_MS : null));
  }
  if (request.stream) channel.complete(dialect.renderStream(stored, release.stubs));
  else channel.answer(200, dialect.renderWhole(stored, release.stubs));
}

async function askModel(egress: Egress, exchange: Exchange, maxOutput: number, wanted: number): Promise<void> {
  const { id, session, request, channel } = exchange;
  if (session.spec.drill) {
    const reply = drillReply(exchange);
    return deliver(egress, exchange, reply.stored, await settleExchange(session, id, reply));
  }
  const began = performance.now();
  const { telemetry } = session.platform;
  const result = await callProvider(egress, exchange, maxOutput).catch(async (error: unknown) => {
    telemetry.calledModel(began, session.spec, id, "abandoned");
    // Otherwise its reservation would stand in the way of other requests until the run ends.
    await abandonExchange(session, id);
    throw error;
  });
  telemetry.calledModel(began, session.spec, id, "reply" in result ? "replied" : "failed");
  if ("reply" in result) {
    const { reply } = result;
    if (maxOutput >= wanted || !request.isCutUnasked(reply)) {
      return deliver(egress, exchange, reply.stored, await settleExchange(session, id, reply));
    }
    const message = `The budget ran out: the model's reply needed more than the ${maxOutput} tokens that were left.`;
    await failExchange(session, id, { status: null, usage: reply.usage, message, fatal: "budget_exceeded" });
    return channel.fail("budget", message);
  }

  const { failure, refusal, event } = result;
  await failExchange(session, id, failure);
  if (refusal) channel.answer(refusal.status, refusal.body, refusal.headers);
  else if (event) channel.end(event);
  else channel.fail("provider", failure.message);
}

async function answer(egress: Egress, exchange: Exchange, body: Buffer): Promise<void> {
  const { id, session, request, channel } = exchange;
  request.restore(await callsBehindStubs(session, request.stubIds));
  const measured = {
    id,
    bodyDigest: hash("sha256", body),
    stubbed: request.stubbed,
    ...request.measure(session.envelope),
  };
  const begun = await whenReady(
    exchange,
    () => beginExchange(session, measured),
    ({ kind }) => (kind === "wait" ? POLL_MS : null),
  );

  if (begun.kind === "granted") await askModel(egress, exchange, begun.maxOutput, measured.demand.maxOutput);
  else if (begun.kind === "stored") await deliver(egress, exchange, begun.reply);
  else if (begun.kind === "exceeded") channel.fail("budget", begun.message);
  else if (begun.kind === "mismatch") channel.fail("refused", "This request's id was used for another request.");
  else channel.outcome("lost");
}

/** Restore, reserve, call the model, gate, hold, broker, release. A re-sent request joins in at the hold. */
export function runExchange(egress: Egress, exchange: Exchange, body: Buffer): Promise<void> {
  const { platform, spec } = exchange.session;
  const began = performance.now();
  return answer(egress, exchange, body).finally(() => platform.telemetry.exchanged(began, spec, exchange.id));
}
