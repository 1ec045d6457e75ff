import { Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunSession } from "@remit/services";
import { type Standing, standingOfRun } from "@remit/services/dependencies";

/** For one run. A gateway counts in memory, so one that restarts counts bytes afresh. */
export interface ProxyLimits {
  /** Connections at once, with those that wait for a person. */
  open: number;
  sent: number;
  received: number;
  idleMs: number;
}

export const PROXY_LIMITS: ProxyLimits = { open: 256, sent: 256 * 2 ** 20, received: 10 * 2 ** 30, idleMs: 600_000 };

const CHECK_MS = 1000;
const IDLE_RUNS_KEPT = 10_000;

/** Remit ended a connection that it had allowed. The message is for the agent and for people. */
export class Cut extends Error {
  override readonly name = "Cut";
}

type Direction = "sent" | "received";

/** One connection, from when it is asked for. */
export interface Passage {
  /** Why the run can have no more just now. */
  refusal: string | undefined;
  /** Fires when it must end, with a Cut if there is something to say. */
  cut: AbortSignal;
  /** From here on it ends with this phase of the run, when the run becomes tainted, or when it has been silent for too long. */
  begin(standing: Standing): void;
  /** Throws a Cut once the run is past its limit. */
  count(direction: Direction, bytes: number): void;
  /** Counts what passes through it. */
  meter(direction: Direction): Transform;
  close(): void;
}

interface Load extends Record<Direction, number> {
  open: Map<AbortController, Standing | null>;
  watched: boolean;
}

function spent(limits: ProxyLimits, load: Load): string | undefined {
  const over = (["sent", "received"] as const).find((direction) => load[direction] > limits[direction]);
  return over && `The run has ${over} more than its limit of ${limits[over] / 2 ** 20} MiB through the proxy.`;
}

/** A tunnel outlives the decision that opened it, and any replica may hold it, so each one looks for itself. */
async function watch(session: RunSession, load: Load): Promise<void> {
  load.watched = true;
  while (load.open.size > 0) {
    await sleep(CHECK_MS, undefined, { ref: false });
    const begun = [...load.open].filter(([, standing]) => standing !== null);
    const now = begun.length > 0 ? await standingOfRun(session).catch(() => null) : null;
    for (const [passage, then] of begun) {
      if (then?.phase !== now?.phase || then?.tainted !== now?.tainted) passage.abort();
    }
  }
  load.watched = false;
}

export function createTraffic(limits: ProxyLimits): (session: RunSession) => Passage {
  const loads = new Map<string, Load>();

  function loadOf(runId: string): Load {
    const load = loads.get(runId) ?? { open: new Map(), sent: 0, received: 0, watched: false };
    loads.delete(runId);
    for (const [id, { open }] of loads) {
      if (loads.size < IDLE_RUNS_KEPT) break;
      if (open.size === 0) loads.delete(id);
    }
    loads.set(runId, load);
    return load;
  }

  return (session) => {
    const load = loadOf(session.spec.run_id);
    const crowded =
      load.open.size >= limits.open ? `A run may have ${limits.open} connections at once. Close some.` : undefined;
    const refusal = spent(limits, load) ?? crowded;
    const cut = new AbortController();
    let idle: NodeJS.Timeout | undefined;
    if (!refusal) load.open.set(cut, null);
    if (!load.watched) void watch(session, load);

    function count(direction: Direction, bytes: number): void {
      idle?.refresh();
      load[direction] += bytes;
      const why = spent(limits, load);
      if (why) cut.abort(new Cut(why));
      cut.signal.throwIfAborted();
    }

    return {
      refusal,
      count,
      cut: cut.signal,
      begin(standing) {
        load.open.set(cut, standing);
        idle = setTimeout(() => cut.abort(), limits.idleMs);
      },
      meter: (direction) =>
        new Transform({
          transform(chunk: Buffer, _encoding, done) {
            try {
              count(direction, chunk.length);
            } catch (error) {
              return done(error as Error);
            }
            done(null, chunk);
          },
        }),
      close() {
        clearTimeout(idle);
        load.open.delete(cut);
      },
    };
  };
}
