import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { PodOrder, PodResult } from "@remit/contracts";
import type { Post } from "./post.ts";

const TAIL_BYTES = 2000;
const GATHER_MS = 100;
const MAX_WAITING_BYTES = 8 * 1024 ** 2;

/** What an order prints, on its way to the worker. Standard error goes as it comes, and standard output at the end. */
export interface Reply {
  stdout(chunk: Buffer): void;
  /** `source` is paused while too much waits for a gateway. */
  stderr(chunk: Buffer, source?: Readable): void;
  /** The result goes last, so a worker that has it has the rest. */
  finish(result: Omit<PodResult, "stderrTail">): Promise<void>;
}

export function createReply(post: Post, id: string, { takes }: PodOrder, onTooMuch: () => void): Reply {
  const printed: Buffer[] = [];
  const waiting: Buffer[] = [];
  let [printedBytes, queuedBytes, sentBytes] = [0, 0, 0];
  let tail = Buffer.alloc(0);
  let sending = Promise.resolve();

  async function sendWaiting(source?: Readable): Promise<void> {
    await sleep(GATHER_MS);
    const bytes = Buffer.concat(waiting.splice(0));
    // It is refused only if the order has been withdrawn.
    await post.send(id, "stderr", sentBytes, bytes).catch(() => {});
    sentBytes += bytes.length;
    source?.resume();
  }

  return {
    stdout(chunk) {
      printedBytes += chunk.length;
      if (printedBytes > takes.stdout) onTooMuch();
      else printed.push(chunk);
    },
    stderr(chunk, source) {
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
      const kept = chunk.subarray(0, takes.stderr - queuedBytes);
      if (kept.length === 0) return;
      queuedBytes += kept.length;
      if (waiting.push(kept) === 1) sending = sending.then(() => sendWaiting(source));
      if (queuedBytes - sentBytes > MAX_WAITING_BYTES) source?.pause();
    },
    async finish(ending) {
      await sending;
      await post.send(id, "stdout", 0, Buffer.concat(printed));
      const result: PodResult = { ...ending, stderrTail: tail.toString().trim() };
      await post.send(id, "result", 0, Buffer.from(JSON.stringify(result)));
    },
  };
}
