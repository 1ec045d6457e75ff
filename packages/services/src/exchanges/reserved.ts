import type { RunSpec } from "@remit/contracts";
import type { Footing } from "./footing.ts";
import type { Reservation } from "./meter.ts";

/** A reservation, and the footing that it was made on. */
export interface Reserved {
  run: Footing;
  exchange: Reservation;
}

/** Only a run's newest, since whatever else is reserved or settled changes the footing of the ones before. */
const newest = new WeakMap<RunSpec, Reserved>();

export function keepReserved(spec: RunSpec, { run, exchange }: Reserved): void {
  const { id, reservedCost, reservedTokens } = exchange;
  newest.set(spec, {
    run: { ...run, reservations: [...run.reservations, [id, reservedCost, reservedTokens]] },
    exchange,
  });
}

/** Gives what this process knew when it reserved for the request, if that is likely to hold still. */
export function takeReserved(spec: RunSpec, id: string): Reserved | undefined {
  const reserved = newest.get(spec);
  newest.delete(spec);
  return reserved?.exchange.id === id ? reserved : undefined;
}
