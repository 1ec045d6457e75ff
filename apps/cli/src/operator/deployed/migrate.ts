import { existsSync } from "node:fs";
import { join } from "node:path";
import { holdsRows } from "@remit/db";
import { ensureKeys, readSettings } from "@remit/services/start";
import { RESTORING } from "../../local/data-folder.ts";
import { notSetUp, provision } from "../database.ts";
import { readInstall } from "../install.ts";
import { deployedEnvironment } from "./environment.ts";
import { deployedLogins } from "./logins.ts";

/** It does not lock the data folder: PostgreSQL makes replicas take turns, and a key is made only where there is none. */
export async function migrate(): Promise<void> {
  deployedLogins();
  const install = readInstall();
  const { dataDir } = install;
  const settings = readSettings(await deployedEnvironment(install));
  if (existsSync(join(dataDir, RESTORING))) {
    throw new Error(`A restore into ${dataDir} has not finished. If it was cut short, run \`remit restore\` again.`);
  }

  const adminUrl = String(install.databaseUrl);
  const isInUse = await holdsRows(adminUrl).catch((error: unknown) => Promise.reject(notSetUp(install, error)));
  // New keys would open none of its secrets, and would hide that a volume is missing.
  if (isInUse && !existsSync(join(dataDir, "keys"))) {
    throw new Error(
      `The database is in use, and ${dataDir} has no keys. Mount its data folder there, or name an empty database.`,
    );
  }
  await provision(install, adminUrl);
  ensureKeys(dataDir, settings);
}
