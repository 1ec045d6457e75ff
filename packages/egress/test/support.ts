import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { createEgress, type EgressOptions, type EgressResponse } from "../src/index.ts";

export async function listen(server: Server) {
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, allow: `127.0.0.1/32:${port}`, seen };
}

export const serve = (handler: RequestListener) => listen(createServer(handler));

export function egressWith(options: EgressOptions) {
  const egress = createEgress(options);
  onTestFinished(() => egress.close());
  return egress;
}

/** An egress whose dialer opens nothing, so that no address is contacted even when a guard is broken. */
export function offline(options: EgressOptions = {}) {
  const dialled: string[] = [];
  const egress = egressWith({
    resolve: () => Promise.reject(Object.assign(new Error("no such name"), { code: "ENOTFOUND" })),
    ...options,
    dial(address, port) {
      dialled.push(`${address} ${port}`);
      return Promise.reject(Object.assign(new Error("offline"), { code: "ECONNREFUSED" }));
    },
  });
  const failure = (url: string) => egress.request({ url, method: "GET" }).catch((error) => error);
  return { egress, dialled, failure };
}

export async function textOf({ body }: EgressResponse) {
  return Buffer.concat(await Array.fromAsync(body)).toString();
}
