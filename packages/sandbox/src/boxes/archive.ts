import { createReadStream, createWriteStream } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import { extract, pack } from "tar-stream";

/** A member of an archive: a folder, unless it has a `path` on the worker, a `text`, or a `link`. */
export interface Member {
  name: string;
  path?: string;
  text?: string;
  link?: string;
  size?: number;
  /** Changes when the file does. */
  stamp?: number;
  executable?: boolean;
  /** For a folder. */
  mode?: number;
}

export async function memberFor(path: string, name: string): Promise<Member> {
  const stat = await lstat(path);
  if (stat.isSymbolicLink()) return { name, link: await readlink(path) };
  if (!stat.isFile()) return { name };
  return { name, path, size: stat.size, stamp: stat.mtimeMs, executable: (stat.mode & 0o111) !== 0 };
}

/** All that is in the folder, each folder before what it holds. */
export async function membersIn(folder: string, prefix: string): Promise<Member[]> {
  const members: Member[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const [path, name] = [join(folder, entry.name), join(prefix, entry.name)];
    members.push(await memberFor(path, name), ...(entry.isDirectory() ? await membersIn(path, name) : []));
  }
  return members;
}

/** Everything in it can be read by all, whatever the worker's umask is. */
export function archiveOf(members: Member[], owner = 0): Readable {
  const archive = pack();
  async function fill(): Promise<void> {
    for (const { name, path, text, link, size, executable, mode = 0o755 } of members) {
      const header = { name, uid: owner, gid: owner, mode: executable ? 0o755 : 0o644 };
      if (path) await pipeline(createReadStream(path), archive.entry({ ...header, size }));
      else if (link) archive.entry({ ...header, type: "symlink", linkname: link });
      else if (text !== undefined) archive.entry(header, text);
      else archive.entry({ ...header, type: "directory", mode });
    }
    archive.finalize();
  }
  fill().catch((error: Error) => archive.destroy(error));
  return Readable.from(archive, { objectMode: false });
}

/** Writes the content of the archive's one file to `path`. Its name plays no part. */
export async function saveOnlyFile(archive: NodeJS.ReadableStream, path: string): Promise<void> {
  const members = extract();
  async function save(): Promise<void> {
    for await (const member of members) {
      if (member.header.type !== "file") throw new Error("What the sandbox packed is not a file.");
      await pipeline(member, createWriteStream(path, { mode: 0o600 }));
    }
  }
  archive.pipe(members);
  // Side by side, because a member whose archive has failed neither ends nor fails.
  await Promise.all([save(), finished(archive)]);
}
