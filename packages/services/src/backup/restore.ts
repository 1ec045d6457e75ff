import { createReadStream, existsSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { copyIn, type Owner, runs } from "@remit/db";
import { isNull } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { systemActor, transact } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { cancel } from "../runs/cancel.ts";
import { lockRun } from "../runs/rows.ts";
import { KEPT_FOLDERS, type Manifest } from "./format.ts";

// Each step takes the folder that a backup was unpacked into.

const RESTORED = "Remit was restored from a backup that was taken before this run ended. It may have gone further.";

export async function restoreKeys(unpacked: string, dataDir: string): Promise<void> {
  for (const folder of KEPT_FOLDERS) {
    await rm(join(dataDir, folder), { recursive: true, force: true });
    if (existsSync(join(unpacked, folder))) await rename(join(unpacked, folder), join(dataDir, folder));
  }
}

/** The schema must be that of the backup's own migrations. */
export function restoreRows(unpacked: string, { tables }: Manifest, owner: Owner): Promise<void> {
  const pathOf = (name: string): string => join(unpacked, "tables", name);
  const filled = tables.filter(({ name }) => existsSync(pathOf(name)));
  return copyIn(
    owner,
    filled.map((table) => ({ ...table, rows: () => createReadStream(pathOf(table.name)) })),
  );
}

/** Into whichever store this install has, so a restore can also move them. Gives how many. */
export async function restoreBlobs(
  unpacked: string,
  { blobs }: Pick<Platform, "blobs">,
  signal?: AbortSignal,
): Promise<number> {
  const root = join(unpacked, "blobs");
  let count = 0;
  for (const org_id of existsSync(root) ? await readdir(root) : []) {
    for (const name of await readdir(join(root, org_id))) {
      signal?.throwIfAborted();
      const { sha256 } = await blobs.put(tenantOfSweep({ org_id }), createReadStream(join(root, org_id, name)));
      if (sha256 === name) count++;
      await rm(join(root, org_id, name));
    }
  }
  return count;
}

/** A run that was queued may have run since, and no call may run twice. Gives how many. */
export async function cancelUnfinishedRuns(platform: Platform): Promise<number> {
  let count = 0;
  for (const organisation of await platform.database.directory.allOrganisations()) {
    await transact(platform, { tenant: tenantOfSweep(organisation), actor: systemActor("operator") }, async (work) => {
      for (const { id } of await work.db.select({ id: runs.id }).from(runs).where(isNull(runs.finishedAt))) {
        await cancel(work, await lockRun(work.db, id), RESTORED);
        count++;
      }
    });
  }
  return count;
}
