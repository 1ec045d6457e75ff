import { advancePublication, PUBLISH_TOPIC } from "@remit/services/publishing";
import type { WorkerContext } from "../context.ts";
import { createPool, type Pool } from "../pool.ts";
import { deliver } from "./deliver.ts";

export function createPublisher(context: WorkerContext): Pool {
  const { platform } = context;
  return createPool(context, {
    topic: PUBLISH_TOPIC,
    due: () => platform.database.directory.duePublications(),
    take: (due) => advancePublication(platform, due),
    work: (delivery) => deliver(context, delivery),
  });
}
