import type { RedactionPattern, RunSpec } from "@remit/contracts";
import type { EnvelopeKeys } from "@remit/core";
import { organisations, prepare, runs, type Tenant } from "@remit/db";
import { eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { connectionIdsOf, connectionsWithIds } from "../connections/bind.ts";
import type { ConnectionRow } from "../connections/read.ts";
import type { Platform } from "../platform/platform.ts";
import { mayAct } from "../runs/rows.ts";
import { specOf } from "./specs.ts";

/** What a run's token was found to give. Its secrets are still sealed. */
export interface Pass {
  spec: RunSpec;
  startedBy: string;
  envelope: EnvelopeKeys | null;
  patterns: RedactionPattern[];
  connections: ConnectionRow[];
  stamp: string;
}

/** For a query of `runs`. It changes whenever the pass would, since a row's `xmin` changes with the row. */
export function stampOf(connectionIds: SQL): SQL<string> {
  return sql<string>`concat_ws(' ', runs.token_hash, (select xmin from organisations),
    array(select xmin from connections c where c.id = any(${connectionIds}) order by c.id))`;
}

const runWithToken = prepare<{ id: string; tokenHash: string; connectionIds: string[] }>()((db, slot) =>
  db
    .select({
      ...getTableColumns(runs),
      patterns: organisations.redactionPatterns,
      stamp: stampOf(slot("connectionIds")),
    })
    .from(runs)
    .innerJoin(organisations, eq(organisations.id, runs.orgId))
    .where(sql`${runs.id} = ${slot("id")} and ${runs.tokenHash} = ${slot("tokenHash", runs.tokenHash)}`),
);

/** By the token's hash. Nothing tells a gateway that a run has ended, so each is kept only for a while. */
const passes = new LRUCache<string, Pass>({ max: 10_000, ttl: 10 * 60_000, ttlAutopurge: true });

/** As it was when it was last read. Nothing may rest on it until its stamp has been compared. */
export function lastPass(tokenHash: string): Pass | undefined {
  return passes.get(tokenHash);
}

/** Null unless the token is that of a run that is live and has not been told to stop. */
export async function readPass(
  { database }: Platform,
  tenant: Tenant,
  id: string,
  tokenHash: string,
): Promise<Pass | null> {
  const spec =
    passes.get(tokenHash)?.spec ??
    (await database.withTenant(tenant, async (db) => {
      const [run] = await db.run(runWithToken({ id, tokenHash, connectionIds: [] }));
      return run && mayAct(run) ? specOf(db, id) : undefined;
    }));
  if (!spec) return null;
  const ids = connectionIdsOf(spec);
  // The stamp is read first, so it is never newer than the rows that it stands for.
  const [[run], connections] = await database.atOnce(
    tenant,
    runWithToken({ id, tokenHash, connectionIds: ids }),
    connectionsWithIds({ ids }),
  );
  if (!run || !mayAct(run)) {
    passes.delete(tokenHash);
    return null;
  }
  const { startedBy, envelope, patterns, stamp } = run;
  const pass = { spec, startedBy, envelope, patterns, connections, stamp };
  passes.set(tokenHash, pass);
  return pass;
}
