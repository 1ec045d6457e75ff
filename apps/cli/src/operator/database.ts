import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ownerUrlOf, provisionDatabase } from "@remit/db";
import { messageOf } from "../../bootstrap/progress.js";
import type { Environment } from "../local/data-folder.ts";
import { serverPassword } from "../local/password.ts";
import type { Install } from "./install.ts";

const PRIVATE_DATABASE = "remit";

function rolesPassword(dataDir: string): string {
  mkdirSync(join(dataDir, "roles"), { recursive: true, mode: 0o700 });
  return serverPassword(join(dataDir, "roles"));
}

export const ownerUrl = (dataDir: string, appUrl: string): string => ownerUrlOf(appUrl, rolesPassword(dataDir));

/** With `upTo`, the database must be empty, and gets only so many migrations. */
export async function provision(
  { dataDir, databaseUrl }: Install,
  adminUrl: string,
  upTo?: number,
): Promise<Environment> {
  try {
    const name = databaseUrl ? undefined : PRIVATE_DATABASE;
    const { appUrl, authUrl } = await provisionDatabase({ adminUrl, password: rolesPassword(dataDir), name, upTo });
    return { REMIT_APP_DATABASE_URL: appUrl, REMIT_AUTH_DATABASE_URL: authUrl };
  } catch (error) {
    const next = databaseUrl
      ? "Check that DATABASE_URL names a running server, an existing database, and a role that may create roles."
      : `See ${join(dataDir, "postgres", "server.log")}.`;
    throw new Error(`The database could not be prepared: ${messageOf(error)}\n${next}`);
  }
}
