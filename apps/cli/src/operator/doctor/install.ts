import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loginUrlsOf, ownerUrlOf } from "@remit/db";
import { checkSettingNames, OPERATOR_SETTINGS, readSettings, type Settings } from "@remit/services/start";
import { type Environment, lockHolder, publishedEnvironment } from "../../local/data-folder.ts";
import { isDeployed } from "../deployed/logins.ts";
import { baseEnvironment, readInstall } from "../install.ts";
import { withOwnSecrets } from "../secrets.ts";

export interface Patient {
  settings: Settings;
  /** Whether it has ever started. */
  exists: boolean;
  /** Under a launcher on this machine. */
  launched: boolean;
  /** As `remit serve` runs it, where each container may hold only part of it. */
  deployed: boolean;
  hasDatabase: boolean;
  hasRedis: boolean;
  /** A role that can count the migrations. */
  schemaUrl: string | undefined;
  /** Those that the launcher would start itself. */
  privateStores: { postgres: boolean; redis: boolean };
}

const NOWHERE = { REMIT_APP_DATABASE_URL: "postgres://unknown.invalid", REDIS_URL: "redis://unknown.invalid" };

/** Without taking the folder's lock, which could keep a Remit from starting. */
function launchersEnvironment(dataDir: string): Environment | null {
  const published = publishedEnvironment(dataDir);
  try {
    return published && process.kill(Number(lockHolder(dataDir)), 0) ? withOwnSecrets(published) : null;
  } catch {
    return null;
  }
}

/** The settings of the Remit that is running here, or else those of this shell. Throws if they are bad. */
export function findInstall(): Patient {
  checkSettingNames(process.env);
  const install = readInstall();
  const { dataDir, databaseUrl, redisUrl } = install;
  const passwordFile = join(dataDir, "roles/password");
  const password = existsSync(passwordFile) ? readFileSync(passwordFile, "utf8").trim() : undefined;
  const roles = databaseUrl && password ? loginUrlsOf(databaseUrl, password) : undefined;
  const { REMIT_APP_DATABASE_URL = roles?.appUrl, REMIT_AUTH_DATABASE_URL = roles?.authUrl } = process.env;

  const launched = launchersEnvironment(dataDir);
  const deployed = !launched && isDeployed();
  const given = { REMIT_APP_DATABASE_URL, REMIT_AUTH_DATABASE_URL, REDIS_URL: redisUrl };
  const environment = launched ?? { ...baseEnvironment(install, OPERATOR_SETTINGS), ...given };
  const { REMIT_APP_DATABASE_URL: appUrl, REDIS_URL: redis } = environment;
  return {
    settings: readSettings({
      ...environment,
      REMIT_APP_DATABASE_URL: appUrl || NOWHERE.REMIT_APP_DATABASE_URL,
      REDIS_URL: redis || NOWHERE.REDIS_URL,
    }),
    exists: existsSync(join(dataDir, "keys")),
    launched: launched !== null,
    deployed,
    hasDatabase: Boolean(appUrl),
    hasRedis: Boolean(redis),
    schemaUrl: deployed ? appUrl : appUrl && password && ownerUrlOf(appUrl, password),
    privateStores: { postgres: !databaseUrl && !REMIT_APP_DATABASE_URL, redis: !redisUrl },
  };
}
