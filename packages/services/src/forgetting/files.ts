import { mkdir, open, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Id, Sha256 } from "@remit/contracts";
import { runs, type Tenant, type TenantDb } from "@remit/db";
import { and, eq, isNotNull } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { lockPlaces } from "../hosting/places.ts";
import { discardUnused } from "../hosting/storage.ts";
import type { Platform } from "../platform/platform.ts";
import { namesIn } from "../storage/folder.ts";
import { lockForgetting } from "./erased.ts";

// A file cannot be deleted in a transaction. So an erasure first leaves an empty note, named for a blob's digest or a
// repository's id, and the file goes after the commit. A note outlasts a crash, and does no harm after a rollback.

/** A query takes only so many parameters. */
const MOST_AT_ONCE = 1000;

function notesOf({ settings }: Platform, orgId = ""): string {
  return join(settings.dataDir, "erasing", orgId);
}

/** An erasure calls it under `lockForgetting`, which keeps a sweep from acting on a note before the commit. */
export async function noteFiles(platform: Platform, { orgId }: Tenant, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const folder = notesOf(platform, orgId);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of new Set(names)) await writeFile(join(folder, name), "", { mode: 0o600 });
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** False while a run may be reading it. */
async function dropCache({ settings }: Platform, db: TenantDb, repositoryId: string): Promise<boolean> {
  await lockPlaces(db);
  const reading = and(eq(runs.repositoryId, repositoryId), isNotNull(runs.leaseId));
  if ((await db.select({ id: runs.id }).from(runs).where(reading).limit(1)).length > 0) return false;
  for (const folder of ["sources", "setups"]) {
    await rm(join(settings.dataDir, folder, db.orgId, repositoryId), { recursive: true, force: true, maxRetries: 3 });
  }
  return true;
}

async function sweep(platform: Platform, tenant: Tenant): Promise<void> {
  const folder = notesOf(platform, tenant.orgId);
  const names = await namesIn(folder);
  const settle = (work: (db: TenantDb) => Promise<string[]>): Promise<void> =>
    platform.database.withTenant(tenant, async (db) => {
      await lockForgetting(db);
      for (const name of await work(db)) await rm(join(folder, name), { force: true });
    });

  const digests = names.filter((name) => Sha256.safeParse(name).success);
  while (digests.length > 0) {
    const some = digests.splice(0, MOST_AT_ONCE);
    await settle((db) => discardUnused(platform, db, some).then(() => some));
  }
  for (const id of names.filter((name) => Id.safeParse(name).success)) {
    await settle(async (db) => ((await dropCache(platform, db, id)) ? [id] : []));
  }
}

/** Never rejects: the erasure has committed, and a worker tries again. */
export function sweepFiles(platform: Platform, tenant: Tenant): Promise<void> {
  return sweep(platform, tenant).catch((error: unknown) =>
    platform.log.error({ err: error, org: tenant.orgId }, "an erased run's files could not be deleted yet"),
  );
}

export async function sweepAllFiles(platform: Platform): Promise<void> {
  for (const org_id of await namesIn(notesOf(platform))) {
    if (Id.safeParse(org_id).success) await sweepFiles(platform, tenantOfSweep({ org_id }));
  }
}
