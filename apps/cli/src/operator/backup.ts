import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { writeBackup, type WrittenBackup } from "@remit/services/backup";
import { messageOf, withProgress } from "../../bootstrap/progress.js";
import { ownerUrl } from "./database.ts";
import { readInstall } from "./install.ts";
import { startLifetime } from "./lifetime.ts";
import { onHost } from "./on-host.ts";
import { startExistingStores } from "./stores.ts";

/** `-` is standard output. A file has its name only once it is whole. */
export async function backup(file: string): Promise<WrittenBackup> {
  const { dataDir } = readInstall();
  if (!existsSync(join(dataDir, "keys"))) throw new Error(`There is no Remit in ${dataDir}. Set REMIT_DATA_DIR.`);
  if (file === "-" && process.stdout.isTTY) throw new Error("A backup is not text. Name a file, or pipe it on.");
  if (file !== "-" && existsSync(file)) throw new Error(`${file} exists. Name a new file.`);

  const life = startLifetime();
  const draft = `${file}.part`;
  if (file !== "-" && existsSync(draft))
    throw new Error(`${draft} exists. Unless a backup is still writing it, remove it.`);
  const to = file === "-" ? new PassThrough() : createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
  if (to instanceof PassThrough) to.pipe(process.stdout.on("error", (error: Error) => to.destroy(error)));
  else
    await once(to, "open").catch((error: unknown) =>
      Promise.reject(new Error(`Cannot write ${file}: ${messageOf(error)}.`)),
    );
  try {
    const written = await onHost(
      (_services, platform) =>
        withProgress("Backing up", () =>
          writeBackup(platform, { url: ownerUrl(dataDir, platform.settings.appDatabaseUrl), signal: life.signal }, to),
        ),
      { life, start: startExistingStores },
    );
    if (file !== "-") await rename(draft, file);
    return written;
  } finally {
    if (file !== "-") await rm(draft, { force: true });
  }
}
