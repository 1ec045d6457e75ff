import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "@remit/contracts";
import { DatabaseError } from "@remit/db";
import type { SandboxArtifacts } from "@remit/sandbox";
import { finishRun, type Lease, LeaseLost, redactorFor, StorageUnavailable, storeArtifacts } from "@remit/services";
import { type AgentEnd, runAgent, SHUT_DOWN } from "./agent.ts";
import { destroySandbox, sandboxId, type WorkerContext } from "./context.ts";
import { startHeartbeat } from "./heartbeat.ts";

const RETRY_MS = 1000;

/** An engine that is restarting would cost the run its work, and one that has gone must not keep the run from ending. */
async function collect(
  { provider, platform, closing }: WorkerContext,
  { spec }: Lease,
  { code }: Outcome,
): Promise<SandboxArtifacts> {
  const patienceMs = code === "sandbox_unavailable" ? 0 : 2 * platform.settings.leaseSeconds * 1000;
  for (const until = performance.now() + patienceMs; ; await sleep(RETRY_MS)) {
    try {
      return await provider.collect(sandboxId(spec));
    } catch (error) {
      if (performance.now() < until && !closing.aborted) continue;
      platform.log.error({ err: error, run_id: spec.run_id }, "a sandbox could not be collected");
      return { diff: null, diffProblem: "The workspace could not be read. The worker's log has the cause.", log: "" };
    }
  }
}

/** The sandbox goes before the run is marked finished, so a finished run has one only while its engine is away. */
async function conclude(context: WorkerContext, lease: Lease, { outcome, token }: AgentEnd): Promise<void> {
  const id = sandboxId(lease.spec);
  const redactor = await redactorFor(lease, token);
  if ((await context.provider.list()).includes(id)) {
    await storeArtifacts(lease, redactor, await collect(context, lease, outcome));
    await destroySandbox(context, id);
  }
  await finishRun(lease, redactor, outcome);
}

/** Giving up while the database or the object store is away would turn a completed run into a lost one. */
async function concludePatiently(context: WorkerContext, lease: Lease, end: AgentEnd): Promise<void> {
  for (;;) {
    try {
      return await conclude(context, lease, end);
    } catch (error) {
      const isAway = error instanceof StorageUnavailable || (error instanceof DatabaseError && error.unreachable);
      if (!isAway || context.closing.aborted) throw error;
      context.platform.log.warn({ err: error, run_id: lease.spec.run_id }, "a run cannot be concluded yet");
      await sleep(RETRY_MS);
    }
  }
}

function timed<Result>(
  { platform, spec }: Lease,
  step: "agent" | "conclude",
  work: () => Promise<Result>,
): Promise<Result> {
  const began = performance.now();
  return work().finally(() => platform.telemetry.worked(began, spec, step));
}

async function see(context: WorkerContext, lease: Lease, start: boolean): Promise<void> {
  const heartbeat = startHeartbeat(lease);
  try {
    const stop = AbortSignal.any([heartbeat.stop, context.closing]);
    const end = start ? await timed(lease, "agent", () => runAgent(context, lease, stop)) : { outcome: SHUT_DOWN };
    await timed(lease, "conclude", () => concludePatiently(context, lease, end));
  } catch (error) {
    // The lease now lapses, and a sweep takes the run from there.
    const level = error instanceof LeaseLost ? "warn" : "error";
    context.platform.log[level]({ err: error, run_id: lease.spec.run_id }, "a run was given up");
  } finally {
    await heartbeat.end();
  }
}

/** Sees a leased run to its end. Without `start`, it only collects what another worker's agent left. Never rejects. */
export function holdRun(context: WorkerContext, lease: Lease, start: boolean): Promise<void> {
  const { run_id } = lease.spec;
  const holding = see(context, lease, start).finally(() => context.held.delete(run_id));
  context.held.set(run_id, holding);
  return holding;
}
