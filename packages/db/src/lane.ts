import { BY_KEYS, type Connections, entering, type Outgoing, type Rows, type SendWhole } from "./connections.ts";
import { wasRefused } from "./errors.ts";
import type { Tenant } from "./tenant.ts";

interface Waiting {
  tenant: Tenant;
  statements: readonly Outgoing[];
  resolve(this: void, answers: Rows[] | Promise<Rows[]>): void;
  reject(this: void, error: unknown): void;
}

const MOST_AT_ONCE = 24;
/** With more than this under way, PostgreSQL spends more on waking, switching and committing than on the work. */
const MOST_ALONE = 3;
/** A group that would wait longer for a lock breaks up, so it holds nobody else up, and cannot deadlock. */
const IMPATIENT: Outgoing = { text: "select set_config('lock_timeout', '20ms', true)", params: [] };

/**
 * Sends each whole transaction by itself while few are under way. Beyond that they go in groups, one group at a time,
 * which share a round trip and a commit. Each member still runs under its own tenant, and gets only its own rows.
 */
export function openLane(connections: Connections): SendWhole {
  const waiting: Waiting[] = [];
  let [alone, isBusy] = [0, false];

  async function sendGroup(group: Waiting[]): Promise<void> {
    try {
      const all = group.flatMap(({ tenant, statements }) => [entering(tenant), ...statements]);
      const answers = (await connections.sendOnce("lane", [BY_KEYS, IMPATIENT, ...all])).slice(2);
      // Only once the next group has left, so that PostgreSQL works on it while these go on.
      setImmediate(() => {
        for (const { statements, resolve } of group) resolve(answers.splice(0, statements.length + 1).slice(1));
      });
    } catch (error) {
      // If nothing was committed, each can find out for itself whether it was at fault.
      for (const { tenant, statements, resolve, reject } of group) {
        if (wasRefused(error)) resolve(connections.sendWhole(tenant, statements));
        else reject(error);
      }
    }
  }

  async function drain(): Promise<void> {
    isBusy = true;
    while (waiting.length > 0) await sendGroup(waiting.splice(0, MOST_AT_ONCE));
    isBusy = false;
  }

  return (tenant, statements) => {
    if (alone < MOST_ALONE && !isBusy) {
      alone++;
      return connections.sendWhole(tenant, statements).finally(() => alone--);
    }
    return new Promise((resolve, reject) => {
      waiting.push({ tenant, statements, resolve, reject });
      if (!isBusy) void drain();
    });
  };
}
