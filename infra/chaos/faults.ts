import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { type Cluster, type ServerName, SERVERS } from "./cluster.ts";
import { shuffled } from "./random.ts";

export const TARGETS = [...SERVERS, "Redis", "PostgreSQL"] as const;
export type Target = (typeof TARGETS)[number];

const RUNS_FOR_A_ROUND = 40;

/** Each round strikes every target once. */
export function planFaults(seed: number, runs: number): Target[] {
  const rounds = Math.max(1, Math.floor(runs / RUNS_FOR_A_ROUND));
  return Array.from({ length: rounds }, (_, round) => shuffled(seed, `faults ${round}`, TARGETS)).flat();
}

function saidBy(cluster: Cluster, name: ServerName, member: string): string {
  return new RegExp(`"${member}":"?([\\w-]+)`).exec(cluster.logOf(name))?.[1] ?? "";
}

function linkOf(path: string): string {
  try {
    return readlinkSync(path);
  } catch {
    return "";
  }
}

function socketsOf(pid: string): string[] {
  const folder = `/proc/${pid}/fd`;
  return readdirSync(folder).flatMap((name) => /^socket:\[(\d+)\]$/.exec(linkOf(`${folder}/${name}`))?.[1] ?? []);
}

/** A sandbox's connection belongs to that sandbox's network, so it is in none of the host's tables. */
function connectionsTo(pid: string): number {
  const before = socketsOf(pid);
  const tables = ["unix", "tcp", "tcp6"].map((name) => `/proc/net/${name}`).filter(existsSync);
  const onHost = new Set(tables.flatMap((file) => readFileSync(file, "utf8").split(/\s+/)));
  return socketsOf(pid).filter((inode) => before.includes(inode) && !onHost.has(inode)).length;
}

/** How many runs with a started agent depend on the target at this moment. */
export async function runsExposed(cluster: Cluster, target: Target): Promise<number> {
  if (target === "gateway 1" || target === "gateway 2") return connectionsTo(saidBy(cluster, target, "pid"));
  const worker = target === "Redis" || target === "PostgreSQL" ? "" : saidBy(cluster, target, "worker");
  const rows =
    await cluster.admin`select from runs r where status in ('running', 'awaiting_approval') and stop is null and (
    select p.canonical from events e join event_payloads p using (org_id, stream, seq)
    where e.org_id = r.org_id and e.stream = r.id and e.type = 'run.preparing' order by e.seq desc limit 1
  ) like ${`%${worker}%`}`;
  return rows.count;
}

/** Returns when the target is back, and says what was done. `earlier` is how often it has been struck. */
export async function strike(cluster: Cluster, target: Target, earlier: number): Promise<string> {
  if (target === "Redis") return cluster.flushRedis().then(() => "Flushed Redis");
  if (target !== "PostgreSQL") return cluster.kill(target).then(() => `Killed ${target}`);
  const crash = earlier % 2 === 0;
  await cluster.restartPostgres(crash);
  return crash ? "Crashed PostgreSQL" : "Restarted PostgreSQL";
}
