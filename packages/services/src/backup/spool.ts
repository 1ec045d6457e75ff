import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { Writable } from "node:stream";

export interface Spool extends AsyncDisposable {
  files: Map<string, FileHandle>;
  /** Adds to the end of what that name has. */
  append(this: void, name: string): Promise<Writable>;
}

/** An archive needs each member's size first. The files have no name on disk, so a killed backup leaves no rows behind. */
export function openSpool(folder: string): Spool {
  const files = new Map<string, FileHandle>();
  async function create(name: string): Promise<FileHandle> {
    const path = join(folder, `backup-${randomUUID()}`);
    const file = await open(path, "ax+", 0o600);
    files.set(name, file);
    await rm(path);
    return file;
  }
  return {
    files,
    async append(name) {
      const file = files.get(name) ?? (await create(name));
      return new Writable({
        writev(chunks, done): void {
          file.appendFile(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer))).then(() => done(), done);
        },
      });
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([...files.values()].map((file) => file.close()));
    },
  };
}
