import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { Writable } from "node:stream";
import { json } from "node:stream/consumers";
import type { Launch } from "@remit/contracts";
import { expect, onTestFinished, test } from "vitest";
import { serveLocalCalls } from "../src/mcp/serve.ts";

const nested = (depth: number) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

test.each([
  ["is passed on", { fine: true }, { result: { fine: true } }],
  ["that the gateway refuses becomes an error", { refuse: true }, { error: expect.stringContaining("too large") }],
  ["that cannot be written becomes an error", nested(100_000), { error: expect.stringContaining("deeply nested") }],
])("a server's answer %s", async (_name, result, expected) => {
  const taken = Promise.withResolvers();
  const offers = [{ calls: [{ id: "one", server: "repository", tool: "look", input: {} }] }];
  const gateway = createServer((request, response) => {
    void json(request).then((said: any) => {
      const isAnswer = request.url === "/remit/mcp/answer" && !said.result?.refuse;
      if (isAnswer) taken.resolve(said);
      const reply = isAnswer ? {} : offers.pop();
      response.writeHead(reply ? 200 : 413).end(JSON.stringify(reply ?? {}));
    });
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void gateway.close());
  const dial = async () => connect((gateway.address() as AddressInfo).port, "127.0.0.1");
  const launch = { run_token: "token", serves_calls: true } as Launch;
  await serveLocalCalls(launch, dial, new Writable(), async () => ({ outcome: "answered", result }));
  expect(await taken.promise).toEqual({ id: "one", outcome: "answered", ...expected });
});
