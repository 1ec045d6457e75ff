import { type Fault, type Log, RemitError, routes, type SignedCheckpoint } from "@remit/contracts";
import { can } from "@remit/core";
import { consistencyPath, inclusionPath, parseCheckpoint, toBase64, trustFrom } from "@remit/core/log";
import { checkpoints, logLeaves, logStates, type TenantDb } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { highestFirst, mapPage } from "../operation/paging.ts";
import { handoversOf } from "./keys.ts";
import { readLeaves } from "./leaves.ts";
import { extendLog, signAll } from "./sign.ts";
import { type CheckpointRow, latestCheckpoint } from "./state.ts";
import { readHashes } from "./tree.ts";

function viewCheckpoint({ note, size, createdAt }: CheckpointRow): SignedCheckpoint {
  const { origin = "", root = new Uint8Array() } = parseCheckpoint(note) ?? {};
  return { origin, size, root: toBase64(root), signed_at: createdAt.toISOString(), note };
}

/** It may be of another team's run. */
function withoutDetail({ code }: Fault): Fault {
  return { code, message: "Someone with ledger:read can see where.", stream: null, seq: null, line: null };
}

/** `wanted`, or else the size of the latest checkpoint. No proof reaches past that. */
async function signedSize(db: TenantDb, name: string, wanted?: number): Promise<number> {
  const size = (await latestCheckpoint(db))?.size ?? 0;
  if (wanted === undefined || wanted <= size) return wanted ?? size;
  throw new RemitError("invalid_input", `${name}: must be at most ${size}, the size of the latest checkpoint.`);
}

export const getLog = defineOperation({
  ...routes.getLog,
  // The signer looks for itself, so that the answer is not only what the database says of it.
  prepare: (platform, { tenant }) => extendLog(platform, tenant),
  async handle({ db, caller }, _input, { key, keys, refusal, head }): Promise<Log> {
    const [state] = await db.select().from(logStates);
    const row = await latestCheckpoint(db);
    const check = state?.selfCheck ?? null;
    const handovers = handoversOf(keys);
    return {
      key,
      earlier_keys: (await trustFrom([key], handovers)).earlier,
      handovers,
      checkpoint: row ? viewCheckpoint({ ...row, ...(head && { note: head.note, size: head.size }) }) : null,
      refusal,
      self_check: check && {
        ...check,
        faults: can(caller.grants, "ledger:read") ? check.faults : check.faults.map(withoutDetail),
      },
      self_check_due: !state || state.checkDueAt <= new Date() || state.checkingUntil !== null,
    };
  },
});

export const getCheckpoint = defineOperation({
  ...routes.getCheckpoint,
  prepare: (platform, { tenant }) => signAll(platform, tenant),
  handle: async (_context, _input, { note }) => new Blob([note]).stream(),
});

export const listCheckpoints = defineOperation({
  ...routes.listCheckpoints,
  async handle({ db }, query) {
    const paging = highestFirst(query, checkpoints.number);
    const rows = await db
      .select()
      .from(checkpoints)
      .where(paging.after)
      .orderBy(...paging.order)
      .limit(paging.limit);
    return mapPage(
      paging.page(rows, ({ number }) => number),
      viewCheckpoint,
    );
  },
});

export const proveInclusion = defineOperation({
  ...routes.proveInclusion,
  async handle({ db }, { stream, seq, size: wanted }) {
    const size = await signedSize(db, "size", wanted);
    const rows = await db
      .select()
      .from(logLeaves)
      .where(and(eq(logLeaves.stream, stream), eq(logLeaves.seq, seq)));
    const within = rows.filter((row) => row.position <= size);
    const { position } = found(within, `such event among the first ${size} of the log`);
    const nodes = [{ start: position - 1, end: position }, ...inclusionPath(position - 1, size)];
    const [leaf = "", ...proof] = (await readHashes(db, nodes)).map(toBase64);
    return { position, size, leaf_hash: leaf, proof };
  },
});

export const proveConsistency = defineOperation({
  ...routes.proveConsistency,
  async handle({ db }, { from, to: wanted }) {
    const to = await signedSize(db, "to", wanted);
    if (from > to) throw new RemitError("invalid_input", `from: must be at most ${to}, the size of the later tree.`);
    return { from, to, proof: (await readHashes(db, consistencyPath(from, to))).map(toBase64) };
  },
});

export const listLeaves = defineOperation({
  ...routes.listLeaves,
  async handle({ db }, { after, limit }) {
    const size = await signedSize(db, "after");
    const last = Math.min(size, after + limit);
    const leaves = after < last ? await readLeaves(db, after, last) : [];
    const items = leaves.map(({ position, stream, seq, hash }) => ({ position, stream, seq, hash }));
    return { items, next_cursor: last < size ? String(last) : null };
  },
});
