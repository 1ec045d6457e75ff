import { expect, test } from "vitest";
import { endedRun, orgWithAgent, trailOf } from "../../web/test/support/forgetting.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();

async function newOrg() {
  const org = await orgWithAgent(stack);
  return { org, ...commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token }) };
}

test("runs erase shows a preview, erases only when confirmed, and tells an erasure from a loss", async () => {
  const { org, text, json, failure } = await newOrg();
  const [id, lost] = [await endedRun(org), await endedRun(org)];
  const [preview, unconfirmed] = await Promise.all([
    json(`runs erase ${id} --preview --confirm ${id.slice(0, 8)}`),
    failure(`runs erase ${id}`),
  ]);
  expect(preview).toMatchObject({ runs: 1, confirm: id.slice(0, 8) });
  expect(unconfirmed).toMatch(new RegExp(`Erases +1 run[^]*Backups[^]*--confirm ${preview.confirm}`));
  expect((await org.run(id)).erased).toBeNull();

  expect(await json(`runs erase ${id} --confirm ${preview.confirm} --reason`, "On request")).toMatchObject({
    erased: 1,
  });
  expect(await trailOf(org, "run.erased")).toMatchObject([{ payload: { run_id: id, reason: "On request" } }]);
  await stack.admin`delete from event_payloads where stream = ${lost} and seq = 2`;
  const [erased, missing] = await Promise.all([text(`runs events ${id} --follow`), failure(`runs events ${lost}`)]);
  expect(erased).toMatch(/erased +run\.finished/);
  expect(missing).toContain("no erasure accounts for it");
});

test("purge goes on until every batch is done, and a hold stops it", async () => {
  const { org, text, json, failure } = await newOrg();
  await Promise.all(Array.from({ length: 51 }, () => endedRun(org)));
  const hold = await json("holds place --repo shop --reason", "An \u001b[2Jinquiry");
  const [refused, listed, vague] = await Promise.all([
    failure("purge shop --confirm shop"),
    text("holds list"),
    failure("holds place --reason x"),
  ]);
  expect(refused).toContain(`legal hold ${hold.id}`);
  expect(listed).toMatch(/the repository shop.*in force +An \\u001b\[2Jinquiry/);
  expect(vague).toContain("--run ID, --repo NAME and --all");
  await text(`holds lift ${hold.id}`);
  expect(await text("purge shop --confirm shop")).toBe("Erased 51 runs of shop.\n");
});

test("retention set asks for the slug only when it shortens the period", async () => {
  const { org, text, json, failure } = await newOrg();
  const [unconfirmed, zero] = await Promise.all([failure("retention set 30"), failure("retention set 0")]);
  expect([unconfirmed, zero]).toEqual([
    expect.stringContaining(`--confirm ${org.slug}`),
    expect.stringContaining("1 to"),
  ]);
  expect(await json(`retention set 30 --confirm ${org.slug}`)).toEqual({ days: 30 });
  expect(await text("retention set 90d")).toContain("erased 90 days after");
  expect(await text("retention clear")).toBe("Nothing expires.\n");
});
