import { addAbortListener } from "node:events";

/** For work that cannot be stopped, or notices late: a look-up, or undici before it has a connection. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  const aborted = Promise.withResolvers<never>();
  const listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  return Promise.race([work, aborted.promise]).finally(() => listener[Symbol.dispose]());
}
