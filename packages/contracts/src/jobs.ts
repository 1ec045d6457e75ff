import { z } from "zod";
import { Id } from "./primitives.ts";

export const Job = z.discriminatedUnion("name", [z.object({ name: z.literal("run.start"), run_id: Id })]);
export type Job = z.infer<typeof Job>;

/** A job on its way from the outbox to a worker. */
export const QueuedJob = z.object({ id: Id, org_id: Id, job: Job });
export type QueuedJob = z.infer<typeof QueuedJob>;
