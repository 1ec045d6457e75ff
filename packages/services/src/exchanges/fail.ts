import type { OutcomeCode, TokenUsage } from "@remit/contracts";
import { capText } from "@remit/core";
import { requestStop } from "../runs/end.ts";
import { updateRun } from "../runs/rows.ts";
import { charge, findExchange, updateExchange } from "./meter.ts";
import { type RunSession, withLiveRun } from "./session.ts";

export interface ModelFailure {
  /** The provider's, if it answered with one. */
  status: number | null;
  message: string;
  /** Null when the provider may have done work that it did not report. */
  usage: TokenUsage | null;
  /** Set when trying again cannot help. */
  fatal?: OutcomeCode;
}

const MAX_MESSAGE = 2000;

/** Settles a call that gave no usable reply. The harness may try again, until too many have failed in a row. */
export function failExchange(session: RunSession, id: string, failure: ModelFailure): Promise<void> {
  return withLiveRun(session, async (work, run) => {
    const { db, platform, redactor } = work;
    const exchange = await findExchange(db, run, id);
    if (exchange?.state !== "reserved") return;
    const message = capText(redactor.text(failure.message), MAX_MESSAGE);
    const metered = await charge(work, run, session.spec, exchange, failure.usage);
    updateExchange(db, exchange, { state: "dropped" });
    updateRun(db, run, { modelFailures: run.modelFailures + 1, modelFailure: message });
    work.record(run, { type: "model.failed", payload: { ...metered, status: failure.status, message } });

    if (failure.fatal) await requestStop(work, run, { code: failure.fatal, message });
    else if (run.modelFailures >= platform.settings.modelAttempts) {
      await requestStop(work, run, {
        code: "model_failed",
        message: `${run.modelFailures} model calls failed in a row. ${message}`,
      });
    }
  });
}

/** A sandbox can ask without end, and each refusal is an event. */
const MAX_REFUSALS = 100;

/** Records a request that the facade would not pass on. */
export function refuseRequest(session: RunSession, reason: string): Promise<void> {
  return withLiveRun(session, async (work, run) => {
    const message = capText(work.redactor.text(reason), MAX_MESSAGE);
    updateRun(work.db, run, { refusals: run.refusals + 1, modelFailure: message });
    work.record(run, { type: "model.refused", payload: { message } });
    if (run.refusals < MAX_REFUSALS) return;
    await requestStop(work, run, {
      code: "model_failed",
      message: `${MAX_REFUSALS} model requests were refused. ${message}`,
    });
  });
}
