import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type BoxLimits, SPARE_PROCESSES } from "../boxes/engine.ts";

export interface CgroupPlan {
  folder: string;
  /** Written in order. */
  settings: Record<string, number>;
  /** Absent where the kernel does not account for swap. */
  optional: Record<string, number>;
}

/** The folder of this process's own cgroup in a v1 controller's hierarchy, or in the v2 hierarchy for "". */
function ownCgroup(controller: string, membership: string, mountinfo: string): string | undefined {
  const own = membership
    .split("\n")
    .map((line) => /^\d+:([^:]*):(.*)$/.exec(line))
    .find((match) => match?.[1]?.split(",").includes(controller))?.[2];
  if (own === undefined) return undefined;
  for (const line of mountinfo.split("\n")) {
    const [, , , root = "", mountPoint = ""] = line.split(" ");
    const [type, , options = ""] = line.split(" - ")[1]?.split(" ") ?? [];
    const matches = controller ? type === "cgroup" && options.split(",").includes(controller) : type === "cgroup2";
    if (matches && !relative(root, own).startsWith("..")) return join(mountPoint, relative(root, own));
  }
  return undefined;
}

function delegatesLimits(folder: string): boolean {
  const file = join(folder, "cgroup.subtree_control");
  const controllers = existsSync(file) ? readFileSync(file, "utf8").split(/\s/) : [];
  return controllers.includes("memory") && controllers.includes("pids");
}

/** The cgroups that would hold these limits; none when this machine has no place for them. */
export function planCgroups(
  name: string,
  { memoryBytes, processes }: BoxLimits,
  membership: string = readFileSync("/proc/self/cgroup", "utf8"),
  mountinfo: string = readFileSync("/proc/self/mountinfo", "utf8"),
): CgroupPlan[] {
  const [memory, pids, unified] = ["memory", "pids", ""].map((each) => ownCgroup(each, membership, mountinfo));
  if (memory && pids) {
    return [
      {
        folder: join(memory, name),
        settings: { "memory.limit_in_bytes": memoryBytes },
        optional: { "memory.memsw.limit_in_bytes": memoryBytes, "memory.swappiness": 0 },
      },
      { folder: join(pids, name), settings: { "pids.max": processes + SPARE_PROCESSES }, optional: {} },
    ];
  }
  // A v2 cgroup that holds processes cannot limit children, unless it is the root, so the new one is usually a sibling.
  const parent = unified && [unified, dirname(unified)].find(delegatesLimits);
  if (!parent) return [];
  const settings = { "memory.max": memoryBytes, "pids.max": processes + SPARE_PROCESSES };
  return [{ folder: join(parent, name), settings, optional: { "memory.swap.max": 0 } }];
}

/** False when this account may not make or join the cgroups. */
export function enterCgroups(plans: CgroupPlan[], pid: number): boolean {
  try {
    for (const { folder, settings, optional } of plans) {
      mkdirSync(folder);
      const present = Object.entries(optional).filter(([file]) => existsSync(join(folder, file)));
      for (const [file, value] of [...Object.entries(settings), ...present, ["cgroup.procs", pid] as const]) {
        writeFileSync(join(folder, file), String(value), { flag: "r+" });
      }
    }
    return plans.length > 0;
  } catch {
    return false;
  }
}

export function cgroupLimitPassed(folders: string[], { processes }: BoxLimits): "memory" | "processes" | null {
  const read = (name: string): string =>
    folders
      .map((folder) => {
        try {
          return readFileSync(join(folder, name), "utf8");
        } catch {
          return "";
        }
      })
      .join("");
  if (/^oom_kill [1-9]/m.test(read("memory.events") + read("memory.oom_control"))) return "memory";
  return /^max [1-9]/m.test(read("pids.events")) || Number(read("pids.current")) > processes ? "processes" : null;
}

export async function removeCgroup(folder: string): Promise<void> {
  for (let tries = 250; existsSync(folder); tries--) {
    try {
      rmdirSync(folder);
    } catch (error) {
      // It stays busy for a moment after its last process has exited.
      if (tries === 0) throw error;
      await sleep(20);
    }
  }
}
