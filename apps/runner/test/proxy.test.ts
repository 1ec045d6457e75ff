import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { dialSockets } from "../src/gateway/dial.ts";
import { startProxy } from "../src/network/proxy.ts";

/** A relay's proxy, and a gateway that is yet to listen, which answers each request with what it was asked. */
async function start() {
  const folder = mkdtempSync(join(tmpdir(), "remit-relay-"));
  const socketPath = join(folder, "gateway.sock");
  const registries = [{ ecosystem: "npm" as const, url: "http://npm.example.com/repository/", scopes: [] }];
  const refusals: string[] = [];
  const network = { registries, authorities: [], loopback: false };
  const proxy = await startProxy({
    dial: dialSockets(folder),
    token: "own",
    network,
    onRefusal: (one) => refusals.push(one),
  });
  const gateway = createServer(({ url, headers }, response) =>
    response.end(`${url} ${headers["proxy-authorization"]}`),
  );
  gateway.on("connect", (_request, socket) => socket.end("HTTP/1.1 403 Remit: no\r\nx-remit-refusal: 1\r\n\r\nWhy."));
  onTestFinished(() => {
    proxy.close();
    gateway.close();
    rmSync(folder, { recursive: true });
  });
  async function send(...heads: string[]) {
    const socket = connect(Number(new URL(proxy.url).port), "127.0.0.1");
    socket.write(heads.map((head) => `${head} HTTP/1.1\r\nhost: example.com\r\nconnection: close\r\n\r\n`).join(""));
    return text(socket);
  }
  return { send, refusals, listen: () => once(gateway.listen(socketPath), "listening") };
}

test.each(["/repository/pad", "http://npm.example.com:80/repository/pad"])(
  "a request for %s in a tunnel to a registry reaches the gateway as one that it can read",
  async (target) => {
    const { send, listen } = await start();
    await listen();
    expect(await send("CONNECT npm.example.com:80", `GET ${target}`)).toContain(
      "http://npm.example.com/repository/pad Bearer own",
    );
  },
);

test("a tunnel waits for a gateway that is not there yet, and its refusal is passed on and noted", async () => {
  const { send, listen, refusals } = await start();
  const answer = send("CONNECT other.example.com:443");
  expect(await send("GET /")).toContain("this is a proxy");
  await listen();
  expect([await answer, refusals]).toEqual([
    expect.stringMatching(/^HTTP\/1.1 403 Remit: no\r.*Why\.$/s),
    ["Remit: no"],
  ]);
});
