import { addAbortListener } from "node:events";
import { storable } from "../outcome.ts";
import { MAX_DIFF_BYTES } from "../workspace/diff.ts";
import type { Box, BoxEnd, BoxRun } from "./engine.ts";

const STDERR_TAIL_BYTES = 2000;

export const succeeded = ({ code, killed }: BoxEnd): boolean => code === 0 && !killed;

export function describeEnd({ code, signal, stderrTail, fault }: BoxEnd): string {
  if (fault) return fault.cause.replace(/\.$/, "");
  const how = signal ? `killed by ${signal}` : `exit code ${code}`;
  return stderrTail ? `${stderrTail} (${how})` : how;
}

export function whyBoxFailed(end: BoxEnd): string {
  if (end.killed === "output") return `it is larger than ${MAX_DIFF_BYTES / 1024 ** 2} MiB`;
  if (end.killed === "time") return "it took too long";
  if (end.killed === "memory") return "it needed too much memory";
  return storable(describeEnd(end));
}

/** Waits for the box, and ends it if `stop` fires. */
export function endOf(box: Box, stop: AbortSignal): Promise<BoxEnd> {
  const listener = addAbortListener(stop, () => box.stop());
  return box.ended.finally(() => listener[Symbol.dispose]());
}

export interface Printed {
  stdout: (chunk: Buffer) => void;
  stderr: (chunk: Buffer) => void;
  isTooMuch(): boolean;
  kept(): Pick<BoxEnd, "stdout" | "stderrTail">;
}

/** Keeps what a box prints, within bounds. */
export function keepPrinted({ maxOutputBytes, onStderr }: BoxRun, onTooMuch: () => void): Printed {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let tail = Buffer.alloc(0);
  return {
    stdout(chunk) {
      bytes += chunk.length;
      if (bytes > maxOutputBytes) onTooMuch();
      else chunks.push(chunk);
    },
    stderr(chunk) {
      onStderr?.(chunk);
      tail = Buffer.concat([tail, chunk]).subarray(-STDERR_TAIL_BYTES);
    },
    isTooMuch: () => bytes > maxOutputBytes,
    kept: () => ({ stdout: Buffer.concat(chunks), stderrTail: tail.toString().trim() }),
  };
}
