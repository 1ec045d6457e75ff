import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { removeCgroup } from "../limits/cgroup.ts";
import { markOf } from "./command.ts";

/** A process id alone is not an identity, because ids are reused. */
export interface ProcessRef {
  pid: number;
  birth: string | null;
}

/** What a box holds on the host, written down so that another process can release it. */
export interface BoxRecord {
  processes: ProcessRef[];
  cgroups: string[];
  /** The box's name, until its first process is known and among `processes`. */
  starting?: string;
}

const KILL_MS = 30_000;

function birth(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return fields[0] === "Z" ? null : `${boot}/${fields[19]}`;
  } catch {
    return null;
  }
}

export function processRef(pid: number): ProcessRef {
  return { pid, birth: birth(pid) };
}

export function saveRecord(file: string, record: BoxRecord): void {
  writeFileSync(`${file}.new`, JSON.stringify(record));
  renameSync(`${file}.new`, file);
}

async function findMarked(name: string): Promise<ProcessRef[]> {
  const mark = ["", ...markOf(name), ""].join("\0");
  const isMarked = async (pid: string): Promise<boolean> =>
    (await readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "")).includes(mark);
  const found: ProcessRef[] = [];
  for (const pid of await readdir("/proc")) {
    if (/^\d+$/.test(pid) && (await isMarked(pid))) found.push(processRef(Number(pid)));
  }
  return found;
}

async function killEach(processes: ProcessRef[]): Promise<void> {
  const deadline = Date.now() + KILL_MS;
  for (const ref of processes) {
    while (ref.birth !== null && birth(ref.pid) === ref.birth) {
      try {
        process.kill(ref.pid, "SIGKILL");
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
      }
      if (Date.now() > deadline) throw new Error(`Process ${ref.pid} of a sandbox does not end.`);
      await sleep(5);
    }
  }
}

/** The first process of a PID namespace is the last to end, so once it is gone the box is empty. */
export async function killProcesses({ processes, starting }: BoxRecord): Promise<void> {
  await killEach(processes);
  // If bubblewrap dies before it has named its child, as it does when its worker has gone, that child waits for ever.
  if (starting) await killEach(await findMarked(starting));
}

export async function release(file: string, record: BoxRecord): Promise<void> {
  await killProcesses(record);
  for (const folder of record.cgroups) await removeCgroup(folder);
  await rm(file, { force: true });
}

/** Releases every box recorded in the folder whose name starts with `role`. */
export async function releaseRecorded(folder: string, role = ""): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!name.startsWith(role) || !name.endsWith(".box")) continue;
    const file = join(folder, name);
    // Gone when its owner has just released it; empty after a power cut, which also ended what it named.
    const text = await readFile(file, "utf8").catch(() => "");
    if (text) await release(file, JSON.parse(text) as BoxRecord);
  }
}
