import { realpathSync } from "node:fs";
import { join } from "node:path";
import { ENVIRONMENT, INSIDE, RUNNER_COMMAND } from "../layout.ts";
import { createLogWriter } from "../log.ts";
import { MAX_REPORT_BYTES } from "../outcome.ts";
import type { SandboxSpec } from "../provider.ts";
import type { BoxOptions } from "./box.ts";
import { harnessMounts } from "./harnesses.ts";
import { type BubblewrapOptions, type Host, socketMount } from "./host.ts";
import { type Mount, systemMounts } from "./mounts.ts";
import { runnerMounts } from "./programs.ts";
import { toolchainsFor } from "./toolchains.ts";

/** A box in which the runner starts. Setup's commands and the agent have the same one, so that each finds the same. */
export type Stage = BoxOptions & Required<Pick<BoxOptions, "onStderr">>;

/** Programs that setup installs for its user. They come last, so that none takes the name of a command that a rule allows. */
const OWN_PROGRAMS = `${INSIDE.home}/.local`;

/** Throws if the worker cannot give what the run needs. */
export function setStage(options: BubblewrapOptions, host: Host, folder: string, spec: SandboxSpec): Stage {
  const own = (kind: "read" | "write", name: string, target: string): Mount => ({
    kind,
    source: realpathSync(join(folder, name)),
    target,
  });
  const toolchains = toolchainsFor(options.toolchains ?? [], [...options.hide, options.root]);
  return {
    ...host,
    folder,
    role: "agent",
    mounts: [
      ...systemMounts(folder),
      ...toolchains.mounts,
      ...runnerMounts(),
      ...harnessMounts(spec.launch, host.harnessDir),
      socketMount(options, host),
      own(spec.readOnlyWorkspace ? "read" : "write", "workspace", INSIDE.workspace),
      own("write", "output", INSIDE.output),
      ...(spec.skills?.length ? [own("read", "skills", INSIDE.skills)] : []),
      ...(spec.setup ? [own("write", "home", INSIDE.home)] : []),
    ],
    environment: {
      PATH: [...toolchains.path, ENVIRONMENT.PATH, ...(spec.setup ? [`${OWN_PROGRAMS}/bin`] : [])].join(":"),
    },
    limits: spec.limits,
    workingDirectory: INSIDE.workspace,
    command: RUNNER_COMMAND,
    maxOutputBytes: MAX_REPORT_BYTES,
    onStderr: createLogWriter(folder),
  };
}
