import { setTimeout as sleep } from "node:timers/promises";
import { Slug } from "@remit/contracts";
import { note } from "../../bootstrap/progress.js";
import { type Environment, lockDataFolder, publishedEnvironment } from "../local/data-folder.ts";
import { ensureServerPrograms } from "../local/needs.ts";
import { type Install, readInstall } from "./install.ts";
import { type Lifetime, startLifetime } from "./lifetime.ts";
import { withPlatform } from "./platform.ts";
import { startStores } from "./stores.ts";

export interface Bootstrapped {
  url: string;
  token: string;
  sign_in_url: string;
}

/** The stores of the running Remit, or else stores started for as long as `stack` lasts. */
async function reachStores(install: Install, stack: AsyncDisposableStack, life: Lifetime): Promise<Environment> {
  for (let tries = 0; !stack.use(lockDataFolder(install.dataDir)); tries++) {
    const running = publishedEnvironment(install.dataDir);
    if (running) return running;
    if (tries === 0) note("Waiting for Remit to start ...");
    await sleep(200);
    life.signal.throwIfAborted();
  }
  note(`Remit is not running on ${install.dataDir}. The link and the token will work once \`remit up\` is.`);
  await ensureServerPrograms({ postgres: !install.databaseUrl, redis: !install.redisUrl });
  return startStores(install, stack, life);
}

export async function bootstrap(slug: string, email: string): Promise<Bootstrapped> {
  const fault = Slug.safeParse(slug).error?.issues[0];
  if (fault) throw new Error(`--org ${fault.message}.`);
  await using stack = new AsyncDisposableStack();
  const environment = await reachStores(readInstall(), stack, startLifetime());
  const { token, signInUrl } = await withPlatform(environment, (services, platform) =>
    services.bootstrapOrganisation(platform, { slug, email }),
  );
  return { url: String(environment.REMIT_PUBLIC_URL), token, sign_in_url: signInUrl };
}
