import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { egressWith, offline, serve } from "./support.ts";

const GET = "GET / HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\n\r\n";

/** Sends one request line to the proxy, then `after`, and returns all that comes back. */
async function ask(proxyUrl: string, line: string, { after = "", password = new URL(proxyUrl).password } = {}) {
  const { port, username } = new URL(proxyUrl);
  const socket = connect(Number(port), "127.0.0.1");
  const authorization = password ? `Proxy-Authorization: Basic ${btoa(`${username}:${password}`)}\r\n` : "";
  socket.write(`${line} HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\n${authorization}\r\n${after}`);
  let reply = "";
  socket.on("data", (chunk) => (reply += String(chunk))).on("error", () => {});
  await new Promise((closed) => socket.on("close", closed));
  return reply;
}

test("the proxy forwards plain requests to its target, without its own password", async () => {
  const { url, port, allow } = await serve((request, response) => response.end(JSON.stringify(request.headers)));
  await egressWith({ allow }).withProxy(url, async (proxy) => {
    const reply = await ask(proxy.url, `GET ${url}/a`);
    expect(reply).toContain(`"host":"127.0.0.1:${port}"`);
    expect(reply).not.toContain("proxy-authorization");
    expect(proxy.refusal()).toBeUndefined();
  });
});

test("the proxy tunnels to an https target, and sends it nothing in the clear", async () => {
  const { url, port, allow, seen } = await serve((_, response) => response.end("hello"));
  await egressWith({ allow }).withProxy(`https://127.0.0.1:${port}`, async (proxy) => {
    expect(await ask(proxy.url, `CONNECT 127.0.0.1:${port}`, { after: GET })).toMatch(/^HTTP\/1.1 200 .*hello$/s);
    expect(await ask(proxy.url, `GET ${url}/`)).toMatch(/^HTTP\/1.1 403/);
  });
  expect(seen.connections).toBe(1);
});

test.each(["", "wrong"])("the password %j gets a challenge and no connection", async (password) => {
  const { url, port, allow, seen } = await serve((_, response) => response.end());
  await egressWith({ allow }).withProxy(url, async (proxy) => {
    expect(await ask(proxy.url, `GET ${url}/`, { password })).toMatch(/^HTTP\/1.1 407/);
    expect(await ask(proxy.url, `CONNECT 127.0.0.1:${port}`, { password, after: GET })).toMatch(/^HTTP\/1.1 407/);
    expect(proxy.refusal()).toBeUndefined();
  });
  expect(seen.connections).toBe(0);
});

test.each(["CONNECT example.org:80", "CONNECT example.com:81", "GET http://example.org/", "GET /"])(
  "%s is refused by the proxy for another target",
  async (line) => {
    const { egress, dialled } = offline({ allow: "10.0.0.0/8", resolve: () => Promise.resolve(["10.0.0.1"]) });
    await egress.withProxy("http://example.com/a.git", async (proxy) => {
      expect(await ask(proxy.url, line)).toMatch(/^HTTP\/1.1 403/);
      expect(proxy.refusal()?.code).toBe("refused");
    });
    expect(dialled).toEqual([]);
  },
);

test("the proxy's own target is held to the address rules", async () => {
  const { egress, dialled } = offline({ resolve: () => Promise.resolve(["10.0.0.1"]) });
  await egress.withProxy("https://example.com/a.git", async (proxy) => {
    expect(await ask(proxy.url, "CONNECT example.com:443")).toMatch(/^HTTP\/1.1 403/);
    expect(proxy.refusal()?.message).toContain("REMIT_EGRESS_ALLOW");
  });
  expect(dialled).toEqual([]);
});

test("the limit counts bytes over all connections", async () => {
  const { url, allow } = await serve((_, response) => response.end("a".repeat(600)));
  const outcomes = await egressWith({ allow }).withProxy(
    url,
    async (proxy) => {
      await ask(proxy.url, `GET ${url}/`);
      const first = proxy.refusal();
      await ask(proxy.url, `GET ${url}/`);
      return [first, proxy.refusal()?.code];
    },
    { maxBytes: 1000 },
  );
  expect(outcomes).toEqual([undefined, "too_large"]);
});

test("a status that HTTP does not have becomes a 502", async () => {
  const { url, allow } = await serve(({ socket }) => socket.end("HTTP/1.1 042 Odd\r\nContent-Length: 0\r\n\r\n"));
  const reply = await egressWith({ allow }).withProxy(url, (proxy) => ask(proxy.url, `GET ${url}/`));
  expect(reply).toMatch(/^HTTP\/1.1 502/);
});

test("the proxy and its tunnels end with the callback, also when that throws", async () => {
  const arrived = Promise.withResolvers<void>();
  const ends: Promise<unknown>[] = [];
  const { url, port, allow } = await serve((_, response) => {
    ends.push(once(response, "close"));
    arrived.resolve();
  });
  const using = egressWith({ allow }).withProxy(url, async (proxy) => {
    ends.push(ask(proxy.url, `CONNECT 127.0.0.1:${port}`, { after: GET }));
    await arrived.promise;
    throw new Error("failed");
  });
  await expect(using).rejects.toThrow("failed");
  expect(await Promise.all(ends)).toHaveLength(2);
});
