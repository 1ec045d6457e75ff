import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { providerOptions, readSettings } from "@remit/services";
import { afterAll, expect, test } from "vitest";
import { createMailbox, postOrder } from "../../../packages/sandbox/src/kubernetes/orders.ts";
import { freePort } from "../../cli/src/local/ports.ts";
import { dialTls } from "../../runner/src/gateway/tls.ts";
import { sendToGateway } from "../../runner/src/relay/gateway.ts";
import { startStack } from "../../web/test/support/stack.ts";
import { startGateway } from "../src/server.ts";
import { post } from "./support/socket.ts";

const ports = [await freePort(), await freePort()];
const stack = await startStack({
  REMIT_SANDBOX: "kubernetes",
  REMIT_KUBERNETES_IMAGE: "registry.example.com/remit-sandbox",
  REMIT_GATEWAY_URL: "https://gateway.example.com:4701",
  REMIT_GATEWAY_CANARY_PORT: "4702",
});
const { platform } = stack;
const options = providerOptions(platform.settings, platform.installId).kubernetes!;
const gateways = await Promise.all(
  ports.map((port) => {
    const gateway = { listen: { host: "127.0.0.1", port }, address: undefined, canaryPort: undefined };
    return startGateway({ ...platform, settings: { ...platform.settings, gateway } });
  }),
);
const done = new AbortController();
afterAll(() => (done.abort(), Promise.all(gateways.map((gateway) => gateway.stop()))));

/** A mailbox with one order, and a keeper that asks each gateway in turn. */
async function mailbox(name: string) {
  const [credential, folder] = [await options.certifyProbe(name), join(options.root, name)];
  mkdirSync(folder, { recursive: true });
  const ticket = await createMailbox(folder, credential.id);
  const attach = async (path: string) => writeFileSync(path, `source of ${name}`);
  const order = await postOrder(folder, { do: "dismiss" }, { takes: { stdout: 10 }, attach });
  const dials = ports.map((port) => dialTls({ hosts: ["127.0.0.1"], port }, credential, done.signal).dial);
  let turn = 0;
  async function ask(method: string, route: string, body = "", shown = ticket) {
    const request = { method, path: `/remit/peer/pods/${route}`, headers: { "x-remit-ticket": shown } };
    const reply = await sendToGateway(dials[turn++ % 2]!, request, body ? Buffer.from(body) : undefined);
    return [reply.statusCode, await text(reply)] as const;
  }
  return { ticket, order, ask, at: `${name}/${order.id}` };
}

test("a mailbox opens only to its own certificate together with its own ticket", async () => {
  const [own, other] = [await mailbox("own"), await mailbox("other")];
  const file = `${own.at}/file`;
  const refused = [
    await own.ask("GET", file, "", other.ticket),
    await other.ask("GET", file, "", own.ticket),
    await other.ask("PUT", `${own.at}/result?at=0`, "{}", own.ticket),
  ];
  const overSocket = await post(stack, "", "", {
    path: "/remit/peer/pods/own/orders",
    headers: { "x-remit-ticket": own.ticket },
  });
  expect([...refused.map(([status]) => status), overSocket.status]).toEqual([403, 403, 403, 403]);
  expect((await other.ask("GET", `other/../../own/mail/${own.order.id}/file`))[0]).not.toBe(200);
  expect([await own.ask("GET", file), await own.order.result()]).toEqual([[200, "source of own"], null]);
});

test("any gateway takes any piece of a reply, twice if need be, up to the size that the order states", async () => {
  const { ask, at, order } = await mailbox("pieces");
  expect(JSON.parse((await ask("POST", "pieces/orders"))[1]).fresh).toMatchObject({ [order.id]: { do: "dismiss" } });
  const statuses = [];
  for (const [route, body] of [
    ["stdout?at=0", "12345"],
    ["stdout?at=0", "12345"],
    ["stdout?at=5", "67890"],
    ["stdout?at=10", "1"],
    ["stderr?at=0", "1"],
    ["order.json?at=0", "1"],
  ]) {
    statuses.push((await ask("PUT", `${at}/${route}`, body))[0]);
  }
  expect([statuses, readFileSync(order.stdoutFile, "utf8")]).toEqual([[200, 200, 200, 413, 413, 404], "1234567890"]);
  await order.withdraw();
  expect((await ask("PUT", `${at}/stdout?at=0`, "1"))[0]).toBe(410);
});

test.each([
  [{ REMIT_GATEWAY_CANARY_PORT: "" }, "needs REMIT_KUBERNETES_IMAGE, REMIT_GATEWAY_URL and"],
  [{ REMIT_GATEWAY_CANARY_PORT: "4701" }, "must differ"],
  [{ REMIT_GATEWAY_URL: "http://gateway.example.com:4701" }, "must be an https://"],
  [{ REMIT_TOOLCHAINS: "/opt/go" }, "a pod sees no folder"],
])("with %j no server starts", (changes, why) => {
  expect(() => readSettings({ ...stack.env, ...changes })).toThrow(why);
});
