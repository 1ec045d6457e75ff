import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { createClient } from "@remit/contracts";
import { expect, onTestFinished, test } from "vitest";
import { followRun } from "../src/client/follow.ts";
import { openSession } from "../src/client/session.ts";

async function serve(handler: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const event = (seq: number, type: string) => `id: ${seq}\ndata: ${JSON.stringify({ seq, type })}\n\n`;

test("following resumes after a cut stream and an outage, and gives each event once", async () => {
  const asked: (string | null)[] = [];
  const url = await serve((request, response) => {
    asked.push(new URL(request.url!, url).searchParams.get("after"));
    if (asked.length === 1) response.write(`: hello\n\n${event(1, "run.created")}id: 2\nda`, () => response.destroy());
    else if (asked.length === 2) response.writeHead(503).end();
    else response.write(event(2, "run.finished"));
  });
  const events = await Array.fromAsync(followRun(createClient({ url, org: "acme" }), "run"));
  expect(events.map(({ seq }) => seq)).toEqual([1, 2]);
  expect(asked).toEqual(["0", "1", "1"]);
});

test("a refusal ends the following at once", async () => {
  const url = await serve((_request, response) => response.writeHead(404).end());
  await expect(Array.fromAsync(followRun(createClient({ url, org: "acme" }), "run"))).rejects.toThrow(/404/);
});

test("a redirect is not followed", async () => {
  let reached = false;
  const elsewhere = await serve((_request, response) => ((reached = true), response.end("{}")));
  const url = await serve((_request, response) => response.writeHead(307, { location: elsewhere }).end());
  await expect(openSession(url, "token")).rejects.toThrow(/redirect/);
  expect(reached).toBe(false);
});
