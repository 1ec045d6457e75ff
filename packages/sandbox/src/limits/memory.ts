import { readdir, readFile, statfs } from "node:fs/promises";

function sumKilobytes(text: string, fields: RegExp): number {
  return [...text.matchAll(fields)].reduce((total, [, kilobytes]) => total + Number(kilobytes) * 1024, 0);
}

/** Asks each thread in turn, because a process whose first thread has exited reports nothing itself. */
async function processBytes(folder: string, file: string, fields: RegExp): Promise<number> {
  for (const thread of await readdir(`${folder}/task`).catch(() => [])) {
    const bytes = sumKilobytes(await readFile(`${folder}/task/${thread}/${file}`, "utf8").catch(() => ""), fields);
    if (bytes > 0) return bytes;
  }
  return 0;
}

async function storedBytes(folder: string): Promise<number> {
  const { blocks, bfree, bsize } = await statfs(folder);
  return (blocks - bfree) * bsize;
}

/** Whether the processes and temporary files of the sandbox whose first process is `init` exceed the limit. */
export async function exceedsMemory(init: number, folders: string[], limitBytes: number): Promise<boolean> {
  const root = `/proc/${init}/root`;
  const stored = (await storedBytes(`${root}/tmp`)) + (await storedBytes(`${root}/dev/shm`));
  const over = (sizes: number[]): boolean => sizes.reduce((total, size) => total + size, stored) > limitBytes;

  const resident = await Promise.all(
    folders.map((folder) => processBytes(folder, "status", /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)),
  );
  if (!over(resident)) return false;
  // The quick figure counts a page once for each process that shares it. The exact one is too slow for every check.
  const shares = await Promise.all(
    folders.map((folder) => processBytes(folder, "smaps_rollup", /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm)),
  );
  return over(shares.map((share, index) => share || (resident[index] ?? 0)));
}
