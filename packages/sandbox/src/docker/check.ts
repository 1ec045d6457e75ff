import type Docker from "dockerode";
import { describeEnd, succeeded } from "../boxes/end.ts";
import { checkBy } from "../boxes/probe.ts";
import { requireWalls, SHOW_WALLS } from "../boxes/walls.ts";
import type { DockerOptions } from "../options.ts";
import { type SandboxCheck, SandboxError } from "../provider.ts";
import { asSandboxError, LABEL } from "./client.ts";
import { type Dock, dockerPlace } from "./place.ts";

const PROBE =
  'git --version; tar --version; find /tmp; du --inodes /tmp; node -e "process.features.typescript || process.exit(1)"';
/** No sandbox can have this id. A probe has no volume, so any number of them can share it. */
const PROBE_ID = "_check";
const PROBE_MS = 60_000;
const NO_TOOLCHAINS = "REMIT_TOOLCHAINS has no effect under Docker. List images in REMIT_SANDBOX_IMAGES.";

interface EngineInfo {
  OSType: string;
  MemoryLimit: boolean;
  PidsLimit: boolean;
  SecurityOptions: string[] | null;
  Runtimes: Record<string, unknown>;
}

/** An engine that cannot hold a limit only warns, and runs the container without. This only reads. */
export async function requireFitEngine(docker: Docker, { runtime }: Pick<DockerOptions, "runtime">): Promise<void> {
  const { OSType, MemoryLimit, PidsLimit, SecurityOptions, Runtimes } = (await docker.info()) as EngineInfo;
  if (OSType !== "linux") throw new SandboxError(`Docker runs ${OSType} containers.`, "Switch it to Linux containers.");
  if (!MemoryLimit || !PidsLimit) {
    const fix = "Give it the memory and pids controllers. Without root, that needs cgroup v2 and systemd.";
    throw new SandboxError("Docker cannot limit a container's memory and processes.", fix);
  }
  if (!SecurityOptions?.some((option) => option.startsWith("name=seccomp") && !option.includes("unconfined"))) {
    throw new SandboxError("Docker filters no system calls.", "Start it with its default seccomp profile.");
  }
  if (runtime && !(runtime in Runtimes)) {
    throw new SandboxError(`Docker has no runtime named ${runtime}.`, "Install it, or correct REMIT_DOCKER_RUNTIME.");
  }
}

/** A worker that is killed during its check leaves the container. A younger one may be another worker's. */
export async function removeOldProbes(docker: Docker, installId: string, age = "10m"): Promise<void> {
  const label = [`${LABEL.install}=${installId}`, `${LABEL.sandbox}=${PROBE_ID}`];
  // The engine refuses while anyone else is pruning.
  await docker.pruneContainers({ filters: { label, until: [age] } }).catch(() => {});
}

async function probe(dock: Dock): Promise<void> {
  await requireFitEngine(await dock.engine(), dock.options);
  await removeOldProbes(await dock.engine(), dock.options.installId);
  const end = await dockerPlace(dock, PROBE_ID, dock.options.root).startChore({
    role: "git",
    areas: [],
    limits: { memoryBytes: 1024 ** 3, processes: 256, tempBytes: 1024 ** 2 },
    command: ["/bin/sh", "-ec", `${PROBE}\n${SHOW_WALLS}`],
    maxOutputBytes: 1024 ** 2,
    timeoutMs: PROBE_MS,
  }).ended;
  if (succeeded(end)) return requireWalls(end.stdout.toString(), { hasOwnKernel: Boolean(dock.options.runtime) });
  throw (
    end.fault ??
    new SandboxError(
      `A program did not run in the sandbox: ${describeEnd(end)}.`,
      "REMIT_DOCKER_BASE_IMAGE needs Node 24 in /usr/local, bash, git and the GNU tools.",
    )
  );
}

export function checkDocker(dock: Dock): Promise<SandboxCheck> {
  const warnings = dock.options.toolchains?.length ? [NO_TOOLCHAINS] : [];
  return checkBy(() => probe(dock).then(() => warnings), asSandboxError);
}
