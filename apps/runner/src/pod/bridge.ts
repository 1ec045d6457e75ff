import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Dial } from "../gateway/dial.ts";

const MAX_CONNECTIONS = 1024;

/** One side may finish sending and still listen. What a side sent before it hung up must still arrive. */
function carry(from: Duplex, to: Duplex): void {
  from.pipe(to);
  from.once("close", () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy()));
}

/** Carries a runner's connections to the gateway, so that the run's key stays out of its container. */
export async function openBridge(port: number, dial: Dial): Promise<Disposable> {
  const inside = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    inside.add(socket);
    socket.on("error", () => {}).once("close", () => inside.delete(socket));
    dial().then(
      (gateway) => {
        if (socket.destroyed) return void gateway.destroy();
        socket.write("+");
        carry(socket, gateway);
        carry(gateway, socket);
      },
      () => socket.destroy(),
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, "127.0.0.1"), "listening");
  server.on("error", () => {});
  return {
    [Symbol.dispose]() {
      server.close();
      for (const socket of inside) socket.destroy();
    },
  };
}
