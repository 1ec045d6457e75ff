import { join } from "node:path";
import { note } from "../../bootstrap/progress.js";
import { ensureDashboard } from "../local/dashboard.ts";
import { type Environment, lockDataFolder, lockHolder } from "../local/data-folder.ts";
import { ensureServerPrograms } from "../local/needs.ts";
import { freePort } from "../local/ports.ts";
import { allEnded } from "./all-ended.ts";
import type { Install } from "./install.ts";
import type { Lifetime } from "./lifetime.ts";
import { withoutSecrets } from "./secrets.ts";
import { startStores } from "./stores.ts";

async function requirePort(port: number): Promise<void> {
  await freePort(port).catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${code})`;
    throw new Error(`Port ${port} ${why}. Set REMIT_PORT to another.`);
  });
}

/** Everything that comes before the servers. Returns their settings. */
export async function prepare(install: Install, stack: AsyncDisposableStack, life: Lifetime): Promise<Environment> {
  const { dataDir } = install;
  const lock = stack.use(lockDataFolder(dataDir));
  if (!lock) {
    throw new Error(
      `Remit is already running on ${dataDir}, as process ${lockHolder(dataDir)}. ` +
        "Stop it, or set REMIT_DATA_DIR and REMIT_PORT to start a second one.",
    );
  }
  await requirePort(install.port);
  await ensureServerPrograms({ postgres: !install.databaseUrl, redis: !install.redisUrl });
  await ensureDashboard();
  life.signal.throwIfAborted();

  note(`Starting Remit, with its data in ${dataDir} ...`);
  const dir = join(dataDir, "sample");
  const storing = startStores(install, stack, life);
  const sampling = import("@remit/testkit").then(async ({ startSample }) =>
    stack.adopt(await startSample({ dir }), (model) => model.close()),
  );
  const [stores, sample] = await allEnded([storing, sampling]);
  const allowed = [stores.REMIT_EGRESS_ALLOW, `127.0.0.1/32:${sample.port}`].filter(Boolean).join(",");
  const environment = { ...stores, REMIT_SAMPLE_DIR: dir, REMIT_EGRESS_ALLOW: allowed };
  const { checkSettings, readSettings } = await import("@remit/services/start");
  const warning = await checkSettings(readSettings(environment));
  if (warning) note(`Note: ${warning}`);
  lock.publish(withoutSecrets(environment));
  return environment;
}
