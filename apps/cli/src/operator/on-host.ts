import { setTimeout as sleep } from "node:timers/promises";
import type { PeoplePlatform } from "@remit/services";
import { note } from "../../bootstrap/progress.js";
import { type Environment, lockDataFolder, publishedEnvironment } from "../local/data-folder.ts";
import { ensureServerPrograms } from "../local/needs.ts";
import { reachDeployment } from "./deployed/environment.ts";
import { isDeployed } from "./deployed/logins.ts";
import { type Install, readInstall } from "./install.ts";
import { type Lifetime, startLifetime } from "./lifetime.ts";
import { type Services, withPlatform } from "./platform.ts";
import { withOwnSecrets } from "./secrets.ts";
import { startStores } from "./stores.ts";

/** The stores of the running Remit, or else stores started for as long as `stack` lasts. */
async function reachStores(
  install: Install,
  stack: AsyncDisposableStack,
  life: Lifetime,
  start: typeof startStores,
): Promise<Environment> {
  if (isDeployed()) return reachDeployment(install);
  for (let tries = 0; !stack.use(lockDataFolder(install.dataDir)); tries++) {
    const running = publishedEnvironment(install.dataDir);
    if (running) return withOwnSecrets(running);
    if (tries === 0) note("Waiting for Remit to start ...");
    await sleep(200);
    life.signal.throwIfAborted();
  }
  note(`Remit is not running on ${install.dataDir}. Its stores are opened for this command alone.`);
  await ensureServerPrograms({ postgres: !install.databaseUrl, redis: !install.redisUrl });
  return start(install, stack, life);
}

/** Does an operator's work on this machine's Remit, whether or not it is running. */
export async function onHost<Result>(
  work: (services: Services, platform: PeoplePlatform) => Promise<Result>,
  { life = startLifetime(), start = startStores } = {},
): Promise<Result> {
  await using stack = new AsyncDisposableStack();
  return await withPlatform(await reachStores(readInstall(), stack, life, start), work);
}
