import { type RunEvent, routes } from "@remit/contracts";
import { isFinished } from "@remit/core";
import type { Caller } from "../access/caller.ts";
import { readEvents } from "../ledger/read.ts";
import { defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { readableRun } from "./rows.ts";

/** How often a quiet stream checks its credential and shows that it is alive. It reads then too, in case Redis is down. */
const RECHECK_MS = 2000;
const BATCH = 200;

async function* follow(
  platform: Platform,
  first: Caller,
  runId: string,
  from: number,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const watch = platform.signals.watch(runId);
  let [caller, after, checkedAt] = [first, from, Date.now()];
  try {
    // Headers leave only with the first chunk.
    yield "retry: 1000\n\n";
    while (!signal.aborted) {
      if (Date.now() - checkedAt >= RECHECK_MS) {
        [caller, checkedAt] = [await caller.refresh(), Date.now()];
        yield ": alive\n\n";
      }
      const { status, page } = await platform.database.withTenant(caller.tenant, async (db) => ({
        // Read first: once it says finished, the read after it has the last event.
        status: (await readableRun({ db, caller }, runId)).status,
        page: await readEvents<RunEvent>(db, runId, { after, limit: BATCH }),
      }));
      if (page.items.length > 0)
        yield page.items.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("");
      after = page.items.at(-1)?.seq ?? after;
      if (page.next_cursor) continue;
      if (isFinished(status)) return;
      await watch.next(checkedAt + RECHECK_MS - Date.now(), signal);
    }
  } catch (error) {
    // The client reconnects from its last id, and then gets a proper answer.
    platform.log.debug({ err: error, run_id: runId }, "an event stream ended early");
  } finally {
    watch.close();
  }
}

export const streamRunEvents = defineOperation({
  ...routes.streamRunEvents,
  async handle(context, { run_id, after }) {
    const { id } = await readableRun(context, run_id);
    const left = new AbortController();
    const chunks = follow(context.platform, context.caller, id, after, left.signal);
    return new ReadableStream<Uint8Array>({
      async pull(controller) {
        const chunk = await chunks.next();
        if (left.signal.aborted) return;
        if (chunk.done) controller.close();
        else controller.enqueue(Buffer.from(chunk.value));
      },
      async cancel() {
        left.abort();
        await chunks.return(undefined);
      },
    });
  },
});
