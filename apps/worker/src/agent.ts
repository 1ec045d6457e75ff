import { addAbortListener } from "node:events";
import type { Outcome, OutcomeCode } from "@remit/contracts";
import { SandboxError, type SandboxExit } from "@remit/sandbox";
import { authoriseLaunch, type Lease } from "@remit/services";
import { sandboxId, type WorkerContext } from "./context.ts";
import { networkFor } from "./dependencies/network.ts";
import { type PlannedSetup, planSetup } from "./dependencies/setup.ts";
import { type DrillListener, startDrillListener } from "./drill.ts";
import { fetchRunSource, findConfig, SourceError } from "./source/index.ts";

export interface AgentEnd {
  outcome: Outcome;
  /** Set if the run was given one. */
  token?: string;
}

const CODES: Record<Exclude<SandboxExit["cause"], "stopped">, OutcomeCode> = {
  finished: "completed",
  setup_failed: "setup_failed",
  harness_failed: "harness_failed",
  memory_limit: "sandbox_limit",
};

/** A run that was told to stop has the outcome that it was told. That leaves this one. */
export const SHUT_DOWN: Outcome = { code: "worker_lost", message: "Remit was shut down during the run. Run it again." };

function explain({ platform }: WorkerContext, { spec }: Lease, error: unknown): Outcome {
  if (error instanceof SourceError) return { code: error.code, message: error.message };
  if (error instanceof SandboxError) return { code: "sandbox_unavailable", message: error.message };
  platform.log.error({ err: error, run_id: spec.run_id }, "a run could not be started");
  return {
    code: "internal",
    message: "The run could not be started. The worker's log has the cause, under the run's id.",
  };
}

/** Fetches the source, then runs setup and the agent in a sandbox until it ends or `stop` fires. The sandbox is left to be collected. */
export async function runAgent(context: WorkerContext, lease: Lease, stop: AbortSignal): Promise<AgentEnd> {
  const { platform, provider } = context;
  let token: string | undefined;
  let setup: PlannedSetup | undefined;
  let drill: DrillListener | undefined;
  try {
    await context.requireSandbox();
    const source = await fetchRunSource(context, lease, stop);
    const found = await findConfig(platform, source, stop);
    const authorised = await authoriseLaunch(lease, source.commit, provider.name, source.fetched, found);
    if (!authorised) return { outcome: SHUT_DOWN };
    const { skills, workload: _workload, ...launch } = authorised;
    token = launch.run_token;
    setup = await planSetup(lease, { source, token, onToken: (next) => (token = next) }, stop);
    const earlierWork = lease.spec.continues?.diff_sha256;
    await using patch = earlierWork ? await platform.blobs.localCopy(lease.tenant, earlierWork) : undefined;
    drill = lease.spec.drill && (await startDrillListener());
    const sandbox = await provider.start({
      id: sandboxId(lease.spec),
      source,
      patch: patch?.path,
      readOnlyWorkspace: lease.spec.tier === "untrusted",
      setup,
      skills,
      launch: { ...launch, drill: drill?.launch, network: await networkFor(platform.settings, lease.spec) },
      limits: platform.settings.sandboxLimits,
    });
    const listener = addAbortListener(stop, () => void sandbox.stop());
    const { cause, message: said } = await sandbox.exited;
    const message = drill?.testify(said) ?? said;
    listener[Symbol.dispose]();
    return { outcome: cause === "stopped" ? SHUT_DOWN : { code: CODES[cause], message }, token };
  } catch (error) {
    return { outcome: stop.aborted ? SHUT_DOWN : explain(context, lease, error), token };
  } finally {
    drill?.close();
    await setup?.release();
  }
}
