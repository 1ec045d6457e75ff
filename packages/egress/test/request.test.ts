import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { systemDial } from "../src/dial.ts";
import type { EgressRequest } from "../src/index.ts";
import { egressWith, serve, textOf } from "./support.ts";

async function setUp(handler: RequestListener) {
  const server = await serve(handler);
  const egress = egressWith({ allow: server.allow });
  const send = (request: Partial<EgressRequest> = {}) => egress.request({ url: server.url, method: "GET", ...request });
  return { ...server, egress, send };
}

test("a listener on loopback is reached only once it is opened", async () => {
  const { url, seen, send } = await setUp((_, response) => response.end("hello"));
  await expect(egressWith({}).request({ url, method: "GET" })).rejects.toMatchObject({ code: "refused" });
  expect(seen.connections).toBe(0);
  expect(await textOf(await send())).toBe("hello");
});

test("a request arrives whole, and its headers cannot change its host or its framing", async () => {
  const { url, port, send } = await setUp(async (request, response) => {
    const echo = { url: request.url, headers: request.headers, body: await text(request) };
    response.writeHead(429, { "Retry-After": "3", "X-Twice": ["a", "b"] }).end(JSON.stringify(echo));
  });
  const headers = { "X-Key": "k", Host: "example.com", "Content-Length": "1", "Transfer-Encoding": "chunked" };
  const reply = await send({ url: `${url}/v1?beta=true`, method: "POST", headers, body: "héllo" });
  expect(reply).toMatchObject({ status: 429, headers: { "retry-after": "3", "x-twice": "a, b" } });
  expect(JSON.parse(await textOf(reply))).toMatchObject({
    url: "/v1?beta=true",
    headers: { "x-key": "k", host: `127.0.0.1:${port}`, "content-length": "6" },
    body: "héllo",
  });
});

test("a header with a line break is refused without being quoted", async () => {
  const { send, seen } = await setUp((_, response) => response.end());
  const error = await send({ headers: { "x-key": "hidden\r\nx: y" } }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "refused", message: expect.not.stringContaining("hidden") });
  expect(seen.connections).toBe(0);
});

test("requests in a row share a connection", async () => {
  const { send, seen } = await setUp((_, response) => response.end("ok"));
  for (let count = 0; count < 6; count++) {
    await textOf(await send());
    await setImmediate();
  }
  expect(seen.connections).toBeLessThanOrEqual(2);
});

test("the next address is tried when one fails or keeps quiet", async () => {
  const { port } = await serve((request, response) => response.end(request.headers.host));
  const egress = egressWith({
    allow: "127.0.0.0/8",
    resolve: () => Promise.resolve(["127.0.0.3", "127.0.0.2", "127.0.0.1"]),
    dial(address, _, signal) {
      if (address === "127.0.0.1") return systemDial("127.0.0.1", port, signal);
      return address === "127.0.0.2" ? new Promise(() => {}) : Promise.reject(new Error("down"));
    },
  });
  expect(await textOf(await egress.request({ url: "http://example.com/", method: "GET" }))).toBe("example.com");
});

test.each([301, 302, 303, 307, 308])("a %i is not followed, even to an opened address", async (status) => {
  const paths: unknown[] = [];
  const { send } = await setUp((request, response) => {
    paths.push(request.url);
    response.writeHead(status, { location: "/next" }).end();
  });
  await expect(send()).rejects.toMatchObject({ code: "redirect" });
  expect(paths).toEqual(["/"]);
});

const ENCODINGS = [
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
] as const;

test.each(ENCODINGS)("a %s reply is decompressed, and the limit counts the result", async (encoding, compress) => {
  const body = "a".repeat(200_000);
  const { send } = await setUp((_, response) => response.setHeader("content-encoding", encoding).end(compress(body)));
  const reply = await send({ maxBytes: body.length });
  expect(Object.keys(reply.headers)).toEqual(["date"]);
  expect(await textOf(reply)).toBe(body);
  await expect(send({ maxBytes: body.length - 1 }).then(textOf)).rejects.toMatchObject({ code: "too_large" });
  expect(await textOf(await send({ method: "HEAD" }))).toBe("");
});

test.each(ENCODINGS)("a truncated %s reply never looks complete", async (encoding, compress) => {
  const body = compress("some text ".repeat(50)).subarray(0, -3);
  const { send } = await setUp((_, response) => response.setHeader("content-encoding", encoding).end(body));
  await expect(send().then(textOf)).rejects.toMatchObject({ code: "cut" });
});

test("a reply in an unknown encoding is not passed on as text", async () => {
  const { send } = await setUp((_, response) => response.setHeader("content-encoding", "gzip, gzip").end("x"));
  await expect(send()).rejects.toMatchObject({ code: "cut" });
});

test("a compressed stream is delivered as it arrives, and leaving it closes the connection", async () => {
  const closed = Promise.withResolvers<void>();
  const { send } = await setUp((_, response) => {
    response.on("close", closed.resolve);
    const gzip = createGzip();
    gzip.pipe(response.setHeader("content-encoding", "gzip"));
    gzip.write("first");
    gzip.flush();
  });
  const chunks = (await send()).body[Symbol.asyncIterator]();
  expect(String((await chunks.next()).value)).toBe("first");
  await chunks.return?.();
  await closed.promise;
});

test.each([{}, { "content-length": "99" }])("a connection that drops within a body (%o) is cut", async (headers) => {
  const { send } = await setUp((_, response) => response.writeHead(200, headers).write("a", () => response.destroy()));
  await expect(send().then(textOf)).rejects.toMatchObject({ code: "cut" });
});

test("a connection that drops after the request was sent is cut, not unreachable", async () => {
  const { send, seen } = await setUp((_, response) => response.destroy());
  await expect(send({ method: "POST", body: "x" })).rejects.toMatchObject({ code: "cut" });
  expect(seen.connections).toBe(1);
});

test("silence before the headers or within the body is a time-out", async () => {
  const { send } = await setUp((request, response) => request.method === "POST" && response.write("a"));
  await expect(send({ idleTimeoutMs: 50 })).rejects.toMatchObject({ code: "timeout" });
  await expect(send({ idleTimeoutMs: 50, method: "POST" }).then(textOf)).rejects.toMatchObject({ code: "timeout" });
});

test("an abort throws its own reason, within a body and while connecting", async () => {
  const reason = new Error("cancelled");
  const { send } = await setUp((_, response) => response.write("a"));
  const reading = new AbortController();
  const reply = await send({ signal: reading.signal });
  reading.abort(reason);
  await expect(textOf(reply)).rejects.toBe(reason);

  const connecting = new AbortController();
  const egress = egressWith({ resolve: () => new Promise(() => connecting.abort(reason)) });
  await expect(egress.request({ url: "https://example.com", method: "GET", signal: connecting.signal })).rejects.toBe(
    reason,
  );
});

test("closing cuts a reply in flight", async () => {
  const { send, egress } = await setUp((_, response) => response.write("a"));
  const reply = await send();
  await egress.close();
  await expect(textOf(reply)).rejects.toMatchObject({ code: "cut" });
});
