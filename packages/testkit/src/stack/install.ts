import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPlatform, type PeoplePlatform, readSettings } from "@remit/services";
import { ensureKeys } from "@remit/services/start";
import { createDatabase } from "./database.ts";

/** An empty Remit with its own database and data folder, and no server running. */
export interface Install {
  platform: PeoplePlatform;
  env: Record<string, string>;
  /** The superuser's way into this install's database. */
  adminUrl: string;
  close(): Promise<void>;
}

export async function createInstall(
  overrides: Record<string, string> = {},
  stores: Record<string, string | undefined> = process.env,
): Promise<Install> {
  const { REMIT_TEST_DATABASE_URL: server, REMIT_TEST_REDIS_URL: redis } = stores;
  if (!server || !redis) throw new Error("PostgreSQL and Redis are not running. Run the tests with `npm test`.");
  const name = `test_${randomBytes(6).toString("hex")}`;
  const { appUrl, authUrl } = await createDatabase(server, name);
  const dataDir = mkdtempSync(join(tmpdir(), "remit-data-"));
  const env = {
    REMIT_DATA_DIR: dataDir,
    REMIT_APP_DATABASE_URL: appUrl,
    REDIS_URL: redis,
    // The scripted model and the git server listen here.
    REMIT_EGRESS_ALLOW: "127.0.0.1/32",
    REMIT_ADVISORY_REGISTRY: "off",
    REMIT_LOG_LEVEL: "debug",
    REMIT_DRAIN_SECONDS: "0",
    ...overrides,
  };
  const settings = readSettings({ ...env, REMIT_AUTH_DATABASE_URL: authUrl });
  ensureKeys(dataDir, settings);
  const platform = await openPlatform(settings, "cli");
  return {
    platform,
    env,
    adminUrl: Object.assign(new URL(server), { pathname: `/${name}` }).href,
    async close() {
      await platform.close();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
