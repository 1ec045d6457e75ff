import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { loginUrlsOf, migrationsOf, ownerUrlOf, provisionDatabase } from "@remit/db";
import { messageOf } from "../../bootstrap/progress.js";
import type { Environment } from "../local/data-folder.ts";
import { serverPassword } from "../local/password.ts";
import { deployedLogins, isDeployed, ownerSecret } from "./deployed/logins.ts";
import type { Install } from "./install.ts";

const PRIVATE_DATABASE = "remit";

function rolesPassword(dataDir: string): string {
  mkdirSync(join(dataDir, "roles"), { recursive: true, mode: 0o700 });
  return serverPassword(join(dataDir, "roles"));
}

export function ownerUrl(dataDir: string, appUrl: string): string {
  return ownerUrlOf(appUrl, isDeployed() ? ownerSecret() : rolesPassword(dataDir));
}

export function notSetUp({ dataDir, databaseUrl }: Install, error: unknown): Error {
  const next = databaseUrl
    ? "Check that DATABASE_URL names a running server, an existing database, and a role that may create roles."
    : `See ${join(dataDir, "postgres", "server.log")}.`;
  return new Error(`The database could not be prepared: ${messageOf(error)}\n${next}`);
}

export async function existingLogins({ dataDir, databaseUrl }: Install, adminUrl: string): Promise<Environment> {
  const { appUrl, authUrl } = loginUrlsOf(adminUrl, rolesPassword(dataDir), databaseUrl ? undefined : PRIVATE_DATABASE);
  await migrationsOf(ownerUrl(dataDir, appUrl)).catch((error: unknown) => {
    throw new Error(`The database does not open as that of ${dataDir}: ${messageOf(error)}. Check DATABASE_URL.`);
  });
  return { REMIT_APP_DATABASE_URL: appUrl, REMIT_AUTH_DATABASE_URL: authUrl };
}

/** With `upTo`, the database must be empty, and gets only so many migrations. */
export async function provision(install: Install, adminUrl: string, upTo?: number): Promise<Environment> {
  const { dataDir, databaseUrl } = install;
  const logins = databaseUrl && isDeployed() ? deployedLogins() : { password: rolesPassword(dataDir) };
  try {
    const name = databaseUrl ? undefined : PRIVATE_DATABASE;
    const { appUrl, authUrl } = await provisionDatabase({ adminUrl, ...logins, name, upTo });
    return { REMIT_APP_DATABASE_URL: appUrl, REMIT_AUTH_DATABASE_URL: authUrl };
  } catch (error) {
    throw notSetUp(install, error);
  }
}
