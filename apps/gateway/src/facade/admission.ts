import type { RunSpec } from "@remit/contracts";

const MIB = 2 ** 20;
export const MAX_REQUEST_BYTES = 32 * MIB;

// One gateway serves every tenant, so neither a run nor an organisation may take all of its memory.
const MOST = {
  run: { requests: 64, bytes: 128 * MIB },
  organisation: { requests: Infinity, bytes: 256 * MIB },
  gateway: { requests: Infinity, bytes: 512 * MIB },
};
/** Even an empty request holds a connection and its buffers. */
const LEAST_BYTES = 32 * 1024;

/** Too much is in flight. The caller should ask again shortly. */
export class Busy extends Error {
  override readonly name = "Busy";
}

/** A request that has been counted in, until it is disposed of. */
export interface Admitted extends Disposable {
  /** Counts more memory against it. It throws Busy if there is no room. */
  add(this: void, bytes: number): void;
}

/** Throws Busy if there is no room. */
export type Admit = (run: Pick<RunSpec, "org_id" | "run_id">, bytes: number) => Admitted;

export function createAdmission(): Admit {
  const inFlight = new Map<string, { requests: number; bytes: number }>();
  return ({ org_id, run_id }, length) => {
    const keys = [
      ["run", run_id],
      ["organisation", org_id],
      ["gateway", ""],
    ] as const;
    function count(requests: number, bytes: number): void {
      const loads = keys.map(([scope, key]) => {
        const load = inFlight.get(key) ?? { requests: 0, bytes: 0 };
        const next = { requests: load.requests + requests, bytes: load.bytes + bytes };
        if (next.requests <= MOST[scope].requests && next.bytes <= MOST[scope].bytes) return [key, next] as const;
        throw new Busy(`This ${scope} has too many requests in flight.`);
      });
      for (const [key, load] of loads) {
        if (load.requests > 0) inFlight.set(key, load);
        else inFlight.delete(key);
      }
    }

    let held = Math.max(length, LEAST_BYTES);
    count(1, held);
    return {
      add(bytes) {
        count(0, bytes);
        held += bytes;
      },
      [Symbol.dispose]: () => count(-1, -held),
    };
  };
}
