import { formatMinute } from "@remit/core";
import { Redis } from "ioredis";
import { readReport } from "../operating/reports.ts";
import type { Settings } from "../platform/settings.ts";
import { failed, ok, unverified, type Verdict } from "./finding.ts";

const WORKER_SILENT_MS = 60_000;
const CHECK_KEEPS_MS = 2 * 86_400_000;

export async function redisVerdict({ redisUrl }: Settings): Promise<Verdict> {
  const redis = new Redis(redisUrl, {
    lazyConnect: true,
    connectTimeout: 5000,
    commandTimeout: 5000,
    retryStrategy: () => null,
  });
  let cause: unknown;
  redis.on("error", (error) => (cause = error));
  try {
    await redis.connect();
    await redis.ping();
    return ok("Redis answers.");
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}

/** Null if none is at work. */
export async function workerVerdict({ dataDir }: Settings): Promise<Verdict | null> {
  const seen = await readReport(dataDir, "worker");
  const isAtWork = seen && !seen.stopped && Date.now() - Date.parse(seen.at) < WORKER_SILENT_MS;
  return isAtWork ? ok("A worker has reported within the last minute.") : null;
}

/** A worker makes a real sandbox to find out, so the doctor need start none. */
export async function sandboxVerdict({ dataDir, sandbox }: Settings): Promise<Verdict> {
  const last = await readReport(dataDir, "sandbox");
  if (last?.provider !== sandbox || Date.now() - Date.parse(last.at) > CHECK_KEEPS_MS) {
    return unverified(
      `No ${sandbox} sandbox has been tried in the last two days.`,
      "A worker tries one soon after it starts.",
    );
  }
  const when = formatMinute(new Date(last.at));
  if (!last.check.ok) return failed(`${last.check.cause} That was at ${when}.`, last.check.fix);
  return ok([`A ${sandbox} sandbox matched its policy at ${when}.`, ...last.check.warnings].join(" "));
}
