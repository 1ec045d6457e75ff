// The child's side of `reuse.ts`: runs one program after another, each as if the process had been started for it.
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import type { Order } from "./reuse.ts";

/** How long a stopped server's last timers and sockets may take to close. */
const DRAIN_MS = 250;

const exit = process.exit.bind(process);
const emitters: NodeJS.EventEmitter[] = [process, process.stdout, process.stderr];
let turn = 0;

/** Gives a function that removes every listener added since. */
function noteListeners(): () => void {
  const list = () =>
    emitters.flatMap((emitter) =>
      emitter
        .eventNames()
        .flatMap((event) => emitter.listeners(event).map((listener) => ({ emitter, event, listener }))),
    );
  const before = new Set(list().map(({ listener }) => listener));
  return () => {
    for (const { emitter, event, listener } of list())
      if (!before.has(listener)) emitter.off(event, listener as () => void);
  };
}

/** A server calls this last of all. One that leaves anything running ends as it asked to, and is not used again. */
function exitUnlessIdle(status?: number): void {
  if (status !== 0) exit(status);
  const stoppedIn = turn;
  setTimeout(() => turn === stoppedIn && exit(0), DRAIN_MS).unref();
  process.channel?.unref();
}

async function run({ entry, args = [], env, cwd, isServer, endMark }: Order): Promise<void> {
  const removeListeners = noteListeners();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, entry, ...args];
  const stdin = Readable.from([], { objectMode: false });
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });
  if (isServer) process.exit = exitUnlessIdle as typeof exit;
  else process.channel?.unref();

  let returned = false;
  // The moment at which a process of its own would have ended.
  process.once("beforeExit", () => {
    if (!returned) exit(13);
    const status = process.exitCode ?? 0;
    process.exitCode = undefined;
    turn++;
    removeListeners();
    process.channel?.ref();
    for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${status}\n`);
  });
  // A new address runs the entry again, and what it imports stays loaded.
  await import(`${pathToFileURL(entry).href}?turn=${turn}`);
  returned = true;
}

process.on("message", (order: Order) => void run(order));
