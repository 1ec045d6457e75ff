import { addAbortListener, once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { BoxCommand } from "@remit/contracts";
import { type BoxMessage, type Ending, readLines, sendLine } from "./lines.ts";
import type { Reply } from "./reply.ts";

const MAX_LINE_CHARS = 1024 ** 2;
const VANISHED: Ending = { killed: null, code: null, signal: "SIGKILL" };

/** The pod's other containers, as the keeper sees them. */
export interface Boxes {
  run(name: string, command: BoxCommand, reply: Reply, stop: AbortSignal): Promise<Ending>;
  dismiss(): void;
}

interface Joined {
  socket: Socket;
  hear?: (message: BoxMessage) => void;
}

/** The agent may have taken its supervisor over. */
function believed({ killed, code, signal }: Ending): Ending {
  return {
    killed: killed === "processes" ? killed : null,
    code: Number.isInteger(code) ? code : null,
    signal: typeof signal === "string" && /^SIG\w{1,12}$/.test(signal) ? signal : null,
  };
}

/** Waits for all of them, and then stops listening. Nothing untrusted has run by then, so none can be impersonated. */
export async function gatherBoxes(names: string[], port: number): Promise<Boxes> {
  const joined = new Map<string, Joined>();
  const everyone = Promise.withResolvers<void>();
  const server = createServer({ noDelay: true }, (socket) => {
    const box: Joined = { socket };
    socket.on("error", () => {});
    readLines<BoxMessage>(socket, MAX_LINE_CHARS, (message) => {
      if (!("name" in message)) return box.hear?.(message);
      if (names.includes(message.name) && !joined.has(message.name)) joined.set(message.name, box);
      if (joined.size === names.length) everyone.resolve();
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  if (names.length > 0) await everyone.promise;
  server.close();

  return {
    async run(name, command, reply, stop) {
      const box = joined.get(name);
      if (!box || box.hear || box.socket.destroyed) throw new Error(`The container ${name} has already ended.`);
      const { socket } = box;
      const { promise, resolve } = Promise.withResolvers<Ending>();
      box.hear = (message) => {
        if ("stdout" in message) reply.stdout(Buffer.from(message.stdout, "base64"));
        if ("stderr" in message) reply.stderr(Buffer.from(message.stderr, "base64"), socket);
        if ("ended" in message) resolve(believed(message.ended));
      };
      socket.once("close", () => resolve(VANISHED));
      addAbortListener(stop, () => resolve(VANISHED));
      if (!stop.aborted) sendLine(socket, command);
      return promise.finally(() => socket.destroy());
    },
    dismiss() {
      for (const { socket } of joined.values()) socket.destroy();
    },
  };
}
