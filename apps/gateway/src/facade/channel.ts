import type { ServerResponse } from "node:http";
import type { Dialect, FaultKind } from "../dialects/dialect.ts";

/** The way back to the relay, for one request. */
export interface Channel {
  /** Fires when the relay has gone without its answer. */
  signal: AbortSignal;
  /** Starts an event stream, after which the relay keeps the harness alive. */
  open(): void;
  /** Sends the next event of the reply. */
  pass(event: string): void;
  /** Sends whichever of a reply's events the relay does not have yet, and ends. */
  complete(events: readonly string[]): void;
  /** Ends the stream with an error. */
  end(event: string): void;
  answer(status: number, body: string, headers?: Record<string, string>): void;
  fail(kind: FaultKind, message: string): void;
  /** Drops the connection, so that the relay sends the request again, and fires `signal`. */
  hangUp(): void;
  /** Tells the relay to send the same request again, or that it never will be answered. */
  outcome(outcome: "retry" | "lost"): void;
}

/** `delivered` is how many events the relay had before this request. */
export function createChannel(response: ServerResponse, dialect: Dialect, delivered: number): Channel {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once("close", () => response.writableFinished || gone.abort());
  let sent = delivered;
  const numbered = (event: string): string => `id: ${++sent}\n${event}`;

  const channel: Channel = {
    signal: gone.signal,
    open() {
      if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    },
    pass(event) {
      channel.open();
      response.write(numbered(event));
    },
    complete(events) {
      channel.open();
      response.end(events.slice(sent).map(numbered).join(""));
    },
    end(event) {
      channel.open();
      response.end(numbered(event));
    },
    answer: (status, body, headers) =>
      void response.writeHead(status, { ...headers, "content-type": "application/json" }).end(body),
    fail(kind, message) {
      const { status, body, event } = dialect.fault(kind, message);
      if (response.headersSent) channel.end(event);
      // Codex tries again after a 429 only if it is told when.
      else channel.answer(status, body, kind === "busy" ? { "retry-after": "1" } : {});
    },
    hangUp() {
      response.destroy();
      gone.abort();
    },
    outcome(outcome) {
      // A broken connection makes the relay ask again, and it then gets the answer.
      if (response.headersSent) return void response.destroy();
      const message = outcome === "retry" ? "Remit cannot record anything just now." : "The reply was lost. Ask again.";
      channel.answer(outcome === "retry" ? 503 : 409, dialect.fault("internal", message).body, {
        "x-remit-outcome": outcome,
      });
    },
  };
  return channel;
}
