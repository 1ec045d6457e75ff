import { STALE_AFTER_DAYS } from "@remit/contracts";
import { count } from "@remit/core/report";
import { connections, logStates, type TenantDb } from "@remit/db";
import { isNull } from "drizzle-orm";
import { isStale } from "../connections/read.ts";
import { keyringOf, readStoredKeys } from "../log/keys.ts";
import { recall } from "../log/memory.ts";
import { latestCheckpoint, ownCheckpoint } from "../log/state.ts";
import { readBacklog } from "../operating/backlog.ts";
import { eachOrganisation } from "../organisations/operator.ts";
import type { Platform } from "../platform/platform.ts";
import { failed, ok, some, unverified, type Verdict } from "./finding.ts";

const MOST_LAG_SECONDS = 30;

/** What `look` gives for each organisation, after its slug. */
async function ofEach(platform: Platform, look: (db: TenantDb) => Promise<string[]>): Promise<string[]> {
  const found: string[] = [];
  for await (const { slug, tenant } of eachOrganisation(platform)) {
    for (const one of await platform.database.withTenant(tenant, look)) found.push(`${slug}${one}`);
  }
  return found;
}

async function logFault(platform: Platform, db: TenantDb): Promise<string[]> {
  const [state] = await db.select().from(logStates);
  if (state?.refusal) return [" (the signer has stopped)"];
  if (state?.selfCheck?.faults.length) return [" (its last self-check found faults)"];
  // In this order, since a rotation writes the key first.
  const row = await latestCheckpoint(db);
  const keyring = keyringOf(platform, db, (await recall(platform, db)).keys, await readStoredKeys(db));
  const isOwn = keyring.signer && (!row || (await ownCheckpoint(row.note, keyring)));
  return isOwn ? [] : [" (the keys here did not sign its checkpoint)"];
}

export async function signingVerdict(platform: Platform): Promise<Verdict> {
  const faulty = await ofEach(platform, (db) => logFault(platform, db));
  if (faulty.length > 0)
    return failed(`The log is not sound in ${some(faulty)}.`, "`remit audit verify` in that organisation says why.");
  const { unsignedSeconds } = await readBacklog(platform);
  if (unsignedSeconds > MOST_LAG_SECONDS) {
    return failed(
      `An event has waited ${Math.round(unsignedSeconds)} seconds to be signed.`,
      "Start a worker, or read its log.",
    );
  }
  const signed = await ofEach(platform, async (db) => ((await latestCheckpoint(db)) ? [""] : []));
  if (signed.length === 0)
    return unverified("Nothing has been signed yet.", "Create an organisation, and run this again.");
  return ok(`The keys here signed the newest checkpoint of ${count(signed.length, "log")}, and no event is overdue.`);
}

const inUse = (db: TenantDb): Promise<(typeof connections.$inferSelect)[]> =>
  db.select().from(connections).where(isNull(connections.archivedAt));

export async function secretsVerdict(platform: Platform): Promise<Verdict> {
  const stale = await ofEach(platform, async (db) => (await inUse(db)).filter(isStale).map(({ name }) => `/${name}`));
  if (stale.length === 0) return ok(`No connection's secret is over ${STALE_AFTER_DAYS} days old.`);
  return failed(
    `These secrets are over ${STALE_AFTER_DAYS} days old: ${some(stale)}.`,
    "Give each connection a new secret, or revoke it.",
  );
}
