import { randomUUID } from "node:crypto";
import { lstat, open, rename, rm, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { printExact } from "../output/terminal.ts";

export function cutShort(): never {
  throw new Error(
    "The export was cut short: the connection broke, the disk is full, or you lost access. Run it again.",
  );
}

/** The file appears only when it is whole. A link, a pipe or a device is written through, and never replaced. */
export async function save(body: ReadableStream<Uint8Array>, file: string, flag = "-o"): Promise<void> {
  const inPlace = (await lstat(file).catch(() => null))?.isFile() === false;
  const draft = inPlace ? file : `${file}.${randomUUID()}.part`;
  const handle = await open(draft, "w", 0o600).catch(async ({ code }: NodeJS.ErrnoException) => {
    await body.cancel();
    throw new Error(`Cannot write ${file} (${code}). Give another with ${flag}.`);
  });
  try {
    await writeFile(handle, body).catch(cutShort);
    if (!inPlace) await rename(draft, file);
  } finally {
    await handle.close();
    if (!inPlace) await rm(draft, { force: true });
  }
}

export async function toStdout(body: ReadableStream<Uint8Array>): Promise<void> {
  if (process.stdout.isTTY) return printExact(await new Response(body).text().catch(cutShort));
  await pipeline(body, process.stdout, { end: false }).catch(
    ({ code }: NodeJS.ErrnoException) => code === "EPIPE" || cutShort(),
  );
}
