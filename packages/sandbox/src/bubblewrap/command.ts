import { type BoxLimits, SPARE_PROCESSES } from "../boxes/engine.ts";
import { AGENT_UID, ENVIRONMENT, INSIDE } from "../layout.ts";
import { exposedPaths, type Mount } from "./mounts.ts";
import { dropRoot, isOpenToAll, isRoot } from "./root.ts";

export interface BoxPlan {
  bwrap: string;
  mounts: Mount[];
  /** Host folders that stay out of sight even when a mount contains them. */
  hide: string[];
  limits: BoxLimits;
  /** For the sandbox's own files, which are the only ones that its user namespace has rights over. */
  opensClosedFolders?: boolean;
  environment?: Record<string, string>;
  workingDirectory: string;
  command: string[];
}

export const DESCRIPTOR = { go: 3, info: 4, seccomp: 5 } as const;

const SHARED_MEMORY_BYTES = 64 * 1024 * 1024;
const MOUNT_FLAG = { read: "--ro-bind", write: "--bind", link: "--symlink" };

const ISOLATION = [
  ["--unshare-all", "--unshare-user", "--disable-userns"],
  ["--uid", String(AGENT_UID), "--gid", String(AGENT_UID), "--cap-drop", "ALL"],
  ["--seccomp", String(DESCRIPTOR.seccomp)],
  ["--hostname", "sandbox", "--new-session", "--die-with-parent"],
].flat();

// Set inside the user namespace, where the kernel counts this sandbox's processes alone.
const WITH_LIMITS =
  'ulimit -c 0; ulimit -u "$0" 2> /dev/null; ulimit -f "$1" 2> /dev/null; shift; umask 022; exec "$@"';

// Waits until the worker has recorded this process and put it in its cgroups. Every later step replaces the process.
const WHEN_TOLD = `read -r _ <&${DESCRIPTOR.go} && exec "$@" ${DESCRIPTOR.go}<&-`;

/** Arguments that change nothing, by which a box's own processes can be found. */
export function markOf(name: string): string[] {
  return ["--unsetenv", name];
}

/** The arguments for /bin/sh that run the plan's command in a sandbox. */
export function boxArguments(plan: BoxPlan, name: string): string[] {
  const root = isRoot();
  const { prefix, bwrap, mounts } = root ? dropRoot(plan.bwrap, plan.mounts) : { ...plan, prefix: [] };
  // Bubblewrap cannot mount over a path that the sandbox cannot reach, and has no need to.
  const hidden = exposedPaths(plan.mounts, plan.hide).filter(
    (path) => !root || !path.startsWith("/usr/") || isOpenToAll(path),
  );
  const { processes, diskBytes } = plan.limits;
  const fileLimit = diskBytes ? String(Math.ceil(diskBytes / 1024)) : "hard";
  return [
    ["-c", WHEN_TOLD, "sh", ...prefix],
    // Bubblewrap's own environment can be read from inside, as that of process 1.
    ["env", "-i", bwrap, ...ISOLATION, "--info-fd", String(DESCRIPTOR.info), ...markOf(name)],
    plan.opensClosedFolders ? ["--cap-add", "CAP_DAC_OVERRIDE"] : [],
    ["--proc", "/proc", "--dev", "/dev", "--size", String(SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"],
    ["--size", String(plan.limits.tempBytes), "--tmpfs", "/tmp", "--dir", INSIDE.home],
    ...mounts.map(({ kind, source, target }) => [MOUNT_FLAG[kind], source, target]),
    ...hidden.map((path) => ["--tmpfs", path, "--remount-ro", path]),
    ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", plan.workingDirectory],
    ...Object.entries({ ...ENVIRONMENT, ...plan.environment }).map(([name, value]) => ["--setenv", name, value]),
    ["--", "/bin/bash", "--norc", "-c", WITH_LIMITS, String(processes + SPARE_PROCESSES), fileLimit, ...plan.command],
  ].flat();
}
