import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const RECORD = "server.pid";
const ORPHAN_STOP_MS = 30_000;

/** A process id alone is not an identity, because ids are reused. */
function inspect(pid: number): { identity: string; parent: number } | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (fields[0] === "Z") return null;
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return { identity: `${boot}/${fields[19]}`, parent: Number(fields[1]) };
  } catch {
    return null;
  }
}

export function recordServer(dir: string, pid: number): void {
  const server = inspect(pid);
  if (server) writeFileSync(join(dir, RECORD), `${pid} ${process.pid} ${server.identity}`, { mode: 0o600 });
}

/** Makes sure that the server last started in `dir` is gone, and returns the process id that it had. */
export async function stopOrphan(name: string, dir: string): Promise<number | null> {
  if (!existsSync(join(dir, RECORD))) return null;
  const [server, launcher, identity] = readFileSync(join(dir, RECORD), "utf8").split(" ");
  if (!identity) return null;
  const pid = Number(server);
  const deadline = Date.now() + ORPHAN_STOP_MS;
  let signalled = false;
  for (let found = inspect(pid); found?.identity === identity; found = inspect(pid)) {
    if (found.parent === Number(launcher)) {
      throw new Error(`${name} in ${dir} is in use by process ${launcher}. Stop it, or use another data folder.`);
    }
    if (Date.now() > deadline) throw new Error(`An earlier ${name} in ${dir} (process ${pid}) does not stop.`);
    if (!signalled) {
      signalled = true;
      try {
        process.kill(pid, "SIGINT");
      } catch {
        continue;
      }
    }
    await sleep(20);
  }
  return pid;
}
