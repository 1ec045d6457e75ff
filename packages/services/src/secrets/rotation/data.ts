import { dataKeys, type TenantDb } from "@remit/db";
import { gte, sql } from "drizzle-orm";
import { type Principal, transact, type Work } from "../../operation/transact.ts";
import { operatorOf } from "../../organisations/operator.ts";
import type { Platform } from "../../platform/platform.ts";
import { addDataKey, newestVersion } from "../data-keys.ts";
import { sealingIn, tryLock } from "../locks.ts";
import { changeState, readState } from "../state.ts";
import { createVault } from "../vault.ts";
import { inEachOrganisation, type OrgOutcome, type Rotated } from "./each.ts";
import { probeRoot } from "./probe.ts";
import { lockCredentials } from "./reseal.ts";
import { alone, whenFree } from "./turns.ts";

export interface DataRotation {
  /** It finished a rotation that had been cut short. */
  resumed: boolean;
  organisations: OrgOutcome[];
}

/** False if it had to give way. An organisation whose key is from `since` or later keeps it. */
async function addVersion(work: Work, since: Date | undefined): Promise<Rotated | false> {
  const { db, platform, audit } = work;
  const last = await newestVersion(db);
  const fresh = since ? await db.select().from(dataKeys).where(gte(dataKeys.createdAt, since)) : [];
  if (last === 0 || fresh.length > 0) return { version: last, resealed: 0 };

  const credentials = (await tryLock(db, sealingIn(db))) && (await lockCredentials(work));
  if (!credentials) return false;
  const rotated = { version: last + 1, resealed: credentials.length };
  await addDataKey(db, platform.roots, rotated.version);
  for (const reseal of credentials) await reseal();
  audit({ type: "keys.rotated", payload: { what: "data", ...rotated } });
  return rotated;
}

function rotateOne(platform: Platform, operator: Principal, since?: Date): Promise<Rotated> {
  return whenFree("A connection or a provider", () => {
    // A key whose transaction rolls back must stay in no cache, since the next one gets the same version.
    const vault = createVault(platform.roots, 60);
    return transact({ ...platform, vault }, operator, (work) => addVersion(work, since));
  });
}

async function databaseTime(db: TenantDb): Promise<string> {
  const [row] = await db.execute<{ ms: string }>(sql`select floor(extract(epoch from clock_timestamp()) * 1000) as ms`);
  return new Date(Number(row?.ms)).toISOString();
}

/** For the operator, on the host. Each organisation's new key, its credentials and its event commit together. */
export function rotateDataKeys(
  platform: Platform,
  { slug, reason }: { slug?: string | undefined; reason?: string | undefined },
): Promise<DataRotation> {
  const { dataDir } = platform.settings;
  return alone(platform, async (db) => {
    const { root, resealingSince: begun } = readState(dataDir);
    await probeRoot(platform.roots, root);
    if (slug !== undefined) {
      const rotated = await rotateOne(platform, { ...(await operatorOf(platform, slug)), reason });
      return { resumed: false, organisations: [{ slug, ...rotated }] };
    }
    const since = begun ?? (await databaseTime(db));
    changeState(dataDir, { resealingSince: since });
    const organisations = await inEachOrganisation(platform, reason, (operator) =>
      rotateOne(platform, operator, new Date(since)),
    );
    changeState(dataDir, { resealingSince: undefined });
    return { resumed: begun !== undefined, organisations };
  });
}
