import { QueuedJob } from "@remit/contracts";
import type { Platform } from "@remit/services";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";

export interface Jobs {
  /** Hands the outbox's due rows to the queue. */
  dispatch(): Promise<void>;
  /** Takes no more jobs. It waits neither for those in hand nor for Redis. */
  close(): void;
}

const QUEUE = "jobs";
const BATCH = 100;
/** A row that is still in the outbox after this is sent again, so a job outlives the loss of Redis. */
const RESEND_SECONDS = 5;

/** BullMQ is only transport. A handler may get a job twice, and removes its outbox row when it takes it on. */
export function openJobs(
  { settings, installId, database, log }: Platform,
  handle: (job: QueuedJob) => Promise<void>,
): Jobs {
  const connection = new Redis(settings.redisUrl, { maxRetriesPerRequest: null, retryStrategy: () => 500 });
  const options = { connection, prefix: `remit-${installId}` };
  const queue = new Queue(QUEUE, { ...options, defaultJobOptions: { removeOnComplete: true, removeOnFail: true } });
  const worker = new Worker(QUEUE, ({ data }) => handle(QueuedJob.parse(data)), {
    ...options,
    concurrency: settings.maxRuns,
  });
  const note = (error: Error): void => log.debug({ err: error }, "the job queue failed");
  connection.on("error", note);
  queue.on("error", note);
  worker.on("error", note);
  worker.on("failed", (job, error) => log.error({ err: error, job: job?.id }, "a job failed, and will be sent again"));

  return {
    async dispatch() {
      while (connection.status === "ready") {
        const due = await database.directory.claimJobs(BATCH, RESEND_SECONDS);
        // An id that is still queued is not added again. Not awaited, because it would wait for as long as Redis is away.
        if (due.length > 0)
          queue.addBulk(due.map((data) => ({ name: data.job.name, data, opts: { jobId: data.id } }))).catch(note);
        if (due.length < BATCH) return;
      }
    },
    close() {
      void Promise.allSettled([worker.close(true), queue.close()]).then(() => connection.disconnect());
    },
  };
}
