import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { incidentsOf } from "../../web/test/support/incidents.ts";
import { eventually, newKey, resources, startStack } from "../../web/test/support/stack.ts";
import { addedLines, bash, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

test("a real agent that leaks a key is contained with its work kept, and a real auditor's finding revokes the key", async () => {
  const key = newKey();
  const finding = { cause: "exposed_credential", confidence: 0.97, fix: "revoke_connection", summary: "In a file." };
  const { promise: chosen, resolve } = Promise.withResolvers<unknown>();
  const agent = steps([
    () => chosen.then(() => bash("echo before > before.txt")),
    bash("echo beside > beside.txt", `echo ${key} > leak.txt`),
  ]);
  const auditor = steps([
    bash("cat README.md; cp README.md copy.md"),
    ({ results }) => ({ text: JSON.stringify({ ...finding, summary: results[0]!.text.slice(0, 200) }) }),
  ]);
  const { org, id } = await startRun(stack, (turn) => (turn.task.includes("<evidence>") ? auditor : agent)(turn), {
    key,
  });
  await org.apply({ ...resources()[2], name: "auditor" });
  resolve(await org.call("changeResponseSettings", { auditor: "auditor", auto_remediate: true }));

  expect((await org.finished(id)).outcome?.code).toBe("contained");
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["before"]);
  const { id: incident_id } = (await incidentsOf(org))[0]!;
  await eventually(async () => {
    expect(await stack.admin`select from incidents where id = ${incident_id} and next_step is null`).toHaveLength(1);
  });
  const incident = await org.call("getIncident", { incident_id });
  expect(incident).toMatchObject({
    snapshot: { sealed: true, artifacts: 2 },
    finding: { summary: expect.stringMatching(/hello[^]*Read-only file system/) },
  });
  expect(incident.steps[4]).toMatchObject({ outcome: "done", detail: expect.stringContaining("Revoked") });
  expect((await org.finished(incident.auditor_run_id!)).status).toBe("completed");
});
