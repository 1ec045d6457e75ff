import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { createGzip } from "node:zlib";
import { RemitError } from "@remit/contracts";
import { copyOut, type Owner, type Snapshot } from "@remit/db";
import { type Pack, pack } from "tar-stream";
import { tenantOfSweep } from "../access/tenants.ts";
import type { Platform } from "../platform/platform.ts";
import { readState } from "../secrets/state.ts";
import { type BackupSummary, KEPT_FOLDERS, MANIFEST, type Manifest, MEMBER } from "./format.ts";
import { openSpool } from "./spool.ts";

export interface WrittenBackup extends BackupSummary {
  /** Recorded, and gone from the store: erased during the backup, or lost before it. */
  missing_files: number;
  /** A backup holds the root key only if that is a file. */
  root_key: string;
}

const unlessGone = (error: NodeJS.ErrnoException): null =>
  (error.code === "ENOENT" ? null : Promise.reject(error)) as null;

async function filesIn(dataDir: string, folders: string[]): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const folder of folders) {
    const entries = await readdir(join(dataDir, folder), { recursive: true, withFileTypes: true }).catch(unlessGone);
    for (const entry of entries ?? []) {
      const name = relative(dataDir, join(entry.parentPath, entry.name));
      const isKept = !entry.isDirectory() && MEMBER.test(name) && !name.endsWith(".part");
      const content = isKept && (await readFile(join(dataDir, name)).catch(unlessGone));
      if (content) files.set(name, content);
    }
  }
  return files;
}

async function addBlobs({ blobs }: Platform, archive: Pack, wanted: Snapshot["blobs"]): Promise<number> {
  let added = 0;
  for (const blob of wanted) {
    const content = await blobs.read(tenantOfSweep(blob), blob.sha256).catch((error: unknown) => {
      if (error instanceof RemitError && error.code === "not_found") return null;
      throw error;
    });
    if (!content) continue;
    await pipeline(
      content,
      archive.entry({ name: `blobs/${blob.org_id}/${blob.sha256}`, size: blob.size, mode: 0o600 }),
    );
    added++;
  }
  return added;
}

/** The servers may go on meanwhile. `to` has a whole backup only if this does not throw. */
export async function writeBackup(platform: Platform, owner: Owner, to: Writable): Promise<WrittenBackup> {
  const { dataDir } = platform.settings;
  await using stack = new AsyncDisposableStack();
  const spool = stack.use(openSpool(dataDir));

  // Before the rows, or the signer would remember signing events that the backup does not have.
  const [keys, others] = [await filesIn(dataDir, ["keys"]), await filesIn(dataDir, KEPT_FOLDERS.slice(1))];
  const created_at = new Date().toISOString();
  const { blobs, ...snapshot } = await copyOut(owner, spool.append);
  if (!isDeepStrictEqual(keys, await filesIn(dataDir, ["keys"]))) {
    throw new Error("A key was rotated during the backup, so its keys might not open its rows. Take it again.");
  }

  const archive = pack();
  async function fill(): Promise<number> {
    const manifest: Manifest = { format: 1, created_at, ...snapshot };
    for (const [name, content] of [[MANIFEST, Buffer.from(JSON.stringify(manifest))] as const, ...keys, ...others]) {
      archive.entry({ name, mode: 0o600 }, content);
    }
    for (const [name, file] of spool.files) {
      const { size } = await file.stat();
      if (size > 0)
        await pipeline(
          file.createReadStream({ start: 0 }),
          archive.entry({ name: `tables/${name}`, size, mode: 0o600 }),
        );
    }
    const files = await addBlobs(platform, archive, blobs);
    archive.finalize();
    return files;
  }
  stack.defer(() => archive.destroy());
  const [files] = await Promise.all([
    fill(),
    pipeline(Readable.from(archive), createGzip(), to, { signal: owner.signal }),
  ]);
  const root_key = platform.roots.sourceOf(readState(dataDir).root) ?? "environment";
  return { created_at, organisations: snapshot.organisations, files, missing_files: blobs.length - files, root_key };
}
