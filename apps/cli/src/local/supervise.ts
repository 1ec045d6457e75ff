import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, note } from "../../bootstrap/progress.js";

export interface Running {
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

export interface Supervised<Server> extends AsyncDisposable {
  first: Server;
}

const MAX_RESTARTS = 10;
const WINDOW_MS = 60_000;
const PAUSE_MS = 250;

/** Starts a server, and starts it again whenever it dies. `giveUp` is called if it keeps dying. */
export async function supervise<Server extends Running>(
  name: string,
  start: (previous?: Server) => Promise<Server>,
  giveUp: (error: Error) => void,
): Promise<Supervised<Server>> {
  const first = await start();
  let current = first;
  let stopping = false;
  let restarting: Promise<void> = Promise.resolve();
  let restarts: number[] = [];

  async function restart(why: string): Promise<void> {
    while (!stopping) {
      restarts = [...restarts.filter((time) => time > Date.now() - WINDOW_MS), Date.now()];
      if (restarts.length > MAX_RESTARTS) return giveUp(new Error(`${name} keeps stopping. ${why}`));
      await sleep(PAUSE_MS);
      try {
        if (!stopping) watch((current = await start(current)));
        return;
      } catch (error) {
        why = messageOf(error);
      }
    }
  }

  function watch(server: Server): void {
    void server.exited.then(() => {
      if (stopping) return;
      note(`${name} stopped, and is being started again.`);
      restarting = restart("Its log, in the data folder, says why.");
    });
  }

  watch(first);
  return {
    first,
    async [Symbol.asyncDispose]() {
      stopping = true;
      await restarting;
      await current.stop();
    },
  };
}

/** Starts things side by side. Those that started are stopped with `stack`, last first, also if another one failed. */
export async function startTogether<const Starts extends Promise<AsyncDisposable | null>[]>(
  stack: AsyncDisposableStack,
  starts: Starts,
): Promise<{ [Index in keyof Starts]: Awaited<Starts[Index]> }> {
  for (const result of await Promise.allSettled(starts)) if (result.status === "fulfilled") stack.use(result.value);
  return Promise.all(starts);
}
