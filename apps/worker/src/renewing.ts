import { LeaseLost } from "@remit/services";
import type { WorkerContext } from "./context.ts";

/** Keeps a lease for as long as `work` lasts. Its signal fires if the lease is lost, or the worker closes. */
export async function whileRenewing(
  { platform, closing }: WorkerContext,
  renew: () => Promise<unknown>,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const lost = new AbortController();
  const renewing = setInterval(
    () => void renew().catch((error: unknown) => error instanceof LeaseLost && lost.abort(error)),
    (platform.settings.leaseSeconds * 1000) / 4,
  );
  try {
    await work(AbortSignal.any([closing, lost.signal]));
  } finally {
    clearInterval(renewing);
  }
}
