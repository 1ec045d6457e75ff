import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { PodTask } from "@remit/contracts";
import type { Box, BoxEnd, BoxRun } from "../boxes/engine.ts";
import { asSandboxError } from "./cluster.ts";
import { unlessMissing } from "./mailbox.ts";
import { postOrder } from "./orders.ts";
import { GRACE_MS, type Pod } from "./pod.ts";
import { PodLost } from "./status.ts";

export interface PodRun extends BoxRun {
  task: Extract<PodTask, { do: "box" | "chore" }>;
  /** The most that `onStderr` is given. */
  stderrBytes?: number;
}

export function lostEnd(error: unknown, stopped = false): BoxEnd {
  const killed = stopped ? "stopped" : error instanceof PodLost && error.isDiskFull ? "disk" : null;
  return { killed, code: null, signal: null, stdout: Buffer.alloc(0), stderrTail: "", fault: asSandboxError(error) };
}

/** Runs a command in the pod, in the keeper or in a container of its own. */
export function startInPod(
  pod: Pod,
  folder: string,
  { task, maxOutputBytes, timeoutMs, onStderr, stderrBytes }: PodRun,
): Box {
  const stopped = new AbortController();

  async function run(): Promise<BoxEnd> {
    const takes = { stdout: maxOutputBytes, stderr: stderrBytes ?? 0 };
    const order = await postOrder(folder, { ...task, timeoutMs }, { takes });
    await using stack = new AsyncDisposableStack();
    stack.defer(() => order.withdraw());
    let isTold = false;
    async function meanwhile(): Promise<void> {
      if (onStderr) await order.hear(onStderr);
      if (!stopped.signal.aborted) return;
      if (Date.now() - (stopped.signal.reason as number) > GRACE_MS)
        throw new PodLost("The sandbox's pod did not answer when told to stop");
      if (isTold) return;
      isTold = true;
      stack.adopt(await postOrder(folder, { do: "stop", order: order.id }), (stop) => stop.withdraw());
    }
    const result = await pod.resultOf(order, { withinMs: (timeoutMs ?? Infinity) + GRACE_MS, meanwhile });
    const stdout = (await readFile(order.stdoutFile).catch(unlessMissing)) ?? Buffer.alloc(0);
    if (task.do === "chore") return { ...result, stdout };

    const [ended] = await pod.ended((name) => name === task.box);
    const killed = ended?.reason === "OOMKilled" ? "memory" : result.killed;
    return { ...result, stdout, killed, code: result.code === null ? null : (ended?.exitCode ?? null) };
  }

  return {
    ended: run().catch(async (error: unknown) => {
      // Whatever still runs there can be ended in no other way. If this fails too, destroying the sandbox tries again.
      if (task.do === "box") await pod.remove().catch(() => {});
      // The box that was being measured learns the cause, and must be the first to report it.
      else if (!task.alone) await sleep(GRACE_MS, undefined, { signal: stopped.signal }).catch(() => {});
      return lostEnd(error, stopped.signal.aborted);
    }),
    stop: () => stopped.abort(Date.now()),
  };
}
