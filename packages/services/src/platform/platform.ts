import { setMaxListeners } from "node:events";
import { type Database, DatabaseError, openDatabase } from "@remit/db";
import type { Identity } from "../auth/identity.ts";
import { openTelemetry, type Telemetry } from "../operating/telemetry.ts";
import { readKeys } from "../secrets/keys.ts";
import { openRoots, type Roots } from "../secrets/roots.ts";
import { createVault, type Vault } from "../secrets/vault.ts";
import { type Blobs, createBlobs } from "../storage/blobs.ts";
import { checkSettings } from "./check.ts";
import { createLog, type Logger } from "./log.ts";
import { secretsIn, type Settings } from "./settings.ts";
import { openSignals, type Signals } from "./signals.ts";

/** What every Remit process shares. */
export interface Platform {
  settings: Settings;
  /** Keeps apart two installs that share a Redis server or a browser. */
  installId: string;
  log: Logger;
  database: Database;
  roots: Roots;
  vault: Vault;
  blobs: Blobs;
  signals: Signals;
  telemetry: Telemetry;
  /** Aborted when the server is told to stop. */
  draining: AbortController;
  close(): Promise<void>;
}

/** The platform of a process that signs people in. The gateway and the worker never reach those tables. */
export interface PeoplePlatform extends Platform {
  identity: Identity;
}

export async function openPlatform(settings: Settings, name: "web" | "cli"): Promise<PeoplePlatform>;
export async function openPlatform(settings: Settings, name: "gateway" | "worker" | "doctor"): Promise<Platform>;
export async function openPlatform(settings: Settings, name: string): Promise<Platform | PeoplePlatform> {
  const keys = readKeys(settings.dataDir);
  const isCommand = name === "cli" || name === "doctor";
  // A command may have been given no root key, and most need none.
  if (!isCommand) await checkSettings(settings, { storesFiles: name !== "gateway" });
  // A command's stdout is its result.
  const log = createLog(name, isCommand ? "silent" : settings.logLevel, undefined, secretsIn(settings));
  const database = await openDatabase(settings.appDatabaseUrl).catch((error: unknown) => {
    if (!(error instanceof DatabaseError)) throw error;
    throw new Error(`PostgreSQL cannot be used (${error.message}). Check that it runs, and REMIT_APP_DATABASE_URL.`);
  });
  const signals = openSignals(settings.redisUrl, `remit:${keys.installId}`, log);
  const roots = openRoots(settings);
  const blobs = createBlobs(settings);
  const telemetry = await openTelemetry(name, isCommand ? { ops: undefined, traces: undefined } : settings, log);
  const draining = new AbortController();
  setMaxListeners(0, draining.signal);
  const platform: Platform = {
    settings,
    installId: keys.installId,
    log,
    database,
    roots,
    vault: createVault(roots, settings.keyCacheSeconds),
    blobs,
    signals,
    telemetry,
    draining,
    async close() {
      signals.close();
      await Promise.all([roots.close(), blobs.close(), telemetry.close(), database.close()]);
    },
  };
  if (name !== "web" && name !== "cli") return platform;

  try {
    const { openIdentity } = await import("../auth/identity.ts");
    const identity = await openIdentity(platform, keys.session);
    return { ...platform, identity, close: () => identity.close().then(() => platform.close()) };
  } catch (error) {
    await platform.close();
    throw error;
  }
}

/** For work that only web and the operator's commands do. */
export function identityOf(platform: Platform): Identity {
  if ("identity" in platform) return (platform as PeoplePlatform).identity;
  throw new Error("This process cannot reach people's accounts.");
}
