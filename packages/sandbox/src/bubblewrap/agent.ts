import { realpathSync } from "node:fs";
import { join } from "node:path";
import { INSIDE, RUNNER_COMMAND } from "../layout.ts";
import { createLogWriter } from "../log.ts";
import { MAX_REPORT_BYTES, parseReport, storable } from "../outcome.ts";
import type { RunningSandbox, SandboxExit, SandboxSpec } from "../provider.ts";
import { type BoxEnd, describeEnd, startBox } from "./box.ts";
import { harnessMounts } from "./harnesses.ts";
import type { Host } from "./host.ts";
import { type Mount, systemMounts } from "./mounts.ts";
import { runnerMounts } from "./programs.ts";

function exitOf(end: BoxEnd, { limits }: SandboxSpec): SandboxExit {
  if (end.killed === "stopped") return { ok: false, cause: "stopped", message: "The sandbox was stopped." };
  if (end.killed === "memory") {
    const message = `The sandbox went over its memory limit of ${Math.round(limits.memoryBytes / 1024 ** 2)} MiB.`;
    return { ok: false, cause: "memory_limit", message };
  }
  // The runner's stderr is the harness's log, whose last lines say nothing about why the runner was killed.
  const detail = describeEnd(end.signal || (end.code ?? 0) > 128 ? { ...end, stderrTail: "" } : end);
  const message = storable(`The runner ended without a report: ${detail}.`);
  return parseReport(end.stdout.toString()) ?? { ok: false, cause: "harness_failed", message };
}

export function startAgent(host: Host, folder: string, socket: Mount, spec: SandboxSpec): RunningSandbox {
  const workspace = realpathSync(join(folder, "workspace"));
  const box = startBox({
    ...host,
    folder,
    role: "agent",
    mounts: [
      ...systemMounts(folder),
      ...runnerMounts(),
      ...harnessMounts(spec.launch, host.harnessDir),
      socket,
      { kind: spec.readOnlyWorkspace ? "read" : "write", source: workspace, target: INSIDE.workspace },
      { kind: "write", source: realpathSync(join(folder, "output")), target: INSIDE.output },
    ],
    limits: spec.limits,
    workingDirectory: INSIDE.workspace,
    command: RUNNER_COMMAND,
    maxOutputBytes: MAX_REPORT_BYTES,
    onStderr: createLogWriter(folder),
  });
  box.stdin.write(`${JSON.stringify(spec.launch)}\n`);
  return {
    exited: box.ended.then((end) => exitOf(end, spec)),
    stop: async () => {
      box.stop();
      await box.ended;
    },
  };
}
