import { type ErasedEvent, hasPayload, type RunEvent } from "@remit/contracts";
import { useEffect, useState } from "react";
import { createFolder } from "../../lib/fold-events.ts";
import { useClient } from "../../lib/queries.ts";
import type { Row } from "../../lib/timeline.ts";

export type Liveness = "connecting" | "live" | "reconnecting" | "ended";

const RETRY_MS = 1000;
/** A long run's history comes as thousands of messages, which are drawn in batches. */
const BATCH_MS = 40;

interface Story {
  /** Those that have not been erased. */
  events: RunEvent[];
  rows: Row[];
}

export function useRunEvents(runId: string): Story & { liveness: Liveness } {
  const client = useClient();
  const [story, setStory] = useState<Story>({ events: [], rows: [] });
  const [liveness, setLiveness] = useState<Liveness>("connecting");

  useEffect(() => {
    const fold = createFolder();
    const undrawn: RunEvent[] = [];
    let events: RunEvent[] = [];
    let after = 0;
    let source: EventSource;
    let retry: number | undefined;
    let batch: number | undefined;

    function draw(): void {
      batch = undefined;
      events = events.concat(undrawn);
      setStory({ events, rows: fold(undrawn.splice(0)) });
    }

    function connect(): void {
      source = new EventSource(client.href("streamRunEvents", { run_id: runId, after }));
      source.addEventListener("open", () => setLiveness("live"));
      source.addEventListener("message", ({ data }: MessageEvent<string>) => {
        const event = JSON.parse(data) as RunEvent | ErasedEvent;
        after = event.seq;
        if (hasPayload(event)) undrawn.push(event);
        batch ??= window.setTimeout(draw, BATCH_MS);
        if (event.type !== "run.finished") return;
        source.close();
        setLiveness("ended");
      });
      // The browser's own retry gives up for good at the first reply that is not a stream, such as a proxy's 502.
      source.addEventListener("error", () => {
        source.close();
        setLiveness("reconnecting");
        retry = window.setTimeout(connect, RETRY_MS);
      });
    }

    connect();
    return () => {
      source.close();
      clearTimeout(retry);
      clearTimeout(batch);
    };
  }, [client, runId]);

  return { ...story, liveness };
}
