import { createWriteStream, mkdirSync, openSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { type Extract, extract } from "tar-stream";
import { MANIFEST, Manifest, MEMBER } from "./format.ts";

const MAX_MANIFEST_BYTES = 1024 ** 2;
const NOT_GZIPPED = "it is not gzipped. If it was encrypted, decrypt it; if a download unzipped it, gzip it again";

class Unusable extends Error {}

function parseManifest(text: string): Manifest {
  const given = JSON.parse(text) as { format?: unknown };
  if (Number(given.format) > 1)
    throw new Unusable("This backup was made by a newer Remit. Restore it with that version.");
  const parsed = Manifest.safeParse(given);
  if (!parsed.success) throw new Error("its manifest is not Remit's");
  return parsed.data;
}

async function saveMembers(members: Extract, into: string, failed: AbortSignal): Promise<Manifest> {
  let manifest: Manifest | undefined;
  for await (const member of members) {
    const { name, type, size } = member.header;
    const isExpected = manifest ? MEMBER.test(name) : name === MANIFEST && size <= MAX_MANIFEST_BYTES;
    if (type !== "file" || !isExpected) throw new Error(`it holds ${JSON.stringify(name.slice(0, 100))}`);
    const path = join(into, name);
    // In one step with the check, so that no file appears while the caller is clearing the folder away.
    failed.throwIfAborted();
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await pipeline(member, createWriteStream(path, { fd: openSync(path, "wx", 0o600), flush: true }));
    manifest ??= parseManifest(await readFile(path, "utf8"));
  }
  if (!manifest) throw new Error("it is empty");
  return manifest;
}

/** Reads a backup to its end, where gzip's checksum is, before anything is done with it. */
export function unpackBackup(from: Readable, into: string): Promise<Manifest> {
  const failed = new AbortController();
  return new Promise<Manifest>((resolve, reject) => {
    const members = extract();
    // Heard here, because a member whose archive has failed neither ends nor fails.
    from.on("error", reject).pipe(createGunzip()).on("error", reject).pipe(members);
    saveMembers(members, into, failed.signal).then(resolve, reject);
  })
    .catch((error: NodeJS.ErrnoException) => {
      failed.abort();
      if (error instanceof Unusable || error.syscall) throw error;
      const cause = error.message === "incorrect header check" ? NOT_GZIPPED : error.message;
      throw new Error(`This is not a whole backup from \`remit backup\`: ${cause}. Nothing was restored.`);
    })
    .finally(() => from.destroy());
}
