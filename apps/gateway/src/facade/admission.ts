export const MAX_REQUEST_BYTES = 32 * 2 ** 20;

// One gateway serves every tenant, so no run may take all of its memory.
const MAX_REQUESTS_OF_A_RUN = 64;
const MAX_BYTES_OF_A_RUN = 4 * MAX_REQUEST_BYTES;

/** Counts a request in, and gives the function that counts it out. Null if its run has too much in flight. */
export type Admit = (runId: string, bytes: number) => (() => void) | null;

export function createAdmission(): Admit {
  const inFlight = new Map<string, { requests: number; bytes: number }>();
  return (runId, bytes) => {
    const load = inFlight.get(runId) ?? { requests: 0, bytes: 0 };
    if (load.requests >= MAX_REQUESTS_OF_A_RUN || load.bytes + bytes > MAX_BYTES_OF_A_RUN) return null;
    load.requests++;
    load.bytes += bytes;
    inFlight.set(runId, load);
    return () => {
      load.bytes -= bytes;
      if (--load.requests === 0) inFlight.delete(runId);
    };
  };
}
