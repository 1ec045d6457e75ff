import { createInterface } from "node:readline";
import { type Duplex, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { keepPrinted } from "../boxes/end.ts";
import type { Box, BoxEnd, BoxRun } from "../boxes/engine.ts";
import { openBridge } from "./bridge.ts";
import { asSandboxError, statusOf, unlessGone } from "./client.ts";
import { containerOptions, type ContainerPlan } from "./container.ts";

const REMOVE_TRIES = 300;

export interface ContainerBox extends BoxRun {
  /** Called once the box has begun, so that a failure to prepare is its fault. */
  prepare(): Promise<[Docker, Omit<ContainerPlan, "limits">]>;
  /** For the runner. */
  bridge?: { socketDir: string; launch: object };
}

type Kill = (reason: BoxEnd["killed"]) => void;

/** Returns once it is gone, also if another worker is removing it. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await container.remove({ force: true }).catch(unlessGone);
      return;
    } catch (error) {
      if (statusOf(error) !== 409 || tries === REMOVE_TRIES) throw error;
      await sleep(100);
    }
  }
}

/** For the engine's endless answers, which have a JSON value on each line. */
function onEachValue<Value>(answer: NodeJS.ReadableStream, take: (value: Value) => void): void {
  createInterface({ input: answer })
    .on("error", () => {})
    .on("line", (line) => {
      try {
        take(JSON.parse(line) as Value);
      } catch {
        // The last line of an answer that was cut.
      }
    });
}

/** The kernel kills one process or refuses one fork, and the rest of the container would go on. */
async function watchLimits(
  docker: Docker,
  id: string,
  processes: number,
  kill: Kill,
  abortSignal: AbortSignal,
): Promise<void> {
  const events = await docker.getEvents({ filters: { container: [id], event: ["oom"] }, abortSignal });
  onEachValue(events, () => kill("memory"));
  const following = { stream: true as const, abortSignal };
  docker
    .getContainer(id)
    .stats(following)
    .then((stats) =>
      onEachValue<Docker.ContainerStats>(stats, ({ pids_stats }) => {
        if ((pids_stats?.current ?? 0) > processes) kill("processes");
      }),
    )
    .catch(() => {});
}

const writerOf = (take: (chunk: Buffer) => void): Writable =>
  new Writable({ write: (chunk: Buffer, _encoding, done) => (take(chunk), done()) });

/** Runs one command in a fresh container. */
export function startContainer(options: ContainerBox): Box {
  let killed: BoxEnd["killed"] = null;
  let [running, over] = [undefined as Docker.Container | undefined, false];
  const kill: Kill = (reason) => {
    if (over || killed) return;
    killed = reason;
    running?.kill().catch(() => {});
  };
  const printed = keepPrinted(options, () => kill("output"));

  async function run(): Promise<number | null> {
    await using stack = new AsyncDisposableStack();
    const [docker, plan] = await options.prepare();
    const hasInput = options.bridge !== undefined;
    const container = await docker.createContainer(containerOptions({ ...plan, limits: options.limits, hasInput }));
    // On failure its label stays, and destroying the sandbox tries again.
    stack.defer(() => removeContainer(container).catch(() => {}));
    const wanted = { stream: true, hijack: true, stdin: hasInput, stdout: true, stderr: true };
    const attached = ((await container.attach(wanted)) as Duplex).on("error", () => {});
    const watching = stack.adopt(new AbortController(), (controller) => controller.abort());
    stack.defer(() => void attached.destroy());
    let { stdout } = printed;
    if (options.bridge) {
      const ends = { toContainer: attached, onReport: printed.stdout, onNonsense: () => kill("output") };
      stdout = stack.use(openBridge({ ...options.bridge, ...ends })).take;
      await watchLimits(docker, container.id, options.limits.processes, kill, watching.signal);
    }
    if (killed) return null;
    // It is reset if the container ends with input unread, which is reported by how it exited.
    const closed = finished(attached, { writable: false }).catch(() => {});
    docker.modem.demuxStream(attached, writerOf(stdout), writerOf(printed.stderr));

    await container.start();
    running = container;
    if (killed) await container.kill().catch(() => {});
    if (options.timeoutMs !== undefined)
      stack.adopt(
        setTimeout(() => kill("time"), options.timeoutMs),
        clearTimeout,
      );
    await closed;
    const { StatusCode } = (await container.wait()) as { StatusCode: number };
    over = true;
    if (StatusCode !== 0 && (await container.inspect()).State.OOMKilled) killed ??= "memory";
    return StatusCode;
  }

  const ended = run().then(
    (code): BoxEnd => ({ killed, code, signal: null, ...printed.kept() }),
    (error: unknown): BoxEnd => ({ killed, code: null, signal: null, ...printed.kept(), fault: asSandboxError(error) }),
  );
  return { ended, stop: () => kill("stopped") };
}
