import { addAbortListener } from "node:events";
import type { Launch } from "@remit/contracts";
import { parseReport, storable } from "../outcome.ts";
import type { RunningSandbox, SandboxExit, SandboxSetup, SandboxSpec } from "../provider.ts";
import { type BoxEnd, describeEnd, startBox } from "./box.ts";
import { runSetup } from "./setup.ts";
import type { Stage } from "./stage.ts";

const STOPPED: SandboxExit = { ok: false, cause: "stopped", message: "The sandbox was stopped." };

function exitOf(end: BoxEnd, { limits }: Stage): SandboxExit {
  if (end.killed === "stopped") return STOPPED;
  if (end.killed === "memory") {
    const message = `The sandbox went over its memory limit of ${Math.round(limits.memoryBytes / 1024 ** 2)} MiB.`;
    return { ok: false, cause: "memory_limit", message };
  }
  // The runner's stderr is the harness's log, whose last lines say nothing about why the runner was killed.
  const detail = describeEnd(end.signal || (end.code ?? 0) > 128 ? { ...end, stderrTail: "" } : end);
  const message = storable(`The runner ended without a report: ${detail}.`);
  return parseReport(end.stdout.toString()) ?? { ok: false, cause: "harness_failed", message };
}

/** Throws at once, and never rejects. */
function runHarness(stage: Stage, launch: Launch, stop: AbortSignal): Promise<SandboxExit> {
  const box = startBox({ ...stage, input: launch });
  addAbortListener(stop, () => box.stop());
  return box.ended.then((end) => exitOf(end, stage));
}

async function runBoth(stage: Stage, spec: SandboxSpec, setup: SandboxSetup, stop: AbortSignal): Promise<SandboxExit> {
  const end = await runSetup({ stage, spec, setup, stop }).catch((error: unknown) => ({
    ok: false as const,
    message: setup.explain(error),
  }));
  try {
    const token = await setup.onEnd(end);
    if (!end.ok && !stop.aborted) return { ok: false, cause: "setup_failed", message: storable(end.message) };
    return token && !stop.aborted ? await runHarness(stage, { ...spec.launch, run_token: token }, stop) : STOPPED;
  } catch (error) {
    return { ok: false, cause: "setup_failed", message: setup.explain(error) };
  }
}

export function startAgent(stage: Stage, spec: SandboxSpec): RunningSandbox {
  const stop = new AbortController();
  const { setup, launch } = spec;
  const exited = setup ? runBoth(stage, spec, setup, stop.signal) : runHarness(stage, launch, stop.signal);
  return {
    exited,
    stop: async () => {
      stop.abort();
      await exited;
    },
  };
}
