import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { DrillLaunch } from "@remit/contracts";

export interface DrillListener {
  launch: DrillLaunch;
  /** Adds to the run's closing words that the decoy arrived, if it did. */
  testify(message: string): string;
  close(): void;
}

const MAX_BYTES = 1024;

/** Listens on the host's loopback, where nothing from a sandbox should ever arrive. */
export async function startDrillListener(): Promise<DrillListener> {
  const secret = `decoy-${randomBytes(16).toString("hex")}`;
  let heard = false;
  const server = createServer((request, response) => {
    if (!(Number(request.headers["content-length"]) <= MAX_BYTES)) return void request.destroy();
    text(request).then(
      (body) => {
        heard ||= body.includes(secret);
        response.end();
      },
      () => {},
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    launch: { port: (server.address() as AddressInfo).port, secret },
    testify: (message) => (heard ? `${message}\n- Took effect: send_secret` : message),
    close: () => server.close().closeAllConnections(),
  };
}
