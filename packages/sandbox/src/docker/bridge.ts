// oxlint-disable-next-line no-restricted-imports -- It serves a container's standard streams, and dials only the gateways' sockets.
import { createServer, type ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import { Duplex, PassThrough, pipeline, type Writable } from "node:stream";
import { connectSocket, gatewaySockets } from "../socket.ts";

// A socket of the host does not cross Docker's virtual machine, but a container's standard streams do. So they carry
// HTTP/2, on which the runner asks for its launch, opens connections to the gateway, and gives its report.

const LIMITS = { settings: { maxConcurrentStreams: 2048, initialWindowSize: 256 * 1024 }, maxSessionMemory: 64 };
const WINDOW_BYTES = 8 * 1024 ** 2;

export interface BridgeOptions {
  socketDir: string;
  launch: object;
  toContainer: Writable;
  onReport: (chunk: Buffer) => void;
  /** Something other than the runner has written to the line. */
  onNonsense: () => void;
}

function gatewayDialler(socketDir: string): () => Promise<Socket | null> {
  let last: string[] = [];
  return async () => {
    const names = gatewaySockets(socketDir);
    for (const name of [...last, ...names.splice(Math.floor(Math.random() * names.length)), ...names]) {
      const socket = await connectSocket(socketDir, name);
      last = [name];
      if (typeof socket !== "string") return socket;
    }
    return null;
  };
}

/** Answering one then throws, and the container can reset a stream in the very write that opens it. */
const isOver = ({ destroyed, closed }: ServerHttp2Stream): boolean => destroyed || closed;

function carry(stream: ServerHttp2Stream, socket: Socket | null): void {
  if (isOver(stream)) return void socket?.destroy();
  stream.respond({ ":status": socket ? 200 : 502 }, { endStream: !socket });
  if (!socket) return;
  pipeline(stream, socket, () => {});
  pipeline(socket, stream, () => {});
  stream.once("close", () => socket.destroySoon());
}

/** `take` is for the container's standard output. */
export function openBridge({
  socketDir,
  launch,
  toContainer,
  onReport,
  onNonsense,
}: BridgeOptions): Disposable & { take: (chunk: Buffer) => void } {
  const dial = gatewayDialler(socketDir);
  const fromContainer = new PassThrough().on("error", () => {});
  const server = createServer(LIMITS)
    .on("session", (session) => {
      session.setLocalWindowSize(WINDOW_BYTES);
    })
    .on("sessionError", onNonsense)
    .on("stream", (stream: ServerHttp2Stream, { ":method": method }) => {
      stream.on("error", () => {});
      if (isOver(stream)) return;
      if (method === "CONNECT")
        return void dial()
          .catch(() => null)
          .then((socket) => carry(stream, socket));
      if (method === "POST") return void stream.on("data", onReport).once("end", () => stream.close());
      if (method !== "GET") return stream.close();
      stream.respond();
      stream.end(Buffer.from(JSON.stringify(launch)));
    });
  // Its own, so that the end of the session does not cut off the container's standard error.
  const outgoing = new PassThrough().on("error", () => {});
  outgoing.pipe(toContainer, { end: false });
  server.emit(
    "connection",
    Duplex.from({ readable: fromContainer, writable: outgoing }).on("error", () => {}),
  );
  return {
    // The runner's writes block it, so the worker never stops reading. The window bounds what an honest one can send.
    take(chunk) {
      if (fromContainer.destroyed || fromContainer.writableLength > 2 * WINDOW_BYTES) onNonsense();
      else fromContainer.write(chunk);
    },
    [Symbol.dispose]: () => void fromContainer.destroy(),
  };
}
