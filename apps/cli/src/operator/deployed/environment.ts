import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, RESTORING } from "../../local/data-folder.ts";
import { baseEnvironment, type Install } from "../install.ts";
import { requireSettings } from "./logins.ts";

/** The stores, how a worker's pod finds its API server, and Node's own flags. */
const GIVEN = [
  "REMIT_APP_DATABASE_URL",
  "REMIT_AUTH_DATABASE_URL",
  "REDIS_URL",
  "KUBERNETES_SERVICE_HOST",
  "KUBERNETES_SERVICE_PORT",
  "NODE_OPTIONS",
];

/** Throws if a setting is missing, misspelt or bad. */
export async function deployedEnvironment(install: Install): Promise<Environment> {
  requireSettings("REMIT_DATA_DIR", "REMIT_APP_DATABASE_URL", "REDIS_URL");
  const { checkSettingNames, OPERATOR_SETTINGS, readSettings } = await import("@remit/services/start");
  checkSettingNames(process.env);
  const environment = baseEnvironment(install, [...OPERATOR_SETTINGS, ...GIVEN]);
  readSettings(environment);
  return environment;
}

async function whyNotMigrated(appUrl: string): Promise<string | null> {
  const { DatabaseError, migrationsOf } = await import("@remit/db");
  const found = await migrationsOf(appUrl).catch((error: unknown) => {
    if (error instanceof DatabaseError) return error;
    throw error;
  });
  if (found instanceof DatabaseError) {
    return `PostgreSQL cannot be used (${found.message}). Check REMIT_APP_DATABASE_URL, and that \`remit migrate\` has run.`;
  }
  const { applied, known } = found;
  const counts = `The database has ${applied} migrations, and this version ${known}.`;
  if (applied > known) throw new Error(`${counts} Run the newer Remit that migrated it, or restore a backup.`);
  return applied < known ? `${counts} Run \`remit migrate\`.` : null;
}

/** Why this version may not use the stores yet, or null when it may. Throws if it never can. */
export async function whyNotReady(dataDir: string, appUrl: string): Promise<string | null> {
  const { hasKeys } = await import("@remit/services/start");
  const [unmigrated, keys] = [await whyNotMigrated(appUrl), hasKeys(dataDir)];
  // Last, since a restore puts in the schema and the keys before the rows.
  if (existsSync(join(dataDir, RESTORING))) return `A restore into ${dataDir} has not finished.`;
  return unmigrated ?? (keys ? null : `There are no keys in ${dataDir}. Run \`remit migrate\` on that same folder.`);
}

/** For an operator's command beside the servers. It migrates nothing, since it may have no right to. */
export async function reachDeployment(install: Install): Promise<Environment> {
  requireSettings("REMIT_AUTH_DATABASE_URL");
  const environment = await deployedEnvironment(install);
  const cause = await whyNotReady(install.dataDir, String(environment.REMIT_APP_DATABASE_URL));
  if (cause) throw new Error(cause);
  return environment;
}
