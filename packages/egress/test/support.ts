import { execSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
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

/** A key and a certificate that is its own authority, with the certificate in a file. */
export function certificateFor(...names: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "remit-authority-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const make =
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test " +
    `-addext subjectAltName=${names.join(",")} -keyout key -out cert`;
  execSync(make, { cwd: folder, stdio: "pipe" });
  const file = join(folder, "cert");
  return { key: readFileSync(join(folder, "key"), "utf8"), cert: readFileSync(file, "utf8"), file };
}

/** A company's proxy. Whatever it is asked for, it connects to `port` on loopback, and it notes the request. */
export async function companyProxy(
  port: number,
  { server = createServer() as Server, credentials = "", answer = "" } = {},
) {
  const asked: string[] = [];
  server.on("connect", ({ url = "", headers }, client) => {
    asked.push(url);
    client.on("error", () => {});
    const given = headers["proxy-authorization"];
    if (given !== (credentials ? `Basic ${Buffer.from(credentials).toString("base64")}` : undefined)) {
      return void client.end(`HTTP/1.1 407 Not ${given}\r\n\r\n`);
    }
    if (answer) return void client.end(answer);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(port, "127.0.0.1"), client, () => {});
  });
  return { ...(await listen(server)), asked };
}
