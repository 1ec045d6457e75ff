import { advanceIncident } from "@remit/services";
import { NOTICES_TOPIC, sendBatch, sendNotice, WEBHOOKS_TOPIC } from "@remit/services/webhooks";
import type { WorkerContext } from "./context.ts";
import type { Pool } from "./pool.ts";

/** A lane ends with the step that passes this, so that when there are too few, everyone gets a turn. */
const TURN_MS = 5000;

/** Each endpoint, incident and organisation's mail has a lane of its own, in which a slow one holds up only itself. */
function inLanes<Due extends { org_id: string; id?: string }>(
  { platform, closing }: WorkerContext,
  { topic, most }: { topic: string; most: number },
  findDue: () => Promise<Due[]>,
  step: (due: Due) => Promise<boolean>,
): Pool {
  const lanes = new Map<string, Promise<void>>();

  async function drive(key: string, due: Due): Promise<void> {
    const end = performance.now() + TURN_MS;
    let more = true;
    while (more && performance.now() < end && !closing.aborted) {
      more = await step(due).catch((error: unknown) => {
        platform.log.warn({ err: error, topic, org: due.org_id, id: due.id }, "a lane's step failed");
        return false;
      });
    }
    lanes.delete(key);
    if (more) platform.signals.send(topic);
  }

  return {
    topic,
    async sweep() {
      for (const due of await findDue()) {
        const key = due.id ?? due.org_id;
        if (lanes.size < most && !lanes.has(key) && !closing.aborted) lanes.set(key, drive(key, due));
      }
    },
    settled: () => Promise.all(lanes.values()),
  };
}

export function createSenders(context: WorkerContext): Pool[] {
  const { platform, egress, closing } = context;
  const { directory } = platform.database;
  return [
    inLanes(
      context,
      { topic: WEBHOOKS_TOPIC, most: 200 },
      () => directory.dueWebhooks(),
      (due) => sendBatch(platform, egress, due, closing),
    ),
    inLanes(
      context,
      { topic: NOTICES_TOPIC, most: 10 },
      () => directory.dueNotices(),
      (due) => sendNotice(platform, due),
    ),
    inLanes(
      context,
      { topic: "incidents", most: 100 },
      () => directory.dueIncidents(),
      (due) => advanceIncident(platform, due),
    ),
  ];
}
