import { QueuedJob } from "@remit/contracts";
import { JOBS_TOPIC, type Platform } from "@remit/services";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";

export interface Jobs {
  /** Hands the queues as many of the outbox's rows as this worker has places for. */
  dispatch(): Promise<void>;
  inHand(): number;
  /** Takes no more jobs. It waits neither for those in hand nor for Redis. */
  close(): void;
}

/** A queue, with the places that this worker has for its jobs. */
interface Lane {
  free(): number;
  taken(): number;
  send(jobs: QueuedJob[]): void;
  close(): Promise<unknown>;
}

/** A row that is still in the outbox after this is sent again, so a job outlives the loss of Redis. */
const RESEND_SECONDS = 5;

/**
 * BullMQ is only transport. Its queues are first come, first served, so a backlog waits in the outbox, where it can be
 * taken fairly. A handler may get a job twice, and removes its outbox row when it takes it on.
 */
export function openJobs(
  { settings, installId, database, signals, log, draining }: Platform,
  handle: (job: QueuedJob) => Promise<void>,
): Jobs {
  const connection = new Redis(settings.redisUrl, { maxRetriesPerRequest: null, retryStrategy: () => 500 });
  const options = { connection, prefix: `remit-${installId}` };
  const note = (error: Error): void => log.debug({ err: error }, "the job queue failed");
  connection.on("error", note);

  function openLane(name: string, places: number): Lane {
    let taken = 0;
    async function take(data: unknown): Promise<void> {
      taken++;
      try {
        await handle(QueuedJob.parse(data));
      } finally {
        taken--;
        signals.send(JOBS_TOPIC);
      }
    }
    const queue = new Queue(name, { ...options, defaultJobOptions: { removeOnComplete: true, removeOnFail: true } });
    const worker = new Worker(name, ({ data }) => take(data), { ...options, concurrency: places });
    queue.on("error", note);
    worker.on("error", note);
    worker.on("failed", (job, error) =>
      log.error(
        { err: error, job: job?.id, run_id: QueuedJob.safeParse(job?.data).data?.job.run_id },
        "a job failed, and will be sent again",
      ),
    );
    return {
      taken: () => taken,
      free: () => places - taken,
      send(jobs) {
        // An id that is still queued is not added again. Not awaited, because it would wait for as long as Redis is away.
        if (jobs.length > 0)
          queue.addBulk(jobs.map((data) => ({ name: data.job.name, data, opts: { jobId: data.id } }))).catch(note);
      },
      close: () => Promise.allSettled([worker.close(true), queue.close()]),
    };
  }

  const shared = openLane("jobs", settings.maxRuns);
  const spare = settings.spareRuns > 0 ? openLane("first-runs", settings.spareRuns) : undefined;
  return {
    async dispatch() {
      const free = { shared: shared.free(), spare: spare?.free() ?? 0 };
      if (draining.signal.aborted || connection.status !== "ready" || free.shared + free.spare === 0) return;
      const due = await database.directory.nextRuns(free, settings.orgLimits.concurrent_runs, RESEND_SECONDS);
      shared.send(due.filter((job) => !job.spare));
      spare?.send(due.filter((job) => job.spare));
    },
    inHand: () => shared.taken() + (spare?.taken() ?? 0),
    close() {
      void Promise.all([shared.close(), spare?.close()]).then(() => connection.disconnect());
    },
  };
}
