import { type Append, appendingBatch } from "./append.ts";
import type { Connections } from "./connections.ts";
import { wasRefused } from "./errors.ts";
import type { Tenant } from "./tenant.ts";

interface Waiting {
  append: Append;
  resolve(this: void): void;
  reject(this: void, error: unknown): void;
}

/** While one group commits, the next is on its way. */
const GROUPS_AT_ONCE = 2;
const MOST_IN_A_GROUP = 16;

function batchOf(some: readonly Waiting[]): string {
  return `[${some.flatMap(({ append }) => append.batch.slice(1, -1) || []).join()}]`;
}

/**
 * Gives the function that commits an append in a transaction of its own. Those of one tenant that arrive together share
 * the transaction, and so one write to disk. Each caller waits for that commit.
 */
export function groupAppends(connections: Connections): (tenant: Tenant, append: Append) => Promise<void> {
  const lines = new Map<string, { waiting: Waiting[]; busy: number }>();

  /** It waits for the stream. If these are refused together, each is tried alone, so that only the faulty one fails. */
  async function commitToOne(tenant: Tenant, stream: string, some: Waiting[]): Promise<void> {
    try {
      await connections.sendWhole(tenant, [appendingBatch(stream, batchOf(some))]);
      for (const { resolve } of some) resolve();
    } catch (error) {
      if (some.length > 1 && wasRefused(error)) for (const one of some) await commitToOne(tenant, stream, [one]);
      else for (const { reject } of some) reject(error);
    }
  }

  /** A stream that is new, sealed or locked is committed apart, so that the rest never wait for it or deadlock. */
  async function commit(tenant: Tenant, group: Waiting[]): Promise<void> {
    const byStream = Map.groupBy(group, ({ append }) => append.stream);
    let written: string[] = [];
    try {
      const params = [[...byStream.keys()], batchOf(group)];
      const [rows] = await connections.sendWhole(tenant, [{ text: "select append_to_free_streams($1, $2)", params }]);
      written = rows?.[0]?.[0] as string[];
    } catch (error) {
      if (!wasRefused(error)) return group.forEach(({ reject }) => reject(error));
    }
    for (const [stream, some] of byStream) {
      if (written.includes(stream)) for (const { resolve } of some) resolve();
      else void commitToOne(tenant, stream, some);
    }
  }

  async function drain(tenant: Tenant, line: { waiting: Waiting[]; busy: number }): Promise<void> {
    do {
      // Lets those who were just answered join the next group.
      await new Promise(setImmediate);
      if (line.waiting.length > 0) await commit(tenant, line.waiting.splice(0, MOST_IN_A_GROUP));
    } while (line.waiting.length > 0);
    if (--line.busy === 0) lines.delete(tenant.orgId);
  }

  return (tenant, append) =>
    new Promise((resolve, reject) => {
      const line = lines.get(tenant.orgId) ?? { waiting: [], busy: 0 };
      lines.set(tenant.orgId, line);
      line.waiting.push({ append, resolve, reject });
      if (line.busy === GROUPS_AT_ONCE) return;
      line.busy++;
      void drain(tenant, line);
    });
}
