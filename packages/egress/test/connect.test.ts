import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createEgress } from "../src/index.ts";
import { egressWith, offline, serve, textOf } from "./support.ts";

const resolve = () => Promise.resolve(["93.184.215.14"]);

test("a raw connection carries bytes as they are, and ends with its egress", async () => {
  const { port, allow } = await serve((_, response) => response.end("hello"));
  const egress = egressWith({ allow });
  const endpoint = { host: "127.0.0.1", port, secure: true };
  expect(await text((await egress.connect(endpoint)).end("GET / HTTP/1.0\r\n\r\n"))).toMatch(/hello$/);
  const closing = once(await egress.connect(endpoint), "close");
  await egress.close();
  await closing;
  await expect(egress.connect(endpoint)).rejects.toThrow("stopping");
});

test.each([
  ["a@example.com", 443],
  ["example.com/a", 443],
  ["example.com:1", 443],
  ["example.com\r\nX: y", 443],
  ["fe80::1%eth0", 443],
  ["", 443],
  ["example.com", 0],
  ["example.com", 65_536],
])("%j and port %d are not a destination", async (host, port) => {
  const { egress, dialled } = offline({ resolve });
  await expect(egress.connect({ host, port, secure: true })).rejects.toThrow("not a host and a port");
  expect(dialled).toEqual([]);
});

test("unencrypted traffic reaches a public address only for a caller that says so", async () => {
  const endpoint = { host: "example.com", port: 80, secure: false };
  await expect(offline({ resolve }).egress.connect(endpoint)).rejects.toThrow("not encrypted");
  const { egress, dialled } = offline({ resolve, plainHttp: true });
  await expect(egress.connect(endpoint)).rejects.toThrow("could not be reached");
  expect(dialled).toEqual(["93.184.215.14 80"]);
});

test("refusals and faults name the caller's setting", async () => {
  const allowSetting = "REMIT_SANDBOX_EGRESS_ALLOW";
  expect((await offline({ allowSetting }).failure("https://10.0.0.1/")).message).toContain(`to ${allowSetting}.`);
  expect(() => createEgress({ allowSetting, allow: "10" })).toThrow(`${allowSetting} has the entry`);
});

test("a signal ends an attempt whose look-up never answers", async () => {
  const stop = new AbortController();
  const { egress } = offline({ resolve: () => new Promise(() => {}) });
  const connecting = egress.connect({ host: "example.com", port: 443, secure: true, signal: stop.signal });
  stop.abort(new Error("enough"));
  await expect(connecting).rejects.toThrow("enough");
});

test("a reply that drips for ever ends at the deadline", async () => {
  const { url, allow } = await serve((_, response) => {
    const dripping = setInterval(() => response.write("."), 5);
    response.on("close", () => clearInterval(dripping));
  });
  const reading = egressWith({ allow }).request({ url, method: "GET", timeoutMs: 200 }).then(textOf);
  await expect(reading).rejects.toMatchObject({ code: "timeout", message: expect.stringContaining("did not finish") });
});
