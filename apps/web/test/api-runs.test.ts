import { createRedactor } from "@remit/core";
import { appendEvents } from "@remit/db";
import { RunSpec } from "@remit/contracts";
import { hashJson } from "@remit/core";
import { expect, test } from "vitest";
import { eventually, problemOf, resources, startStack } from "./support/stack.ts";

const stack = await startStack();

async function ready(changes?: Parameters<typeof resources>[0]) {
  const org = await stack.createOrg();
  await org.apply(...resources(changes));
  return org;
}

test("a RunSpec freezes the source, the tools, every policy and the tightest budget", async () => {
  const org = await ready({
    policy: { budget: { cost_usd: 5, tool_calls: 50 } },
    agent: { budget: { cost_usd: 9, tokens: 500_000 } },
  });
  await org.apply({ kind: "Policy", name: "floor", default: "allow", budget: { tool_calls: 20 } });
  await org.call("changeSettings", { baseline_policy: "floor" });
  const { id } = await org.queue({ ref: "main", budget: { wall_clock: "1m", tool_calls: 99 } });
  const { spec, hash } = await org.call("getRunSpec", { run_id: id });

  expect(RunSpec.parse(spec)).toMatchObject({
    source: { kind: "url", url: "https://git.example.com/shop.git", ref: "main" },
    policies: [{ name: "floor" }, { name: "test", version: 1 }],
    budget: { cost_nano_usd: 5e9, tokens: 500_000, tool_calls: 20, wall_clock_ms: 60_000 },
    tools: expect.arrayContaining([{ name: "Bash", input_schema: expect.objectContaining({ required: ["command"] }) }]),
  });
  expect(hash).toBe(hashJson(spec));
  expect(await org.events(id)).toMatchObject([
    { type: "run.created", payload: { spec_hash: hash }, actor: { kind: "token" } },
  ]);

  await org.apply(...resources({ policy: { default: "deny" }, agent: { instructions: "New." } }));
  expect(await org.call("getRunSpec", { run_id: id })).toEqual({ spec, hash });
  const again = await org.call("rerun", { run_id: id });
  expect(again).toMatchObject({ rerun_of: id, task: "Fix it.", ref: "main", agent: { version: 2 } });
  expect(again.budget).toEqual({ cost_nano_usd: null, tokens: null, tool_calls: 20, wall_clock_ms: 60_000 });
});

test("a run, its event and its job commit together or not at all", async () => {
  const org = await ready();
  const counts = async () =>
    Promise.all(
      ["runs", "outbox", "repositories"].map(
        async (table) =>
          (await stack.admin`select from ${stack.admin(table)} where org_id = ${org.tenant.orgId}`).length,
      ),
    );
  await stack.admin`alter table events add constraint broken check (type <> 'run.created') not valid`;
  const problem = await problemOf(org.queue()).finally(() => stack.admin`alter table events drop constraint broken`);
  expect(problem).toMatchObject({ code: "internal", detail: expect.not.stringContaining("broken") });
  expect(await counts()).toEqual([0, 0, 0]);
  await org.queue();
  expect(await counts()).toEqual([1, 1, 1]);
});

test("a model with no price is refused under a cost budget, until the connection gives it one", async () => {
  const changes = { policy: { budget: { cost_usd: 1 } }, agent: { model: "house-model" } };
  const org = await ready(changes);
  expect((await problemOf(org.queue())).code).toBe("model_not_priced");
  await org.apply(
    ...resources({ ...changes, connection: { models: { "house-model": { price: { input: 1, output: 2 } } } } }),
  );
  expect((await org.call("getRunSpec", { run_id: (await org.queue()).id })).spec.model.price?.base.output).toBe(2e6);
});

test("one Idempotency-Key starts one run, and another body under it is an error", async () => {
  const org = await ready();
  const create = (task: string) =>
    org.call(
      "createRun",
      { agent: "fixer", repository: { url: "https://git.example.com/a" }, task },
      { idempotencyKey: "once" },
    );
  const runs = await Promise.all([create("Same."), create("Same."), create("Same.")]);
  expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
  expect((await problemOf(create("Other."))).code).toBe("idempotency_mismatch");
  expect((await org.call("listRuns", {})).items).toHaveLength(1);
});

