import { fireSchedules } from "@remit/services";
import { expect, test } from "vitest";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import { TRIGGER, withTrigger } from "../../web/test/support/triggers.ts";

const stack = await startStack();
const name = "ci";
const MINUTE = 60_000;

/** A daily schedule whose latest time was so many minutes ago, and which has not fired for that or for `days` before. */
async function overdue(minutes: number, days = 0, settings: object = {}) {
  const last = new Date(Math.floor(Date.now() / MINUTE - minutes) * MINUTE);
  const cron = `${last.getUTCMinutes()} ${last.getUTCHours()} * * *`;
  const scene = await withTrigger(stack, { type: "schedule", cron, task: "As of {{ time }}.", ...settings });
  const rewind = () =>
    stack.admin`update triggers set due_at = ${new Date(+last - days * 1440 * MINUTE)} where org_id = ${scene.org.tenant.orgId}`;
  const dueAt = async () =>
    (await stack.admin`select due_at from triggers where org_id = ${scene.org.tenant.orgId} and name = ${name}`)[0]!
      .due_at;
  const tomorrow = new Date(+last + 1440 * MINUTE);
  expect(await dueAt()).toEqual(tomorrow);
  await rewind();
  return { ...scene, cron, last, tomorrow, rewind, dueAt };
}

const sweepTogether = () => Promise.all([1, 2, 3].map(() => fireSchedules(stack.platform)));

test("a time fires once, however many look at it, and even if its next time was lost", async () => {
  const { last, tomorrow, runs, receipts, dueAt, rewind } = await overdue(1);
  await sweepTogether();
  expect(await receipts()).toMatchObject([{ event: "schedule", reason: "Started a run.", repeats: 0 }]);
  await rewind();
  await sweepTogether();
  expect(await runs()).toMatchObject([{ task: `As of ${last.toISOString()}.` }]);
  expect(await dueAt()).toEqual(tomorrow);
});

test.each([
  [60, undefined, 0, /on were missed\. It skips such times\.$/],
  [60, "catch_up", 1, /on were missed\. It catches up once\./],
  [1, "skip", 1, /on were missed\. This one is on time\./],
  [1, "catch_up", 1, /on were missed\. This one is on time\./],
])(
  "after three days of downtime, %d minutes past a time, with missed: %s, there are %d runs",
  async (minutes, missed, count, reason) => {
    const { tomorrow, runs, receipts, dueAt } = await overdue(minutes, 3, { missed });
    await sweepTogether();
    await sweepTogether();
    expect(await runs()).toHaveLength(count);
    expect(await receipts()).toMatchObject([{ reason: expect.stringMatching(reason) }]);
    expect(await dueAt()).toEqual(tomorrow);
  },
);

test("a paused or archived schedule does not fire, and does not catch up on that when it is back", async () => {
  const [paused, archived] = [await overdue(1, 0, { missed: "catch_up" }), await overdue(1, 0, { missed: "catch_up" })];
  await paused.org.call("pauseTrigger", { name });
  await archived.org.call("archiveTrigger", { name });
  await sweepTogether();
  await paused.org.call("resumeTrigger", { name });
  await archived.org.apply(archived.document);
  await sweepTogether();
  for (const { receipts, dueAt, tomorrow } of [paused, archived])
    expect([await receipts(), await dueAt()]).toEqual([[], tomorrow]);
});

test("a time that has come survives a change of the task, and one that is refused is not tried again", async () => {
  const { org, document, receipts, dueAt, tomorrow } = await overdue(1);
  await org.apply({ ...document, task: "Changed." });
  await org.call("revokeConnection", { name: "model" });
  await sweepTogether();
  expect([await receipts(), await dueAt()]).toMatchObject([
    [{ outcome: "refused", reason: expect.stringContaining("revoked") }],
    tomorrow,
  ]);
});

test("with two workers running, each of ten schedules fires once", async () => {
  const { org, cron, last } = await overdue(1);
  const names = Array.from({ length: 9 }, (_, at) => `nightly-${at}`);
  // No run is given a place, so that no worker fetches anything.
  await stack.admin`update organisations set limits = '{"concurrent_runs": 0}'`;
  await Promise.all([stack.start("worker"), stack.start("worker")]);
  await org.apply(...names.map((one) => ({ kind: "Trigger", ...TRIGGER, name: one, type: "schedule", cron })));
  await stack.admin`update triggers set due_at = ${last} where org_id = ${org.tenant.orgId} and name <> 'ci'`;
  await eventually(async () => expect(await stack.admin`select from triggers where due_at <= now()`).toHaveLength(0));
  const { items } = await org.call("listRuns", {});
  expect(items.map(({ trigger }) => trigger!.name).sort()).toEqual([name, ...names]);
  expect(await stack.admin`select from receipts where org_id = ${org.tenant.orgId} and repeats = 0`).toHaveLength(10);
});
