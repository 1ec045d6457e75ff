import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createEgress } from "@remit/egress";
import { openProvider } from "@remit/sandbox";
import {
  checkLogs,
  claimRun,
  digestLogs,
  courseTopic,
  egressOptions,
  expireReceipts,
  expireRuns,
  fireSchedules,
  JOBS_TOPIC,
  keepReviews,
  type Platform,
  providerOptions,
  SELF_CHECK_TOPIC,
  signLogs,
  startDueDrills,
  untilIdle,
} from "@remit/services";
import { keepUp, UPKEEP_TOPIC } from "@remit/services/webhooks";
import type { WorkerContext } from "./context.ts";
import { createGitHubDesk } from "./github.ts";
import { openJobs } from "./jobs.ts";
import { createPublisher } from "./publish/publisher.ts";
import { holdRun } from "./run.ts";
import { reportUntil, sandboxChecks } from "./self-report.ts";
import { createSenders } from "./senders.ts";
import { createLeaseSweep, sweepSandboxes } from "./sweep.ts";

const DISPATCH_MS = 1000;
const EXPIRY_MS = 10 * 60_000;
/** A checkpoint must follow an event within two seconds. */
const SIGN_MS = 500;
/** Search may lag by this much. Each pass costs every busy organisation a transaction. */
const DIGEST_MS = 3000;
const [DIGEST_REST, LONGEST_REST_MS] = [10, 25_000];
/** For drills and self-checks, and for a log that the signer refused, which may have been put right. */
const REVISIT_MS = 60_000;

/** Runs `step` until the worker closes: every `ms`, and whenever `topic` is signalled. */
async function repeat(
  { platform, closing }: WorkerContext,
  topic: string,
  ms: number,
  step: () => Promise<void>,
): Promise<void> {
  const watch = platform.signals.watch(topic);
  while (!closing.aborted) {
    await step().catch((error: unknown) => platform.log.warn({ err: error, topic }, "a periodic task failed"));
    await watch.next(ms, closing);
  }
  watch.close();
}

/** With many busy organisations a round takes long, and search can better fall behind than model calls can. */
async function digestAndRest({ platform, closing }: WorkerContext): Promise<void> {
  let began: number;
  do began = performance.now();
  while ((await digestLogs(platform)) && !closing.aborted);
  const restMs = Math.min(DIGEST_REST * (performance.now() - began), LONGEST_REST_MS);
  await sleep(restMs, undefined, { signal: closing }).catch(() => {});
}

export async function startWorker(platform: Platform): Promise<{ stop(limit: AbortSignal): Promise<void> }> {
  const { settings } = platform;
  const draining = platform.draining.signal;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const provider = await openProvider({
    ...providerOptions(settings, platform.installId),
    compiledDir: join(settings.dataDir, "compiled"),
  });
  const sandbox = sandboxChecks(platform, provider);
  const context: WorkerContext = {
    platform,
    egress: createEgress(egressOptions(settings)),
    provider,
    requireSandbox: sandbox.require,
    name: randomUUID(),
    closing: closing.signal,
    held: new Map(),
  };
  platform.log.info({ worker: context.name }, "starting");

  const jobs = openJobs(platform, async (job) => {
    const lease = draining.aborted ? null : await claimRun(platform, job, context.name);
    if (!lease) return;
    // While the job was on its way, every worker kept a place for it.
    platform.signals.send(JOBS_TOPIC);
    await holdRun(context, lease, true);
  });
  const sweepMs = (settings.leaseSeconds * 1000) / 3;
  const pools = [createPublisher(context), createGitHubDesk(context), ...createSenders(context)];
  const loops = [
    reportUntil(closing.signal, platform, sandbox),
    repeat(context, JOBS_TOPIC, DISPATCH_MS, () => jobs.dispatch()),
    ...pools.map((pool) => repeat(context, pool.topic, DISPATCH_MS, () => pool.sweep())),
    repeat(context, UPKEEP_TOPIC, EXPIRY_MS, () => keepUp(platform, closing.signal)),
    repeat(context, "leases", sweepMs, createLeaseSweep(context)),
    repeat(context, "sandboxes", sweepMs, () => sweepSandboxes(context)),
    repeat(context, "retention", EXPIRY_MS, () => expireRuns(platform, closing.signal)),
    repeat(context, "schedules", DISPATCH_MS, () => fireSchedules(platform, closing.signal)),
    repeat(context, "receipts", EXPIRY_MS, () => expireReceipts(platform)),
    repeat(context, "drills", REVISIT_MS, () => startDueDrills(platform)),
    repeat(context, "reviews", EXPIRY_MS, () => keepReviews(platform)),
    repeat(context, "signing", SIGN_MS, async () => {
      while ((await signLogs(platform, { stoppedToo: false })) && !closing.signal.aborted);
    }),
    repeat(context, "digest", DIGEST_MS, () => digestAndRest(context)),
    repeat(context, "refused-logs", REVISIT_MS, async () => {
      await signLogs(platform, { stoppedToo: true });
    }),
    repeat(context, SELF_CHECK_TOPIC, REVISIT_MS, () => checkLogs(platform, closing.signal)),
  ];

  return {
    async stop(limit) {
      jobs.close();
      // Each run's heartbeat then looks whether it is worth waiting for.
      for (const runId of context.held.keys()) platform.signals.send(courseTopic(runId));
      await untilIdle(() => context.held.size + jobs.inHand() === 0, limit);
      closing.abort();
      await Promise.all(loops);
      await Promise.all([...context.held.values(), ...pools.map((pool) => pool.settled())]);
      await context.egress.close();
    },
  };
}
