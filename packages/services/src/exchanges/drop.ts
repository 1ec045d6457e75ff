import { ofExchange, withdrawApprovals } from "../approvals/close.ts";
import type { Work } from "../operation/transact.ts";
import { readSpec, type RunRow } from "../runs/rows.ts";
import { charge, type ExchangeRow, updateExchange } from "./meter.ts";

/** Ends an exchange whose reply will never be delivered. */
export async function dropExchange(work: Work, run: RunRow, exchange: ExchangeRow, message: string): Promise<void> {
  const { db } = work;
  if (exchange.state === "reserved") {
    const metered = await charge(work, run, (await readSpec(db, run.id)).spec, exchange, null);
    work.record(run, { type: "model.failed", payload: { ...metered, status: null, message } });
  } else if (exchange.state === "held") {
    await withdrawApprovals(work, run, ofExchange(db, run, exchange.id));
  } else return;
  updateExchange(db, exchange, { state: "dropped", sealedReply: null });
}
