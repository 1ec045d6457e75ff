import { readdir, stat } from "node:fs/promises";

/** The folders in /proc of the sandbox whose first process is `init`. None until the sandbox is set up. */
export async function processFolders(init: number): Promise<string[]> {
  const proc = `/proc/${init}/root/proc`;
  // Until then, this is still the host's /proc.
  if ((await stat(proc)).dev === (await stat("/proc")).dev) return [];
  return (await readdir(proc)).filter((name) => /^\d+$/.test(name)).map((pid) => `${proc}/${pid}`);
}

export async function countThreads(folders: string[]): Promise<number> {
  const threads = await Promise.all(folders.map((folder) => readdir(`${folder}/task`).catch(() => [])));
  return threads.reduce((total, { length }) => total + length, 0);
}
