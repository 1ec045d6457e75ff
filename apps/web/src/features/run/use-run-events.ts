import type { ErasedEvent, RunEvent } from "@remit/contracts";
import { useEffect, useState } from "react";
import { useClient } from "../../lib/queries.ts";

export type Liveness = "connecting" | "live" | "reconnecting" | "ended";

const RETRY_MS = 1000;
/** A long run's history comes as thousands of messages, which are drawn in batches. */
const BATCH_MS = 40;

export function useRunEvents(runId: string): { events: (RunEvent | ErasedEvent)[]; liveness: Liveness } {
  const client = useClient();
  const [events, setEvents] = useState<(RunEvent | ErasedEvent)[]>([]);
  const [liveness, setLiveness] = useState<Liveness>("connecting");

  useEffect(() => {
    const received: (RunEvent | ErasedEvent)[] = [];
    let source: EventSource;
    let retry: number | undefined;
    let batch: number | undefined;

    function draw(): void {
      batch = undefined;
      setEvents([...received]);
    }

    function connect(): void {
      source = new EventSource(client.href("streamRunEvents", { run_id: runId, after: received.at(-1)?.seq ?? 0 }));
      source.addEventListener("open", () => setLiveness("live"));
      source.addEventListener("message", ({ data }: MessageEvent<string>) => {
        const event = JSON.parse(data) as RunEvent | ErasedEvent;
        received.push(event);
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

  return { events, liveness };
}
