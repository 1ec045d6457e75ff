import { readFileSync } from "node:fs";
import { mkdir, open, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Tenant } from "@remit/db";
import { z } from "zod";
import type { Platform } from "../platform/platform.ts";

const Memory = z.object({
  format: z.literal(1),
  keys: z.array(z.object({ key: z.string(), handover: z.string().nullable() })),
  /** The last note that was signed in the newest key's log. */
  checkpoint: z.string().nullable(),
});
/** What the signer knows of one organisation. It is kept outside the database, whose owner must not be able to change it. */
export type Memory = Omit<z.infer<typeof Memory>, "format">;
export type LogKey = Memory["keys"][number];

function folderOf({ settings }: Platform, { orgId }: Tenant): string {
  return join(settings.dataDir, "signer", orgId);
}

export async function recall(platform: Platform, tenant: Tenant): Promise<Memory> {
  const path = join(folderOf(platform, tenant), "memory.json");
  try {
    return Memory.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return { keys: [], checkpoint: null };
    throw new Error(
      `The signer's memory ${path} cannot be read. Restore it, or remove it to trust the database once.`,
      {
        cause: error,
      },
    );
  }
}

/** Only for whoever holds the log's turn. It is on the disk when this returns. */
export async function remember(platform: Platform, tenant: Tenant, memory: Memory): Promise<void> {
  const folder = folderOf(platform, tenant);
  const draft = join(folder, "memory.part");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify({ format: 1, ...memory }), { mode: 0o600, flush: true });
  await rename(draft, join(folder, "memory.json"));
  await using entries = await open(folder);
  await entries.sync();
}
