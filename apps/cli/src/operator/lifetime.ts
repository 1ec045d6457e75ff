import { Interrupted, STOP_SIGNALS } from "../../bootstrap/run.js";

/** How long an operator command goes on: until a signal arrives, or a server fails for good. */
export interface Lifetime {
  signal: AbortSignal;
  /** Fires on any end but SIGTERM, which alone lets the servers drain. */
  hurry: AbortSignal;
  fail(this: void, error: Error): void;
  /** Rejects with the reason for the end. */
  ended(): Promise<never>;
}

export function startLifetime(): Lifetime {
  const controller = new AbortController();
  const { signal } = controller;
  const hurry = new AbortController();
  // A terminal and npm each deliver the same Ctrl-C, so a second signal must not cut the orderly stop short.
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (name !== "SIGTERM") hurry.abort();
      controller.abort(new Interrupted());
    });
  }
  return {
    signal,
    hurry: hurry.signal,
    fail(error) {
      hurry.abort();
      controller.abort(error);
    },
    ended: () =>
      new Promise((_resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason));
      }),
  };
}

/** For work whose ordinary end is a signal. */
export function ignoreInterrupt(error: unknown): void {
  if (!(error instanceof Interrupted)) throw error;
}
