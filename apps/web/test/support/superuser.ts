import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson } from "@remit/core";
import { GrowingTree, leafOf } from "@remit/core/log";
import type { Line } from "./evidence.ts";
import { rechain } from "./forge.ts";
import type { Org, Stack } from "./stack.ts";

const LEDGER = ["streams", "events", "event_payloads", "log_leaves", "log_keys", "checkpoints", "log_states"];

/** What the owner of the database can do to one organisation. */
export function superuser({ admin, platform }: Stack, org: Org) {
  const { orgId } = org.tenant;
  return {
    /** Changes a stream's events, and recomputes each hash of its chain. */
    async rewrite(stream: string, change: (events: Line[]) => void) {
      const { items } = await org.call("listRunEvents", { run_id: stream, limit: 1000 });
      change(items);
      rechain(items);
      for (const { seq, payload, payload_hash, prev_hash, hash } of items) {
        await admin`update events set payload_hash = decode(${payload_hash}, 'hex'), prev_hash = decode(${prev_hash}, 'hex'),
          hash = decode(${hash}, 'hex') where stream = ${stream} and seq = ${seq}`;
        await admin`update event_payloads set canonical = ${canonicalJson(payload)} where stream = ${stream} and seq = ${seq}`;
      }
      await admin`update streams set hash = decode(${items.at(-1)!.hash}, 'hex') where id = ${stream}`;
    },
    /** Recomputes each hash of the tree, and drops the checkpoints that would tell. */
    async replant() {
      const tree = new GrowingTree();
      const leaves = await admin`select position, encode(hash, 'hex') as hash
        from log_leaves join events using (org_id, stream, seq) where org_id = ${orgId} order by position`;
      for (const { position, hash } of leaves) {
        await admin`update log_leaves set hashes = ${Buffer.concat(tree.add(leafOf(hash)))}
          where org_id = ${orgId} and position = ${position}`;
      }
      await admin`delete from checkpoints where org_id = ${orgId}`;
    },
    /** Gives the function that restores it. */
    async backUp() {
      const schema = `backup_${randomBytes(4).toString("hex")}`;
      const each = (statement: (table: string) => string) => LEDGER.map(statement).join(";");
      const ours = `where org_id = '${orgId}'`;
      await admin.unsafe(
        `create schema ${schema}; ${each((table) => `create table ${schema}.${table} as select * from ${table} ${ours}`)}`,
      );
      return () =>
        admin.unsafe(`set local session_replication_role = replica;
          ${each((table) => `delete from ${table} ${ours}; insert into ${table} select * from ${schema}.${table}`)}`);
    },
    /** This takes the host as well. */
    wipeSignersMemory: () => rmSync(join(platform.settings.dataDir, "signer", orgId), { recursive: true }),
  };
}
