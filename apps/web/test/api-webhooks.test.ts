import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { durationMs } from "@remit/contracts";
import { inlineSecrets } from "@remit/core";
import { readSettings } from "@remit/services";
import { rotateDataKeys } from "@remit/services/keys";
import { describe, expect, test } from "vitest";
import { dump } from "../../worker/test/support/places.ts";
import { trailOf } from "./support/people.ts";
import { newKey, type Org, problemOf, startStack, yaml } from "./support/stack.ts";
import { endpoint, happen, logOf, sendAll, startReceiver, verified } from "./support/webhooks.ts";

const stack = await startStack();
const signingSecret = (bytes = 32) => `whsec_${randomBytes(bytes).toString("base64")}`;
const webhook = (more: object = {}) => ({
  kind: "Webhook",
  name: "ops",
  url: "https://ops.example.com/remit",
  events: ["team.created"],
  ...more,
});
const applyOne = async (org: Org, more?: object) => (await org.apply(webhook(more))).resources[0]!;
const textOf = async (org: Org) => (await org.call("listResources", { kind: "Webhook" })).items[0]!.yaml;

describe("applying an endpoint", () => {
  test("shows a generated secret once and never in a dry run, and its own YAML then changes nothing", async () => {
    const [org, { url, requests }] = [await stack.createOrg(), await startReceiver()];
    const files = [{ name: "a.yaml", content: yaml(webhook({ url })) }];
    const rehearsal = await org.call("apply", { files, dry_run: true });
    expect(rehearsal.resources[0]!.diff).toContain(`+url: ${url}`);
    expect(JSON.stringify(rehearsal)).not.toContain("whsec_");
    expect((await org.call("listWebhooks", {})).items).toEqual([]);

    const { secret } = await applyOne(org, { url });
    const again = await org.call("apply", { files: [{ name: "a.yaml", content: await textOf(org) }] });
    expect(again.resources).toEqual([{ kind: "Webhook", name: "ops", change: "unchanged", version: null }]);
    await org.call("testWebhook", { name: "ops" });
    expect(verified(secret!, requests[0]!)).toMatchObject({ type: "webhook.test", data: { org: org.slug } });
    expect(() => verified(signingSecret(), requests[0]!)).toThrow("No matching signature");
  });

  test("refuses what is wrong with it by line, with the likely fix, and quotes no secret", async () => {
    const org = await stack.createOrg();
    const short = signingSecret(8);
    const faults: [object, string][] = [
      [{ events: ["run.finsihed"] }, 'a.yaml:1:80: unknown event "run.finsihed"; did you mean "run.finished"?'],
      [{ events: ["approval"] }, 'did you mean "approval.*"?'],
      [{ events: ["cap.exceeded_badly"] }, "that group has cap.set, cap.warning"],
      [{ events: ["tool.decision"] }, "`remit webhooks events` lists them"],
      [{ events: [] }, "events is empty"],
      [{ url: "ftp://example.com" }, "url must be an https:// address"],
      [{ url: `https://me:${short}@example.com` }, "with no user name, password"],
      [{ url: "https://example.com/***" }, "has a hidden part"],
      [{ url: 7 }, "url must be an https:// address, or { from_env: NAME }"],
      [{ url: undefined }, "needs a url"],
      [{ secret: { value: short } }, "secret must be whsec_ and then 24 to 64"],
      [{ secret: { from_env: "HOME" } }, "the server reads no environment variable"],
      [{ format: "slack" }, "give the incoming webhook's address as the secret"],
      [{ format: "slack", url: undefined }, "needs a secret: the address of a Slack incoming webhook"],
      [{ teams: ["nobody"] }, "There is no team nobody. Name some of: default."],
    ];
    for (const [more, words] of faults) {
      const content = yaml(webhook(more));
      const { detail } = await problemOf(org.call("apply", { files: [{ name: "a.yaml", content }] }));
      expect(detail).toContain(words);
      expect(detail).not.toContain(short);
    }
    const { kind: _, ...typo } = webhook({ events: ["run.finsihed"] });
    expect((await problemOf(org.call("saveWebhook", typo))).detail).toContain('did you mean "run.finished"?');
  });

  test("needs webhooks:manage, without which endpoints cannot be seen or pruned either", async () => {
    const org = await stack.createOrg();
    const developer = await org.member({ role: "developer", team_id: null });
    const place = { source: "git.example.com/ops", path: "" };
    const origin = { ...place, path: "a.yaml", commit: null, modified: false };
    const files = [{ name: "a.yaml", content: yaml(webhook()), origin }];
    await org.call("apply", { files });
    expect((await problemOf(developer.call("apply", { files }))).detail).toContain("needs webhooks:manage");
    expect((await developer.call("listResources", { kind: "Webhook" })).items).toEqual([]);
    expect((await developer.call("apply", { files: [], prune: [place] })).resources).toEqual([]);

    expect((await org.call("apply", { files: [], prune: [place] })).resources).toMatchObject([{ change: "archived" }]);
    await happen(org);
    expect((await org.call("apply", { files })).resources).toEqual([
      { kind: "Webhook", name: "ops", change: "restored", version: null },
    ]);
    expect((await org.call("listDeliveries", { name: "ops" })).items).toEqual([]);
  });

  test("stops at twenty, and a deleted one frees its place and its name but not its secret", async () => {
    const org = await stack.createOrg();
    const [first] = (await org.apply(...Array.from({ length: 20 }, (_, at) => webhook({ name: `w${at}` })))).resources;
    expect((await problemOf(applyOne(org))).detail).toContain("at most 20 webhooks");
    const { kind: _, ...again } = { ...webhook({ name: "w0" }), create_only: true };
    expect((await problemOf(org.call("saveWebhook", again))).code).toBe("conflict");
    await org.call("deleteWebhook", { name: "w0" });
    expect((await problemOf(org.call("getWebhook", { name: "w0" }))).status).toBe(404);
    const { secret } = await org.call("saveWebhook", again);
    expect([secret?.slice(0, 6), secret === first!.secret]).toEqual(["whsec_", false]);
  });
});

