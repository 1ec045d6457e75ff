import { INSIDE } from "../layout.ts";
import { describeLimit, overLimit } from "../limits/breach.ts";
import { createLogWriter } from "../log.ts";
import { MAX_REPORT_BYTES, parseReport, storable } from "../outcome.ts";
import type { RunningSandbox, SandboxExit, SandboxLimits, SandboxSetup, SandboxSpec } from "../provider.ts";
import { describeEnd, endOf } from "./end.ts";
import type { AreaMount, BoxEnd, Place, Stage } from "./engine.ts";
import { watchDisk } from "./meter.ts";
import { type Job, runSetup } from "./setup.ts";

const STOPPED: SandboxExit = { ok: false, cause: "stopped", message: "The sandbox was stopped." };

/** Programs that setup installs for its user. They come last, so that none takes the name of a command that a rule allows. */
const OWN_PROGRAMS = `${INSIDE.home}/.local/bin`;

export function stageOf({ readOnlyWorkspace, skills, setup }: SandboxSpec): Stage {
  const areas: AreaMount[] = [
    { area: "workspace", kind: readOnlyWorkspace ? "read" : "write", target: INSIDE.workspace },
    { area: "output", kind: "write", target: INSIDE.output },
  ];
  if (skills?.length) areas.push({ area: "skills", kind: "read", target: INSIDE.skills });
  if (setup) areas.push({ area: "home", kind: "write", target: INSIDE.home });
  return { areas, lastOnPath: setup ? [OWN_PROGRAMS] : [] };
}

function exitOf(end: BoxEnd, limits: SandboxLimits): SandboxExit {
  if (end.killed === "stopped") return STOPPED;
  if (end.killed === "memory" || end.killed === "processes" || end.killed === "disk")
    return overLimit(end.killed, limits);
  // The runner's stderr is the harness's log, whose last lines say nothing about why the runner was killed.
  const detail = describeEnd(end.signal || (end.code ?? 0) > 128 ? { ...end, stderrTail: "" } : end);
  const message = storable(`The runner ended without a report: ${detail}.`);
  return parseReport(end.stdout.toString()) ?? { ok: false, cause: "harness_failed", message };
}

/** Throws at once, and never rejects. */
function runHarness({ runRunner, spec }: Job, run_token: string, after?: Promise<void>): Promise<SandboxExit> {
  return runRunner({ input: { ...spec.launch, run_token }, after }).then((end) => exitOf(end, spec.limits));
}

async function runBoth(job: Job, setup: SandboxSetup): Promise<SandboxExit> {
  const { stop } = job;
  const end = await runSetup({ ...job, setup }).catch((error: unknown) => ({
    ok: false as const,
    message: setup.explain(error),
  }));
  try {
    const token = await setup.onEnd(end);
    if (!end.ok && !stop.aborted) return { ok: false, cause: "setup_failed", message: storable(end.message) };
    return token && !stop.aborted ? await runHarness(job, token) : STOPPED;
  } catch (error) {
    return { ok: false, cause: "setup_failed", message: setup.explain(error) };
  }
}

/** With `after`, the runner loads now, and is given its launch then. */
export async function startAgent(place: Place, spec: SandboxSpec, after?: Promise<void>): Promise<RunningSandbox> {
  const { setup, launch, limits } = spec;
  const stage = stageOf(spec);
  const startRunner = await place.setStage(spec, stage);
  const stop = new AbortController();
  const end = (exit: SandboxExit): void => stop.abort(exit);

  const write = createLogWriter(place.folder);
  let printed = 0;
  const log = (chunk: Buffer): void => {
    printed += chunk.length;
    if (printed > limits.outputBytes) end(overLimit("output", limits));
    else write(chunk);
  };
  const job: Job = {
    place,
    spec,
    log,
    stop: stop.signal,
    runRunner: (run) =>
      endOf(startRunner({ limits, maxOutputBytes: MAX_REPORT_BYTES, onStderr: log, ...run }), stop.signal),
  };

  const working = setup ? runBoth(job, setup) : runHarness(job, launch.run_token, after);
  const written = stage.areas.filter(({ kind }) => kind === "write");
  const hasFinished = (): boolean => (stop.signal.reason as SandboxExit).cause === "finished";
  const metering = watchDisk(place, written, limits.diskBytes, stop.signal, hasFinished).then((found) => {
    const message = `The sandbox's files could not be measured against its ${describeLimit("disk", limits)}.`;
    end({ ...overLimit("disk", limits), ...(found === "unknown" && { message }) });
    return found;
  });
  const exited = working.then(async (exit) => {
    // The first reason stands, so a limit that was passed comes before whatever the runner said.
    end(exit);
    if ((await metering) === "full" && hasFinished()) return overLimit("disk", limits);
    const first = stop.signal.reason as SandboxExit;
    return first === STOPPED ? exit : first;
  });
  return {
    exited,
    stop: async () => {
      end(STOPPED);
      await exited;
    },
  };
}
