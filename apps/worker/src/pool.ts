import type { WorkerContext } from "./context.ts";

/** One organisation's slow host must not hold up the others. */
const PLACES = { all: 6, ofOneOrganisation: 2 };

interface Due {
  org_id: string;
  id: string;
}

interface Job<Held> {
  /** Signalled when a place comes free. */
  topic: string;
  due(): Promise<Due[]>;
  /** Null if there is nothing to hold, as when another worker was first. */
  take(due: Due): Promise<Held | null>;
  /** Never rejects. */
  work(held: Held): Promise<void>;
}

export interface Pool {
  /** Signalled when there may be something to take. */
  topic: string;
  /** Takes all that is due and has a place. It does not wait for the work that it starts. */
  sweep(): Promise<void>;
  settled(): Promise<unknown>;
}

/** A few places for one kind of work with a git host. */
export function createPool<Held>({ platform, closing }: WorkerContext, job: Job<Held>): Pool {
  const { topic } = job;
  const held = new Map<Promise<void>, string>();
  const hasPlace = (orgId: string): boolean =>
    held.size < PLACES.all && [...held.values()].filter((id) => id === orgId).length < PLACES.ofOneOrganisation;

  return {
    topic,
    async sweep() {
      for (const due of await job.due()) {
        if (closing.aborted || !hasPlace(due.org_id)) continue;
        const taken = await job
          .take(due)
          .catch((error: unknown) => platform.log.warn({ err: error, topic, id: due.id }, "work could not be taken"));
        if (!taken) continue;
        const working = job.work(taken).finally(() => {
          held.delete(working);
          platform.signals.send(topic);
        });
        held.set(working, due.org_id);
      }
    },
    settled: () => Promise.all(held.keys()),
  };
}
