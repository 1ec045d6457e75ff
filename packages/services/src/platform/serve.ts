import { listenForOperators } from "../operating/listener.ts";
import type { ServerName } from "../operating/settings.ts";
import { reportFailure } from "./log.ts";
import { openPlatform, type PeoplePlatform, type Platform } from "./platform.ts";
import { readSettings } from "./settings.ts";

export interface Server {
  /** Lets the work in hand finish until `limit` fires, and ends the rest. */
  stop(limit: AbortSignal): Promise<void>;
}

/**
 * The life of a server process. SIGTERM drains it. It stops at once on SIGINT, or when the launcher that started it has
 * gone.
 */
export function serve(name: "web", start: (platform: PeoplePlatform) => Promise<Server>): Promise<void>;
export function serve(name: "gateway" | "worker", start: (platform: Platform) => Promise<Server>): Promise<void>;
export async function serve(name: ServerName, start: (platform: PeoplePlatform) => Promise<Server>): Promise<void> {
  const limit = new AbortController();
  const told = new Promise((resolve) => {
    for (const event of ["SIGINT", "disconnect"]) process.on(event, () => resolve(limit.abort()));
    process.on("SIGTERM", resolve);
  });
  try {
    const platform = await openPlatform(readSettings(process.env), name as "web");
    const { drainSeconds } = platform.settings;
    const starting = Promise.withResolvers<void>();
    // First, so that a port in use stops the server before it has taken on any work.
    const listener = await listenForOperators(platform, name, starting.promise);
    const server = await start(platform);
    starting.resolve();
    platform.log.info("ready");
    if (process.connected) process.send?.("ready");

    await told;
    if (drainSeconds === 0) limit.abort();
    const timer = setTimeout(() => limit.abort(), drainSeconds * 1000);
    platform.log.info({ seconds: limit.signal.aborted ? 0 : drainSeconds }, "draining");
    platform.draining.abort();
    await server.stop(limit.signal);
    clearTimeout(timer);
    listener?.[Symbol.dispose]();
    await platform.close();
    process.exit(0);
  } catch (error) {
    reportFailure(`The ${name === "web" ? "web server" : name} stopped`, error);
    process.exit(1);
  }
}
