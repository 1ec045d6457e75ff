import { advancePublication, PUBLISH_TOPIC } from "@remit/services/publishing";
import type { WorkerContext } from "../context.ts";
import { deliver } from "./deliver.ts";

/** One organisation's slow host must not hold up the others. */
const PLACES = { all: 6, ofOneOrganisation: 2 };

export interface Publisher {
  /** Moves on every publication that is due and has a place. It does not wait for those that it starts sending. */
  sweep(): Promise<void>;
  settled(): Promise<unknown>;
}

export function createPublisher(context: WorkerContext): Publisher {
  const { platform, closing } = context;
  const held = new Map<Promise<void>, string>();
  const hasPlace = (orgId: string): boolean =>
    held.size < PLACES.all && [...held.values()].filter((id) => id === orgId).length < PLACES.ofOneOrganisation;

  return {
    async sweep() {
      for (const due of await platform.database.directory.duePublications()) {
        if (closing.aborted || !hasPlace(due.org_id)) continue;
        const delivery = await advancePublication(platform, due).catch((error: unknown) =>
          platform.log.warn({ err: error, publication: due.id }, "a publication could not be moved on"),
        );
        if (!delivery) continue;
        const sending = deliver(context, delivery).finally(() => {
          held.delete(sending);
          platform.signals.send(PUBLISH_TOPIC);
        });
        held.set(sending, due.org_id);
      }
    },
    settled: () => Promise.all(held.keys()),
  };
}
