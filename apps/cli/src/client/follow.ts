import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client, type ErasedEvent, hasPayload, type RunEvent } from "@remit/contracts";
import { createParser } from "eventsource-parser";
import { messageOf } from "../../bootstrap/progress.js";

const RETRY_MS = 500;
const MAX_FAILURES = 120;

export type AnyRunEvent = RunEvent | ErasedEvent;

async function* readEvents(body: ReadableStream<Uint8Array>): AsyncGenerator<AnyRunEvent> {
  const pending: AnyRunEvent[] = [];
  const parser = createParser({ onEvent: ({ id, data }) => id && pending.push(JSON.parse(data) as AnyRunEvent) });
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* pending.splice(0);
  }
}

async function isOver(client: Client, run_id: string, after: number, signal?: AbortSignal): Promise<boolean> {
  if (!(await client.call("getRun", { run_id }, { signal })).finished_at) return false;
  return (await client.call("listRunEvents", { run_id, after, limit: 1 }, { signal })).items.length === 0;
}

/** Every event of a run after `from`, once each, until it finishes. A server that restarts meanwhile is waited for. */
export async function* followEvents(
  client: Client,
  runId: string,
  signal?: AbortSignal,
  from = 0,
): AsyncGenerator<AnyRunEvent> {
  let after = from;
  for (let failures = 0; ; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      const body = await client.call("streamRunEvents", { run_id: runId, after }, { signal });
      failures = 0;
      for await (const event of readEvents(body)) {
        after = event.seq;
        yield event;
        if (event.type === "run.finished") return;
      }
      // Someone who starts after the last event is sent nothing.
      if (from > 0 && (await isOver(client, runId, after, signal))) return;
    } catch (error) {
      if (signal?.aborted || (error instanceof ApiError && error.problem.status < 500)) throw error;
      if (++failures < MAX_FAILURES) continue;
      throw new Error(`${messageOf(error)}\nThe run may still be going on. See \`remit runs show ${runId}\`.`);
    }
  }
}

/** The same, less those whose content is gone. */
export async function* followRun(client: Client, runId: string, signal?: AbortSignal): AsyncGenerator<RunEvent> {
  for await (const event of followEvents(client, runId, signal)) if (hasPayload(event)) yield event;
}