test("lists page by cursor with nothing repeated or missed, though runs share a time", async () => {
  const org = await ready();
  const ids = [];
  for (let count = 0; count < 5; count++) ids.push((await org.queue()).id);
  await org.call("cancelRun", { run_id: ids[0]! });
  await stack.admin`update runs set created_at = now() where org_id = ${org.tenant.orgId}`;
  const seen = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await org.call("listRuns", { limit: 2, cursor });
    seen.push(...page.items.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  expect(seen).toEqual(ids.toSorted().toReversed());
  expect((await org.call("listRuns", { status: "cancelled" })).items).toMatchObject([{ id: ids[0] }]);
  expect((await problemOf(org.call("listRuns", { cursor: "nonsense" }))).code).toBe("invalid_input");
});

test("only its uploader can run an upload, though others may run that run again", async () => {
  const org = await ready();
  const repository = {
    name: "local",
    upload_id: (await org.call("createUpload", { body: new Blob(["bundle"]).stream() })).id,
  };
  const developer = await org.member({ role: "developer", team_id: null });
  expect(
    (await problemOf(developer.call("createRun", { agent: "fixer", task: "Read it.", repository }))).detail,
  ).toContain("no such upload");
  const { id } = await org.queue({ repository });
  expect((await developer.call("rerun", { run_id: id })).repository.name).toBe("local");
  expect((await problemOf(org.queue({ repository: { name: "local" } }))).detail).toContain("has no URL");
});

test.each([
  [{ repository: { url: "/etc" } }, "repository"],
  [{ repository: { url: "file:///etc" } }, "repository"],
  [{ repository: { url: `https://me:${"secret"}@git.example.com/a` } }, "repository"],
  [{ ref: "--upload-pack=x" }, "ref"],
  [{ task: " " }, "task"],
  [{ task: "a\0b" }, "task"],
  [{ taks: "x" }, "taks"],
])("a new run with %j is refused by name", async (fields, name) => {
  expect(await problemOf((await ready()).queue(fields as never))).toMatchObject({
    code: "invalid_input",
    detail: expect.stringContaining(name),
  });
});

const seqsIn = (text: string) => [...text.matchAll(/^id: (\d+)$/gm)].map(([, seq]) => Number(seq));

test("a stream gives events as they commit, ends with the run, and resumes by sequence number", async () => {
  const org = await ready();
  const { id } = await org.queue();
  const open = (query = "", headers = {}) =>
    stack.request(`/api/v1/orgs/${org.slug}/runs/${id}/stream${query}`, { headers: { ...org.headers, ...headers } });
  let received = "";
  const ended = (await open())
    .body!.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (received += text) }));
  await eventually(() => expect(seqsIn(received)).toEqual([1]));
  await org.call("cancelRun", { run_id: id });
  await ended;

  expect([...received.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data!))).toEqual(await org.events(id));
  expect(seqsIn(await (await open("?after=1")).text())).toEqual([2, 3]);
  expect(seqsIn(await (await open("?after=1", { "last-event-id": "2" })).text())).toEqual([3]);
});

test("a stream ends when its token is revoked", async () => {
  const org = await ready();
  const { id } = await org.queue();
  const text = new Response(await org.call("streamRunEvents", { run_id: id })).text();
  await org.call("revokeToken", { token_id: (await org.call("listTokens", {})).items[0]!.id });
  expect(seqsIn(await text)).toEqual([1]);
});

test("an upload under a used Idempotency-Key is the same upload, and other bytes are an error", async () => {
  const org = await stack.createOrg();
  const upload = (bytes: string) =>
    org.call("createUpload", { body: new Blob([bytes]).stream() }, { idempotencyKey: "once" });
  expect(await upload("same")).toEqual(await upload("same"));
  expect((await problemOf(upload("other"))).code).toBe("idempotency_mismatch");
});

test("a stream ends when its token expires, which no event tells of", async () => {
  const org = await ready();
  const { id } = await org.queue();
  await stack.admin`update tokens set expires_at = now() + interval '3 seconds' where org_id = ${org.tenant.orgId}`;
  expect(seqsIn(await new Response(await org.call("streamRunEvents", { run_id: id })).text())).toEqual([1]);
});

test("viewers get large events in small pieces, each from their own place, and none twice", async () => {
  const org = await ready();
  const { id } = await org.queue();
  const payload = createRedactor().json({ message: "many words ".repeat(1400) });
  const large = { type: "model.refused", actor: { kind: "system", id: "gateway" }, payload } as const;
  const viewers = await Promise.all([0, 0, 1, 40].map((after) => org.call("streamRunEvents", { run_id: id, after })));
  await stack.platform.database.withTenant(org.tenant, (db) => appendEvents(db, id, Array(60).fill(large)));
  await org.call("cancelRun", { run_id: id });
  const received = await Promise.all(viewers.map((viewer) => Array.fromAsync(viewer)));
  const all = Array.from({ length: 63 }, (_item, at) => at + 1);
  expect(received.map((pieces) => seqsIn(Buffer.concat(pieces).toString()))).toEqual([
    all,
    all,
    all.slice(1),
    all.slice(40),
  ]);
  expect(Math.max(...received.flat().map(({ length }) => length))).toBeLessThan(300_000);
});
