import { AGENT_UID } from "../layout.ts";
import { SandboxError } from "../provider.ts";

/** Prints what a box can see of its own walls. */
export const SHOW_WALLS = `
  grep -E '^(Uid|CapEff|NoNewPrivs|Seccomp):' /proc/self/status
  sed 1d /proc/net/route | grep -v '^lo\\s' | sed 's/^/Route: /'
  grep '^[^ ]* / ' /proc/mounts | tail -n 1 | cut -d ' ' -f 4 | sed 's/^/Root: /'`;

const WALLS: [lack: string, holds: (shown: string) => boolean, ofKernel?: true][] = [
  ["runs as another user than its own", (shown) => new RegExp(`^Uid:\\s+${AGENT_UID}\\s`, "m").test(shown)],
  ["has capabilities", (shown) => /^CapEff:\s+0+$/m.test(shown)],
  ["has a route to a network", (shown) => !/^Route:/m.test(shown)],
  ["can write to its root", (shown) => /^Root: ro\b/m.test(shown)],
  ["can gain privileges", (shown) => /^NoNewPrivs:\s+1$/m.test(shown), true],
  ["has no filter of system calls", (shown) => /^Seccomp:\s+2$/m.test(shown), true],
];

/** A runtime with a kernel of its own, such as gVisor, does not show what the host's kernel does to it. */
export function requireWalls(shown: string, { hasOwnKernel = false } = {}): void {
  const lacks = WALLS.filter(([, holds, ofKernel]) => !(ofKernel && hasOwnKernel) && !holds(shown)).map(
    ([lack]) => lack,
  );
  if (lacks.length === 0) return;
  throw new SandboxError(
    `A sandbox is not as it was asked for: it ${lacks.join(", and ")}.`,
    "Look for a wrapper, a plugin or a setting that changes how sandboxes are started.",
  );
}
