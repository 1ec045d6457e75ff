import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { dialSockets } from "../src/gateway/dial.ts";
import { startRelay } from "../src/relay/server.ts";

type Answer = (response: ServerResponse) => void;

const SSE = { "content-type": "text/event-stream" };
const plain = (...ids: number[]) => ids.map((id) => `event: delta\ndata: é${id}\n\n`).join("");
const numbered = (...ids: number[]) => ids.map((id) => `id: ${id}\n${plain(id)}`).join("");

const whole =
  (body: string): Answer =>
  (response) =>
    response.writeHead(200, SSE).end(body);
const cut =
  (body: string): Answer =>
  (response) =>
    response.writeHead(200, SSE).write(body, () => response.destroy());
const outcome =
  (status: number, name: string): Answer =>
  (response) =>
    response.writeHead(status, { "x-remit-outcome": name }).end();

/** A relay, and a gateway that gives the answers in turn and then 204. */
async function setUp(answers: Answer[], { pingMs = 60_000, listening = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "relay-"));
  const socketPath = join(folder, "gateway.sock");
  const requests: { url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const gateway = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    (answers.shift() ?? (() => response.writeHead(204).end()))(response);
  });
  const listen = () => once(gateway.listen(socketPath), "listening");
  if (listening) await listen();
  const relay = await startRelay({ dial: dialSockets(folder), pingMs });
  onTestFinished(() => {
    relay.close();
    gateway.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  const ask = (init: RequestInit = {}) =>
    fetch(`${relay.url}/v1/messages?beta=true`, {
      method: "POST",
      headers: { "x-api-key": "run" },
      body: "{}",
      ...init,
    });
  const sent = (name: string) => requests.map(({ headers }) => headers[name]);
  return { ask, requests, sent, listen };
}

test("a cut stream is re-sent under the same id with its event count, and each event arrives once", async () => {
  const { ask, requests, sent } = await setUp([
    cut(`${numbered(1, 2)}id: 3\nevent: del`),
    outcome(503, "retry"),
    cut(numbered(2, 3)),
    whole(numbered(4)),
  ]);
  expect(await (await ask()).text()).toBe(plain(1, 2, 3, 4));
  expect(sent("x-remit-delivered")).toEqual(["0", "2", "2", "3"]);
  expect(new Set(sent("x-remit-request-id")).size).toBe(1);
  expect(new Set(requests.map(({ url, body }) => `${url} ${body}`))).toEqual(new Set(["/v1/messages?beta=true {}"]));
});

test("each request has an id of its own, which the harness cannot choose", async () => {
  const { ask, sent } = await setUp([]);
  const headers = { "x-remit-request-id": "chosen", "x-remit-delivered": "7" };
  await Promise.all([ask({ headers }), ask({ headers })]);
  expect(new Set([...sent("x-remit-request-id"), "chosen"]).size).toBe(3);
  expect(sent("x-remit-delivered")).toEqual(["0", "0"]);
});

test("a request waits for a gateway that is not there yet", async () => {
  const { ask, listen } = await setUp([whole(numbered(1))], { listening: false });
  const reply = ask();
  // The relay answers this one itself, which shows that it has been at work with no gateway.
  expect((await ask({ body: Buffer.alloc(32 * 1024 ** 2 + 1) })).status).toBe(413);
  await listen();
  expect(await (await reply).text()).toBe(plain(1));
});

test("an unstreamed reply is passed on only once it is whole", async () => {
  const { ask } = await setUp([
    (response) => response.write('{"half', () => response.destroy()),
    (response) => response.end('{"whole":1}'),
  ]);
  expect(await (await ask()).json()).toEqual({ whole: 1 });
});

test("a provider's error reaches the harness unchanged, and is not re-sent", async () => {
  const { ask, requests } = await setUp([(response) => response.writeHead(503, { "retry-after": "3" }).end("busy")]);
  const reply = await ask();
  expect([reply.status, reply.headers.get("retry-after"), await reply.text()]).toEqual([503, "3", "busy"]);
  expect(requests).toHaveLength(1);
});

test.each<[string, Answer[]]>([
  ["a reply is lost before it starts", [outcome(409, "lost")]],
  ["a reply is lost part-way", [cut(numbered(1)), outcome(409, "lost")]],
  ["an error follows part of a stream", [cut(numbered(1)), (response) => response.writeHead(401).end()]],
  ["an event is missing", [whole(numbered(1, 3))]],
])("the connection is dropped when %s", async (_, answers) => {
  const { ask, requests } = await setUp([...answers]);
  await expect(ask().then((reply) => reply.text())).rejects.toThrow(/fetch failed|terminated/);
  expect(requests).toHaveLength(answers.length);
});

test("a silent stream is kept alive with pings, and no ping is counted", async () => {
  const held = Promise.withResolvers<ServerResponse>();
  const hold: Answer = (response) => {
    response.writeHead(200, SSE).write(`${numbered(1)}event: ping\ndata: gateway\n\n`);
    held.resolve(response);
  };
  const { ask, sent } = await setUp([hold, whole(numbered(2))], { pingMs: 10 });
  let received = "";
  for await (const chunk of (await ask()).body?.pipeThrough(new TextDecoderStream()) ?? []) {
    received += chunk;
    if (/gateway.*"type":"ping"/s.test(received)) (await held.promise).destroy();
  }
  expect(received.replaceAll(/event: ping\n.*\n\n/g, "")).toBe(plain(1, 2));
  expect(sent("x-remit-delivered")).toEqual(["0", "1"]);
});

test("a harness that hangs up abandons its request, until the gateway has heard", async () => {
  const hangUp = new AbortController();
  const { ask, requests, sent } = await setUp([() => hangUp.abort(), outcome(503, "retry")]);
  await expect(ask({ signal: hangUp.signal })).rejects.toThrow("aborted");
  await expect.poll(() => requests.length, { timeout: 30_000 }).toBe(3);
  expect(requests.slice(1).map(({ url }) => url)).toEqual(["/remit/abandon", "/remit/abandon"]);
  expect(new Set(sent("x-remit-request-id")).size).toBe(1);
  expect(sent("x-api-key")).toEqual(["run", "run", "run"]);
});
