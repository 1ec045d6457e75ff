import { createReadStream, existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import * as backups from "@remit/services/backup";
import { checkSettings, readSettings } from "@remit/services/start";
import { withProgress } from "../../bootstrap/progress.js";
import { lockDataFolder, RESTORING } from "../local/data-folder.ts";
import { ensureServerPrograms } from "../local/needs.ts";
import { ownerUrl } from "./database.ts";
import { deployedLogins, isDeployed } from "./deployed/logins.ts";
import { readInstall } from "./install.ts";
import { startLifetime } from "./lifetime.ts";
import { withPlatform } from "./platform.ts";
import { startBareStores } from "./stores.ts";

export interface Restored extends backups.BackupSummary {
  cancelled_runs: number;
}

/** Only into an install that has never started, so that it can destroy nothing. `-` is standard input. */
export async function restore(file: string): Promise<Restored> {
  const install = readInstall();
  const { dataDir } = install;
  // Or else, without DATABASE_URL, it would fill a private database that no server uses.
  if (isDeployed()) deployedLogins();
  if (file !== "-" && !existsSync(file)) throw new Error(`There is no file ${file}.`);
  await using stack = new AsyncDisposableStack();
  const unpacked = join(dataDir, RESTORING);
  const holdsData = (): boolean => ["keys", "postgres"].some((name) => existsSync(join(dataDir, name)));
  if (!stack.use(lockDataFolder(dataDir)) || (holdsData() && !existsSync(unpacked))) {
    throw new Error(`${dataDir} already holds a Remit. Set REMIT_DATA_DIR to a new folder, and restore into that.`);
  }

  // What an attempt that was cut short left there is of no use, and nothing else has used it.
  if (existsSync(unpacked)) await rm(join(dataDir, "postgres"), { recursive: true, force: true });
  const fresh = join(unpacked, "backup");
  await rm(fresh, { recursive: true, force: true });
  await mkdir(fresh, { recursive: true, mode: 0o700 });
  // Once anything is in, the folder stays as a mark that keeps Remit from starting on half of its data.
  let isWhole = false;
  stack.defer(() => rm(isWhole || !holdsData() ? unpacked : fresh, { recursive: true, force: true }));
  const source = file === "-" ? process.stdin : createReadStream(file);
  const manifest = await withProgress("Reading the backup", () => backups.unpackBackup(source, fresh));

  await ensureServerPrograms({ postgres: !install.databaseUrl, redis: !install.redisUrl });
  const life = startLifetime();
  const { migrate } = await startBareStores(install, stack, life);
  const settings = readSettings(await migrate(manifest.migrations));
  await backups.restoreKeys(fresh, dataDir);
  await checkSettings(settings);
  await withProgress("Restoring the database", () =>
    backups.restoreRows(fresh, manifest, { url: ownerUrl(dataDir, settings.appDatabaseUrl), signal: life.signal }),
  );
  const restored = await withPlatform(await migrate(), async (_services, platform) => ({
    files: await withProgress("Restoring the files", () => backups.restoreBlobs(fresh, platform, life.signal)),
    cancelled_runs: await backups.cancelUnfinishedRuns(platform),
  }));
  isWhole = true;
  return { created_at: manifest.created_at, organisations: manifest.organisations, ...restored };
}