describe("an endpoint's secrets", () => {
  test("are in no reply, event or row, even when they are in its address and the receiver repeats them", async () => {
    const [org, inPath, inQuery, word] = [await stack.createOrg(), newKey(), newKey(), "onlylowercaseword"];
    const secret = signingSecret();
    const receiver = await startReceiver(({ path }) => ({ status: 400, body: `No ${path} for ${secret.slice(6)}` }));
    const url = `${receiver.url}/v1/${inPath}?key=${inQuery}`;
    await applyOne(org, { url, secret: { value: secret } });
    const fromEnv = yaml(webhook({ name: "env", url: { from_env: "ADDRESS" }, secret: { value: secret } }));
    const { source } = inlineSecrets(fromEnv, "a.yaml", { ADDRESS: `${receiver.url}/${word}` });
    await org.call("apply", { files: [{ name: "a.yaml", content: source }] });

    const tests = [await org.call("testWebhook", { name: "ops" }), await org.call("testWebhook", { name: "env" })];
    expect(receiver.requests.map(({ path }) => path)).toEqual([`/remit/v1/${inPath}?key=${inQuery}`, `/remit/${word}`]);
    expect(tests[0]).toMatchObject({ status: "failed", last_attempt: { detail: expect.stringMatching(/^No .remit/) } });
    const { items } = await org.call("listWebhooks", {});
    expect(items.map((one) => one.url)).toEqual([`${new URL(url).origin}/***`, `${receiver.url}/v1/***?***`]);
    const { items: texts } = await org.call("listResources", { kind: "Webhook" });
    const files = texts.map(({ name, yaml: content }) => ({ name, content }));
    expect((await org.call("apply", { files })).resources.map(({ change }) => change)).toEqual([
      "unchanged",
      "unchanged",
    ]);

    const everything = JSON.stringify([tests, items, texts]) + dump(stack);
    expect([inPath, inQuery, word, secret.slice(6)].filter((one) => everything.includes(one))).toEqual([]);
  });

  test("do not follow it to a new address, and open for no other", async () => {
    const org = await stack.createOrg();
    const [{ secret }, elsewhere] = [await endpoint(org, ["team.created"]), await startReceiver()];
    const moved = await applyOne(org, { url: elsewhere.url });
    await org.call("testWebhook", { name: "ops" });
    expect(verified(moved.secret!, elsewhere.requests[0]!).type).toBe("webhook.test");
    expect(() => verified(secret, elsewhere.requests[0]!)).toThrow("No matching signature");

    await stack.admin`update webhooks set shown_url = 'https://other.example.com/' where org_id = ${org.tenant.orgId}`;
    expect((await problemOf(org.call("testWebhook", { name: "ops" }))).status).toBe(500);
    expect(elsewhere.requests).toHaveLength(1);
  });

  test("overlap when they are rotated or applied anew, until that is cut short, and outlast a new data key", async () => {
    const org = await stack.createOrg();
    const { name, secret: first, receiver } = await endpoint(org, ["team.created"]);
    const { secret: second = "", overlap_until } = await org.call("rotateWebhookSecret", { name });
    const third = signingSecret();
    async function signers(...secrets: string[]) {
      await happen(org);
      await sendAll(stack, org);
      const last = receiver.requests.at(-1)!;
      expect(last.headers["webhook-signature"]!.split(" ")).toHaveLength(secrets.length);
      for (const secret of secrets) expect(verified(secret, last).type).toBe("team.created");
    }
    expect(Math.round((Date.parse(overlap_until!) - Date.now()) / 3_600_000)).toBe(24);
    await signers(first, second);
    await applyOne(org, { url: undefined, secret: { value: third } });
    await signers(first, second, third);

    const { organisations } = await rotateDataKeys(stack.platform, { slug: org.slug });
    expect(organisations).toMatchObject([{ version: 2, resealed: 1 }]);
    const { secret: fourth = "", ...after } = await org.call("rotateWebhookSecret", { name, overlap_hours: 0 });
    expect(after.overlap_until).toBeNull();
    await signers(fourth);
    expect(await trailOf(org, "webhook.secret_rotated")).toHaveLength(2);
  });
});

