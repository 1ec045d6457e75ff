import { addAbortListener } from "node:events";
import type { Outcome, OutcomeCode, RunSpec } from "@remit/contracts";
import { unlessAborted } from "@remit/core/abort";
import { DatabaseError } from "@remit/db";
import { SandboxError, type SandboxExit } from "@remit/sandbox";
import { authoriseLaunch, type Lease, type Settings } from "@remit/services";
import { certifySandbox } from "@remit/services/workload";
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
  process_limit: "sandbox_limit",
  disk_limit: "sandbox_limit",
  output_limit: "sandbox_limit",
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

/** The operator may have taken it off the list since the run was created. */
function imageOf({ images }: Settings, { image }: RunSpec): string | undefined {
  if (!image || images.get(image.name) === image.reference) return image?.reference;
  throw new SandboxError(`This worker does not offer ${image.reference} as the image ${image.name}.`, "Run it again.");
}

/** Fetches the source, then runs setup and the agent in a sandbox until it ends or `stop` fires. The sandbox is left to be collected. */
export async function runAgent(context: WorkerContext, lease: Lease, stop: AbortSignal): Promise<AgentEnd> {
  const { platform, provider } = context;
  let token: string | undefined;
  let setup: PlannedSetup | undefined;
  let drill: DrillListener | undefined;
  try {
    await unlessAborted(context.requireSandbox(), stop);
    const image = imageOf(platform.settings, lease.spec);
    const source = await fetchRunSource(context, lease, stop);
    const found = await findConfig(platform, source, stop);
    const authorised = await authoriseLaunch(lease, source.commit, provider.name, source.fetched, found);
    if (!authorised) return { outcome: SHUT_DOWN };
    const { skills, workload, ...launch } = authorised;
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
      image,
      certify: () => certifySandbox(platform, workload),
      stop,
      launch: { ...launch, drill: drill?.launch, network: await networkFor(platform.settings, lease.spec) },
      limits: platform.settings.sandboxLimits,
    });
    const listener = addAbortListener(stop, () => void sandbox.stop());
    const { cause, message: said } = await sandbox.exited;
    const message = drill?.testify(said) ?? said;
    listener[Symbol.dispose]();
    return { outcome: cause === "stopped" ? SHUT_DOWN : { code: CODES[cause], message }, token };
  } catch (error) {
    // The lease then lapses, and the run is prepared again.
    if (error instanceof DatabaseError && error.unreachable) throw error;
    return { outcome: stop.aborted ? SHUT_DOWN : explain(context, lease, error), token };
  } finally {
    drill?.close();
    await setup?.release();
  }
}
