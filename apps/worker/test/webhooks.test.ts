import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGitHost } from "@remit/testkit/git";
import { Redis } from "ioredis";
import { afterAll, expect, test } from "vitest";
import { startRedis } from "../../cli/src/local/redis.ts";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import { endpoint, happen, logOf, standsAs } from "../../web/test/support/webhooks.ts";
import { hostedScene } from "./support/hosted.ts";

// A Redis of its own, since it is flushed.
const dir = mkdtempSync(join(tmpdir(), "remit-redis-"));
const [redis, host] = await Promise.all([startRedis({ dir }), startGitHost()]);
afterAll(() => Promise.all([redis.stop(), host.close()]).then(() => rmSync(dir, { recursive: true })));
const stack = await startStack({
  REDIS_URL: redis.url,
  REMIT_EGRESS_CA: host.caFile,
  REMIT_RETRY_SECONDS: Array(40).fill(0).join(),
});
const IMPATIENT = { REMIT_WEBHOOK_TIMEOUT_SECONDS: "1", REMIT_LEASE_SECONDS: "2" };
const silent = () => new Promise<never>(() => {});

test("1,000 deliveries to a receiver that fails half its requests all arrive, with Redis flushed and a worker killed", async () => {
  const org = await stack.createOrg();
  const halfway = Promise.withResolvers<void>();
  const { receiver, taken } = await endpoint(org, ["repository.saved"], {
    answer() {
      const count = receiver.requests.length;
      if (count !== 1000) return { status: count % 2 === 0 ? 200 : 500 };
      halfway.resolve();
      return silent();
    },
  });
  const first = await stack.start("worker", IMPATIENT);
  const names = Array.from({ length: 1000 }, (_, at) => `r${at}`);
  const documents = names.map((name) => ({ kind: "Repository", name, url: `https://git.example.com/${name}.git` }));
  await org.apply(...documents.slice(0, 500));
  await org.apply(...documents.slice(500));

  await halfway.promise;
  const client = new Redis(redis.url);
  const [, , second] = await Promise.all([client.flushall(), first.stop("SIGKILL"), stack.start("worker", IMPATIENT)]);
  await client.flushall().finally(() => client.disconnect());
  await standsAs(org, { pending: 0, failed: 0, stopped: null });
  await second.stop();

  expect(new Set(taken().map(({ data }) => data.repository.name))).toEqual(new Set(names));
  expect(new Set(receiver.requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1000);
  expect(receiver.requests.filter(({ status }) => status === 500).length).toBeGreaterThanOrEqual(1000);
});

test("while a receiver keeps silent, a run ends and is published, and another endpoint hears all of it", async () => {
  const worker = await stack.start("worker", { REMIT_WEBHOOK_TIMEOUT_SECONDS: "60" });
  const { org, start, settled } = await hostedScene(stack, host, { rules: [{ ask: { publish: ["*"] } }] });
  const slow = await endpoint(org, ["*"], { name: "slow", answer: silent });
  await eventually(() => expect(slow.receiver.requests).not.toEqual([]));
  const { got } = await endpoint(org, ["run.*", "approval.*", "publish.*"]);

  const { id } = await start({ task: "A private task.", publish: {} });
  const [approval] = await org.pending(id);
  await org.call("approve", { approval_id: approval!.id });
  const publication = await settled(id);
  const bodies = await got(8);
  expect(Object.fromEntries(bodies.map(({ type, data }) => [type, data]))).toMatchObject({
    "run.created": { run: { id, status: "queued", agent: "fixer", repository: "shop", team: "default" } },
    "run.started": { run: { id, status: "running" } },
    "run.finished": {
      run: { id, status: "completed", outcome: "completed" },
      ledger: { stream: id, seq: (await org.events(id)).at(-1)!.seq },
    },
    "approval.requested": { approval: { id: approval!.id, publication_id: publication.id }, run: { id } },
    "approval.voted": { vote: { approve: true } },
    "approval.decided": { approval: { status: "approved" } },
    "publish.pushed": { publication: { commit: publication.pushed!.commit } },
    "publish.finished": { publication: { status: "published", pull_request: publication.pull_request } },
  });
  expect(JSON.stringify(bodies)).not.toContain("private");

  // A worker that stops gives back what it held, and counts no failure.
  await worker.stop();
  const rows = await stack.admin`select distinct failures, lease_id, status from deliveries
    where webhook_id = ${(await org.call("getWebhook", { name: "slow" })).id}`;
  expect([...rows]).toEqual([{ failures: 0, lease_id: null, status: "pending" }]);
  await org.call("deleteWebhook", { name: "slow" });
});

test("a receiver that never answers is given up on in the end", async () => {
  const org = await stack.createOrg();
  await endpoint(org, ["team.created"], { answer: silent });
  await happen(org);
  await stack.start("worker", { ...IMPATIENT, REMIT_RETRY_SECONDS: "0" });
  await standsAs(org, { status: "disabled" });
  expect(await logOf(org)).toMatchObject([
    { attempt_count: 2, last_attempt: { http_status: null, detail: expect.stringContaining("within 1 s") } },
  ]);
});
