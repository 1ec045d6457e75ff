import { routes } from "@remit/contracts";
import type { Caller } from "../access/caller.ts";
import { keepChecking } from "../access/recheck.ts";
import { defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { readFeed } from "./feed.ts";
import { readableRun } from "./rows.ts";

/** How often a quiet stream reads in case Redis is down, and shows that it is alive. */
const POLL_MS = 2000;
const [OPENING, ALIVE] = [Buffer.from("retry: 1000\n\n"), Buffer.from(": alive\n\n")];

async function* follow(
  platform: Platform,
  caller: Caller,
  runId: string,
  from: number,
  ended: AbortController,
): AsyncGenerator<Buffer> {
  const { signal } = ended;
  const watch = platform.signals.watch(runId);
  const stillAllowed = keepChecking(platform, caller, ended, (now) =>
    platform.database.withTenant(now.tenant, (db) => readableRun({ db, caller: now }, runId)),
  );
  try {
    // Headers leave only with the first chunk.
    yield OPENING;
    for (let after = from; ;) {
      const { bytes, last, state } = await readFeed(platform, caller.tenant, runId, after);
      await stillAllowed();
      signal.throwIfAborted();
      if (bytes.length > 0) yield bytes;
      else if (state === "waiting") yield ALIVE;
      if (state === "sealed") return;
      if (state === "waiting") await watch.next(POLL_MS, signal);
      after = last;
    }
  } catch (error) {
    // The client reconnects from its last id, and then gets a proper answer.
    platform.log.debug({ err: error, run_id: runId }, "an event stream ended early");
  } finally {
    ended.abort();
    watch.close();
  }
}

export const streamRunEvents = defineOperation({
  ...routes.streamRunEvents,
  async handle(context, { run_id, after }) {
    const { id } = await readableRun(context, run_id);
    const ended = new AbortController();
    const chunks = follow(context.platform, context.caller, id, after, ended);
    let cancelled = false;
    return new ReadableStream<Uint8Array>({
      async pull(controller) {
        const chunk = await chunks.next();
        if (cancelled) return;
        if (chunk.done) controller.close();
        else controller.enqueue(chunk.value);
      },
      async cancel() {
        cancelled = true;
        ended.abort();
        await chunks.return(undefined);
      },
    });
  },
});
