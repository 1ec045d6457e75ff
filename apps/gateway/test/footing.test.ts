import { randomUUID } from "node:crypto";
import {
  authenticateRun,
  beginExchange,
  LeaseLost,
  type ModelRequest,
  Outdated,
  recallRun,
  renewLease,
  RunEnded,
  settleExchange,
} from "@remit/services";
import { rotateDataKeys } from "@remit/services/keys";
import { describe, expect, test, vi } from "vitest";
import { newKey, ofType, resources, startStack } from "../../web/test/support/stack.ts";
import { launch } from "./support/live-run.ts";

// The gateway works from what it read a moment ago, without the run's lock. These change things in that moment.

const stack = await startStack();
const { platform, admin } = stack;
const USAGE = { input: 100, output: 50, cache_read: 0, cache_write: 0, cache_write_1h: 0 };

async function started(policy = {}) {
  const org = await stack.createOrg();
  await org.apply(...resources({ policy }));
  const { id, token, lease } = await launch(stack, org);
  const session = (await authenticateRun(platform, token))!;
  const request = (changes: Partial<ModelRequest> = {}): ModelRequest => ({
    id: randomUUID(),
    bodyDigest: "00",
    subAgent: null,
    results: [],
    prompt: { digest: "00", bound: 100 },
    earlier: [],
    demand: { billedAs: "input", maxOutput: 600, minOutput: 600 },
    boundNote: null,
    ...changes,
  });
  const calls = [{ modelId: "one", tool: "Bash", input: { command: "ls" }, truncated: false }];
  const settle = (exchange: string) =>
    settleExchange(session, exchange, { text: "", stopReason: "tool_use", usage: USAGE, calls, stored: {} });
  /** A whole model call, in the middle of which something happens. */
  async function during(change: () => Promise<unknown>) {
    const asked = request();
    expect(await beginExchange(session, asked)).toMatchObject({ kind: "granted" });
    await change();
    return settle(asked.id);
  }
  /** Each has read before any of them writes. */
  async function together(...requests: ModelRequest[]) {
    const { begun } = await admin.begin(async (sql) => {
      await sql`select from runs where id = ${id} for no key update`;
      const all = Promise.all(requests.map((one) => beginExchange(session, one)));
      const waiting = () =>
        admin`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
      await expect.poll(waiting, { timeout: 30_000 }).toHaveLength(requests.length);
      return { begun: all };
    });
    return (await begun).map(({ kind }) => kind).sort();
  }
  const payloads = async <Type extends Parameters<typeof ofType>[1]>(type: Type) =>
    ofType(await org.events(id), type).map(({ payload }) => payload);
  return { org, id, token, lease, session, request, during, together, payloads };
}

describe("while the model replies", () => {
  test("a run that is cancelled has no call decided", async () => {
    const { org, id, during, payloads } = await started();
    expect(await during(async () => {})).toMatchObject({ kind: "released", stubs: [null] });
    await expect(during(() => org.call("cancelRun", { run_id: id }))).rejects.toThrow(RunEnded);
    expect(await payloads("tool.decision")).toHaveLength(1);
  });

  test("a stop holds, though it could not lock the run", async () => {
    const { org, during, payloads } = await started();
    await expect(during(() => admin`insert into stops (org_id) values (${org.tenant.orgId})`)).rejects.toThrow(
      RunEnded,
    );
    expect([await payloads("tool.decision"), await payloads("run.stop_requested")]).toMatchObject([
      [],
      [{ code: "stopped" }],
    ]);
  });

  test("a run that is tainted has its call judged as tainted, once", async () => {
    const { id, during, payloads } = await started({ rules: [{ deny: { shell: ["ls"] }, when: "tainted" }] });
    await during(async () => {});
    await during(() => admin`update runs set tainted = '{"source": "connection", "name": "tickets"}' where id = ${id}`);
    expect((await payloads("tool.decision")).map(({ verdict }) => verdict)).toEqual(["allow", "deny"]);
    expect((await payloads("model.replied")).length).toBe(2);
  });

  test("a new cap counts the reply, and a new key seals it", async () => {
    const { org, id, during } = await started();
    await during(() => org.call("setCap", { monthly_usd: 0.001 }));
    expect(await admin`select from events where org_id = ${org.tenant.orgId} and type = 'cap.warning'`).toHaveLength(1);
    await org.call("setCap", { monthly_usd: null });
    await during(() => rotateDataKeys(platform, { slug: org.slug }));
    const sealed =
      await admin`select get_byte(sealed_reply, 4) as key from exchanges where run_id = ${id} order by created_at`;
    expect(sealed.at(-1)).toEqual({ key: 2 });
  });
});

describe("requests that have read the same", () => {
  test("cannot reserve the same part of the budget", async () => {
    const { request, together } = await started({ budget: { tokens: 1000 } });
    expect(await together(request(), request(), request())).toEqual(["granted", "wait", "wait"]);
  });

  test("record a result once, though neither reserves anything", async () => {
    const { session, request, during, together, payloads } = await started({ budget: { tokens: 1000 } });
    await during(async () => {});
    await beginExchange(session, request());
    const results = [{ modelId: "one", isError: false, output: "Listed." }];
    expect(await together(request({ results }), request({ results }))).toEqual(["wait", "wait"]);
    expect(await payloads("tool.result")).toHaveLength(1);
  });
});

describe("a request that goes on from the last reply", () => {
  const results = [{ modelId: "one", isError: false, output: "Listed." }];
  const following = { results, earlier: [{ digest: "00", bound: 100 }], prompt: { digest: "01", bound: 130 } };
  async function replied(policy = {}) {
    const run = await started(policy);
    await run.during(async () => {});
    const goOn = async (changes = {}) =>
      beginExchange((await recallRun(platform, run.token))!, run.request({ ...following, ...changes }));
    return { ...run, goOn };
  }

  test("is reserved without a read, from the last count", async () => {
    const { id, goOn, payloads } = await replied();
    using reads = vi.spyOn(platform.database, "atOnce");
    expect(await goOn()).toMatchObject({ kind: "granted" });
    expect(reads).not.toHaveBeenCalled();
    expect(await payloads("tool.result")).toMatchObject([{ output: "Listed." }]);
    expect(await admin`select reserved_tokens::int from exchanges where run_id = ${id} and state = 'reserved'`).toEqual(
      [{ reserved_tokens: USAGE.input + 30 + 600 }],
    );
  });

  test("is held to what has been spent since", async () => {
    const { id, goOn } = await replied({ budget: { tokens: 1000 } });
    await admin`update runs set tokens = 900 where id = ${id}`;
    expect(await goOn()).toMatchObject({ kind: "exceeded" });
  });

  test("reserves nothing under a key that has been replaced", async () => {
    const { org, id, goOn } = await replied();
    await org.apply(resources({ key: newKey() })[0]);
    await expect(goOn()).rejects.toThrow(Outdated);
    expect(await admin`select from exchanges where run_id = ${id}`).toHaveLength(1);
  });

  test("gets the stored reply if its id has been used", async () => {
    const { id, goOn } = await replied();
    const [used] = await admin`select id from exchanges where run_id = ${id}`;
    expect(await goOn({ id: used!.id })).toEqual({ kind: "stored", reply: {} });
  });

  test("opens an incident if the call that it answers is not a released one", async () => {
    const { id, goOn } = await replied();
    await admin`update exchanges set state = 'dropped' where run_id = ${id}`;
    await goOn().catch((error) => expect(error).toBeInstanceOf(RunEnded));
    expect(await admin`select detector from incidents where run_id = ${id}`).toEqual([
      { detector: "unreleased_result" },
    ]);
  });
});

test("a recalled session reserves nothing once its token, its key or the organisation's patterns have changed", async () => {
  const { org, id, token, request } = await started();
  const begin = async () => beginExchange((await recallRun(platform, token))!, request());
  for (const change of [
    () => org.call("saveRedactionPattern", { name: "ticket", pattern: "TICKET-[0-9]{6}" }),
    () => org.apply(resources({ key: newKey() })[0]),
    () => admin`update runs set token_hash = sha256('another') where id = ${id}`,
  ]) {
    await authenticateRun(platform, token);
    expect(await begin()).toMatchObject({ kind: "granted" });
    await change();
    await expect(begin()).rejects.toThrow(Outdated);
  }
  expect([await authenticateRun(platform, token), await recallRun(platform, token)]).toEqual([null, null]);
  expect(await admin`select from exchanges where run_id = ${id}`).toHaveLength(3);
});

test("leases are renewed in one commit, but for a run that needs more than that", async () => {
  const { org } = await started({ budget: { wall_clock: "1m" } });
  const [first, second, cancelled, late, lost] = await Promise.all([1, 2, 3, 4, 5].map(() => launch(stack, org)));
  await org.call("cancelRun", { run_id: cancelled!.id });
  await admin`update runs set active_ms = 60000 where id = ${late!.id}`;
  await admin`update runs set lease_id = gen_random_uuid() where id = ${lost!.id}`;
  await admin`update runs set lease_until = now() where org_id = ${org.tenant.orgId}`;
  const renewed = [first, second, cancelled, late, lost].map((run) => renewLease(run!.lease).then(({ stop }) => stop));
  await expect(renewed.pop()).rejects.toThrow(LeaseLost);
  expect(await Promise.all(renewed)).toEqual([false, false, true, true]);
  const ids = [first!.id, second!.id];
  expect(
    await admin`select count(*)::int from runs where id = any(${ids}) and lease_until > now() group by xmin::text`,
  ).toEqual([{ count: 2 }]);
});
