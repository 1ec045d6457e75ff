import { expect, test } from "vitest";
import { type Org, problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import { launch, liveRun, request } from "./support/live-run.ts";
import { post } from "./support/socket.ts";

const stack = await startStack();
await stack.start("gateway");

const greedy = () => ({ text: "All of it.", usage: { input_tokens: 100, output_tokens: 1000 } });
/** What one greedy reply costs at the model's list price. */
const REPLY_NANO = 15_300_000;

const warnings = async (org: Org) =>
  (await org.call("listOrgEvents", {})).items.filter(({ type }) => type === "cap.warning");

test.each([{}, { team: "default" }, { agent: "fixer" }])(
  "50 requests of five runs at once overspend the cap %j by nothing",
  async (on) => {
    const { org, token } = await liveRun(stack, greedy);
    const tokens = [token];
    while (tokens.length < 5) tokens.push((await launch(stack, org)).token);
    await org.call("setCap", { ...on, monthly_usd: 0.05 });
    const replies = await Promise.all(Array.from({ length: 50 }, (_, at) => post(stack, tokens[at % 5]!, request())));

    const { total } = await org.call("getUsage", {});
    expect(total.cost_usd).toBeLessThanOrEqual(0.05);
    expect(total.cost_usd).toBeGreaterThan(0.045);
    expect(replies.find(({ status }) => status === 402)?.text).toContain("The monthly cap on the");
    expect((await org.call("listCaps", {})).items).toMatchObject([
      { spent_nano_usd: total.cost_nano_usd, state: "warning" },
    ]);
    expect(await warnings(org)).toHaveLength(1);
  },
);

test("a cap counts what was spent before it, warns at 80%, binds only its subject, and starts afresh each month", async () => {
  const { org, ask } = await liveRun(stack, greedy);
  await org.apply({ ...resources()[2], name: "other" });
  const state = async () => [(await org.call("listCaps", {})).items[0]!.state, (await warnings(org)).length];
  await ask();
  await org.call("setCap", { agent: "fixer", monthly_usd: (2 * REPLY_NANO) / 0.8 / 1e9 });
  expect(await state()).toEqual(["ok", 0]);
  await ask();
  expect(await state()).toEqual(["warning", 1]);

  await org.call("setCap", { agent: "fixer", monthly_usd: 0.03 });
  expect(await problemOf(org.queue())).toMatchObject({
    code: "cap_reached",
    detail: expect.stringContaining("agent fixer"),
  });
  expect((await post(stack, (await launch(stack, org, { agent: "other" })).token, request())).status).toBe(200);

  await stack.admin`update monthly_spend set month = month - interval '1 month' where org_id = ${org.tenant.orgId}`;
  expect([(await state())[0], (await ask()).status]).toEqual(["ok", 200]);
  expect((await org.call("setCap", { agent: "fixer", monthly_usd: null })).items).toEqual([]);
});

test("a model with no price is refused under a cap, also one set later, until it is given a price", async () => {
  const { org, ask } = await liveRun(stack, greedy, { agent: { model: "house" } });
  expect((await ask({ model: "house" })).status).toBe(200);
  await org.call("setCap", { monthly_usd: 100 });
  expect((await ask({ model: "house" })).text).toContain("the model has no price");
  expect((await problemOf(org.queue())).code).toBe("model_not_priced");
  expect((await org.call("getUsage", {})).total).toMatchObject({ unpriced_calls: 1, cost_nano_usd: 0 });

  const { base_url } = (await org.call("listConnections", {})).items[0]!;
  await org.apply({
    kind: "Connection",
    name: "model",
    type: "anthropic",
    base_url,
    models: { house: { price: { input: 1, output: 2 } } },
  });
  expect((await org.queue()).status).toBe("queued");
});

test("usage adds up the same way by every group, within its period", async () => {
  const { org, ask } = await liveRun(stack, greedy);
  await org.apply({ ...resources()[2], name: "other" });
  const other = await launch(stack, org, { agent: "other", repository: { url: "https://git.example.com/api.git" } });
  await Promise.all([ask(), ask(), post(stack, other.token, request())]);
  const rows = async (query: Parameters<typeof org.call<"getUsage">>[1]) =>
    (await org.call("getUsage", query)).rows.map((row) => `${row.name} ${row.runs} ${row.cost_nano_usd / REPLY_NANO}`);

  expect(
    await Promise.all((["agent", "repository", "team", "person", "model"] as const).map((by) => rows({ by }))),
  ).toEqual([
    ["fixer 1 2", "other 1 1"],
    ["shop 1 2", "api 1 1"],
    ["default 2 3"],
    [`owner@${org.slug}.example.com 2 3`],
    ["claude-sonnet-4-5 2 3"],
  ]);
  expect((await org.call("getUsage", {})).total).toMatchObject({
    runs: 2,
    tokens: 3300,
    reported: { input: 300, output: 3000 },
  });

  // One run on two models is still one run, and a call that reported nothing is still a call.
  await stack.admin`update usage set model = 'small', reported = null, price = null
    where exchange_id = (select exchange_id from usage where org_id = ${org.tenant.orgId} and run_id <> ${other.id} limit 1)`;
  expect(await rows({ by: "model" })).toEqual(["claude-sonnet-4-5 2 2", "small 1 1"]);
  expect((await org.call("getUsage", { by: "model" })).total).toMatchObject({
    runs: 2,
    model_calls: 3,
    unpriced_calls: 1,
    reported: { input: 200, output: 2000, cache_read: 0 },
  });

  await stack.admin`update usage set created_at = '2020-01-31T23:59:59.999Z' where run_id = ${other.id}`;
  expect(await rows({})).toEqual(["fixer 1 2"]);
  expect(await rows({ since: "2020-01-01", until: "2020-02-01" })).toEqual(["other 1 1"]);
  expect(await rows({ since: "2020-01-01", until: "2020-02-01T00:00:00+01:00" })).toEqual([]);
  expect((await problemOf(org.call("getUsage", { since: "2020-02-30" }))).detail).toContain("must be a date");
});
