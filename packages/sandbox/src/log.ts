import { appendFileSync, rmSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";

// The log is kept as numbered segments, the first two and the last two, so that it is whole on disk at every moment.
const SEGMENT_BYTES = 2 * 1024 * 1024;
const KEPT = 2;
const GAP = "[The middle of this log was dropped.]\n";

export function createLogWriter(folder: string, written = 0): (chunk: Buffer) => void {
  return (chunk) => {
    for (let rest = chunk; rest.length > 0;) {
      const segment = Math.floor(written / SEGMENT_BYTES);
      const part = rest.subarray(0, SEGMENT_BYTES - (written % SEGMENT_BYTES));
      written += part.length;
      rest = rest.subarray(part.length);
      try {
        if (segment >= 2 * KEPT) rmSync(join(folder, `log.${segment - KEPT}`), { force: true });
        appendFileSync(join(folder, `log.${segment}`), part, { mode: 0o600 });
      } catch {
        // A full disk, or a sandbox that is being destroyed, must not bring the worker down.
      }
    }
  };
}

async function segmentsIn(folder: string): Promise<number[]> {
  const names = await readdir(folder).catch(() => []);
  return names
    .filter((name) => /^log\.\d+$/.test(name))
    .map((name) => Number(name.slice("log.".length)))
    .toSorted((a, b) => a - b);
}

/** Goes on where another process left off. */
export async function continueLog(folder: string): Promise<(chunk: Buffer) => void> {
  const last = (await segmentsIn(folder)).at(-1);
  return createLogWriter(
    folder,
    last === undefined ? 0 : last * SEGMENT_BYTES + (await stat(join(folder, `log.${last}`))).size,
  );
}

export async function readLog(folder: string): Promise<string> {
  const segments = await segmentsIn(folder);
  const parts = await Promise.all(segments.map((segment) => readFile(join(folder, `log.${segment}`))));
  const gap = segments.findIndex((segment, index) => segment !== index);
  if (gap === -1) return Buffer.concat(parts).toString();

  // Cut at whole lines, since half a secret would get past redaction.
  const head = Buffer.concat(parts.slice(0, gap));
  const tail = Buffer.concat(parts.slice(gap));
  const tailStart = tail.indexOf("\n", GAP.length) + 1 || tail.length;
  return `${head.toString("utf8", 0, head.lastIndexOf("\n") + 1)}${GAP}${tail.toString("utf8", tailStart)}`;
}
