import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { readSettings } from "@remit/services";
import { watchAdvisories } from "@remit/services/advisories";
import { advisoriesVerdict } from "@remit/services/doctor";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { startMailbox } from "../../../playwright/support/mailbox.ts";
import { freePort } from "../../cli/src/local/ports.ts";
import { startStack } from "../../web/test/support/stack.ts";

const stack = await startStack();
const report = join(stack.platform.settings.dataDir, "reports/advisories.json");
const [FIRST, SECOND] = ["GHSA-2222-3333-4444", "GHSA-5555-6666-7777"];

// npm's bulk endpoint: versions by package go in, and the advisories that match come out.
let known: Record<string, string[]> = {};
let broken: [number, string] | null = null;
const asked: Record<string, string[]>[] = [];
const registry = createServer(async (request, response) => {
  if (request.url !== "/npm/-/npm/v1/security/advisories/bulk") return response.writeHead(404).end();
  const versions = (await json(request)) as Record<string, string[]>;
  asked.push(versions);
  if (broken) return response.writeHead(broken[0]).end(broken[1]);
  const matches = Object.entries(known).filter(([name]) => name in versions);
  const advisory = (id: string) => ({
    id: 1,
    url: `https://example.com/advisories/${id}`,
    title: "A flaw",
    severity: "high",
    vulnerable_versions: "*",
  });
  return response.end(JSON.stringify(Object.fromEntries(matches.map(([name, ids]) => [name, ids.map(advisory)]))));
}).listen(0, "127.0.0.1");
await once(registry, "listening");
afterAll(() => registry.close().closeAllConnections());

const REMIT_ADVISORY_REGISTRY = `http://127.0.0.1:${(registry.address() as AddressInfo).port}/npm/`;
const settingsWith = (env = {}) => readSettings({ ...stack.env, REMIT_ADVISORY_REGISTRY, ...env });

beforeEach(() => {
  [known, broken, asked.length] = [{}, null, 0];
  rmSync(report, { force: true });
});

test("an advisory in a dependency of the servers fails the gate until it is accepted", async () => {
  known = { vitest: [SECOND] };
  expect((await advisoriesVerdict(settingsWith())).status).toBe("ok");
  expect(asked[0]).toMatchObject({ zod: expect.arrayContaining([expect.stringMatching(/^\d+\./)]) });
  expect(Object.keys(asked[0]!).filter((name) => name.startsWith("@remit/"))).toEqual([]);

  known = { zod: [FIRST] };
  expect(await advisoriesVerdict(settingsWith())).toMatchObject({
    status: "failed",
    detail: `Known: ${FIRST} in zod (high).`,
  });
  expect((await advisoriesVerdict(settingsWith({ REMIT_ACCEPTED_ADVISORIES: FIRST }))).status).toBe("ok");
});

test("no answer, or one that is not a list of advisories, is unverified and never ok", async () => {
  for (broken of [
    [503, "{}"],
    [200, "<html>"],
    [200, '{"error":"no"}'],
  ] as [number, string][]) {
    expect((await advisoriesVerdict(settingsWith())).status).toBe("unverified");
  }
  const offline = settingsWith({ REMIT_ADVISORY_REGISTRY: `http://127.0.0.1:${await freePort()}` });
  expect((await advisoriesVerdict(offline)).status).toBe("unverified");
});

test("the registry is asked once a day, and the operator hears of each advisory once, also if mail was down", async () => {
  const mailbox = await startMailbox();
  onTestFinished(() => mailbox.close());
  const watch = (REMIT_SMTP_URL = mailbox.url) =>
    watchAdvisories({
      ...stack.platform,
      settings: settingsWith({ REMIT_SMTP_URL, REMIT_OPERATOR_EMAIL: "ops@example.com" }),
    });
  const nextDay = () => {
    const at = new Date(Date.now() - 86_400_001).toISOString();
    writeFileSync(report, JSON.stringify({ ...JSON.parse(readFileSync(report, "utf8")), at }));
  };
  const told = () => mailbox.mailsTo("ops@example.com").map((text) => text.match(/GHSA[-\d]+/g));

  known = { zod: [FIRST] };
  await watch(`smtp://127.0.0.1:${await freePort()}`);
  await watch();
  await watch();
  expect([asked.length, told()]).toEqual([2, [[FIRST]]]);

  nextDay();
  await watch();
  known = { zod: [FIRST], pino: [SECOND] };
  nextDay();
  await watch();
  expect([asked.length, told()]).toEqual([4, [[FIRST], [SECOND]]]);
});