test("a failure waits for the published schedule, which an operator can replace with nothing but seconds", async () => {
  const org = await stack.createOrg();
  await endpoint(org, ["team.created"], { answer: () => ({ status: 500 }) });
  await happen(org);
  await stack.admin`update deliveries set failures = 12 where org_id = ${org.tenant.orgId}`;
  await sendAll(stack, org);
  const { next_attempt_at, last_attempt } = (await logOf(org))[0]!;
  expect(Math.floor((Date.parse(next_attempt_at!) - Date.parse(last_attempt!.at)) / 3_600_000)).toBe(1);

  const { retry_seconds } = await org.call("listWebhookEvents", {});
  const docs = readFileSync(new URL("../../../docs/webhooks.md", import.meta.url), "utf8");
  expect(/^1s .*/m.exec(docs)![0].split(" ").map(durationMs)).toEqual(retry_seconds.map((wait) => wait * 1000));
  expect(() => readSettings({ ...stack.env, REMIT_RETRY_SECONDS: "1,5m" })).toThrow("must be a whole number");
});

test("a receiver that only ever asks to be left alone is disabled in the time that a schedule takes", async () => {
  const org = await stack.createOrg();
  const resting = { status: 503, headers: { "retry-after": "3600" } };
  const { name } = await endpoint(org, ["team.created"], { answer: () => resting });
  async function after(hours: number) {
    const [{ orgId }, passed] = [org.tenant, stack.admin`make_interval(hours => ${hours})`];
    await stack.admin`update webhooks set rest_until = null, failing_since = failing_since - ${passed}
      where org_id = ${orgId}`;
    await stack.admin`update deliveries set due_at = now(), queued_at = queued_at - ${passed} where org_id = ${orgId}`;
    await sendAll(stack, org);
    return (await org.call("getWebhook", { name })).status;
  }
  await happen(org);
  // The first wait is the workers' own downtime.
  expect([await after(100), await after(70), await after(10)]).toEqual(["failing", "failing", "disabled"]);
});

test("a test follows no redirect and reaches no closed address, and only so many can be asked for", async () => {
  const [org, target] = [await stack.createOrg(), await startReceiver()];
  const { name } = await endpoint(org, ["*"], { answer: () => ({ status: 307, headers: { location: target.url } }) });
  const answer = async () => (await org.call("testWebhook", { name })).last_attempt;
  expect(await answer()).toMatchObject({ ok: false, detail: expect.stringContaining("redirect (307)") });

  await applyOne(org, { url: target.url });
  const { settings } = stack.platform;
  const opened = settings.egressAllow;
  settings.egressAllow = "";
  const refused = await answer().finally(() => (settings.egressAllow = opened));
  expect([refused?.detail, target.requests]).toEqual([expect.stringContaining("REMIT_EGRESS_ALLOW"), []]);
  expect(await answer()).toMatchObject({ ok: true, http_status: 204 });

  await Promise.all(Array.from({ length: 57 }, () => org.call("recoverDeliveries", { name, since: "9000-01-01" })));
  expect((await problemOf(answer())).code).toBe("rate_limited");
});
