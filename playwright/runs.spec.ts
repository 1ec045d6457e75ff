import type { Run } from "@remit/contracts";
import { steps } from "@remit/testkit";
import { expect, shell, test } from "./support/fixtures.ts";
import { alert, button, call, field, fill, inspector, runStatus, timeline, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("a run resumes its stream, is cancelled only after asking, and runs again", async ({ page, org, startRun }) => {
  const run = await startRun(steps([{ calls: [shell("touch note")] }]));
  const resumedAfter: (string | null)[] = [];
  const mended = Promise.withResolvers<void>();
  await page.route("**/stream?*", async (route) => {
    if (resumedAfter.push(new URL(route.request().url()).searchParams.get("after")) > 1) {
      return mended.promise.then(() => route.continue());
    }
    const [first] = (await org.api.call("listRunEvents", { run_id: run.id, limit: 1 })).items;
    return route.fulfill({ contentType: "text/event-stream", body: `id: 1\ndata: ${JSON.stringify(first)}\n\n` });
  });
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(runStatus(page)).toContainText("Reconnecting");
  mended.resolve();
  await expect(call(page, "touch note")).toContainText("Waiting");
  expect(resumedAfter).toEqual(["0", "1"]);
  await expect(timeline(page).getByText("Created by owner, with an API token")).toHaveCount(1);

  await button(page, "Cancel").click();
  await button(page, "Go back").click();
  expect((await org.api.call("getRun", { run_id: run.id })).stopping).toBe(false);
  await button(page, "Cancel").click();
  await button(page, "Cancel run").click();
  await expect(runStatus(page)).toHaveText("Cancelled");
  await expect(call(page, "touch note")).toContainText("Withdrawn");

  await button(page, "Run again").click();
  await expect(page).not.toHaveURL(new RegExp(run.id));
  await expect(call(page, "touch note")).toContainText("Waiting");
  await button(page, "Approve").click();
  await expect(runStatus(page)).toHaveText("Completed");

  await visit(page.getByRole("link", { name: "Runs" }));
  const rows = page.getByRole("region", { name: "Runs" }).getByRole("link");
  await expect(rows).toHaveCount(2);
  await review(page, "runs");
  await field(page, "Status").selectOption("Cancelled");
  await expect(page).toHaveURL(/status=cancelled/);
  await expect(rows).toHaveText([/Cancelled/]);

  await page.route("**/runs?*", (route) => {
    const from = Number(new URL(route.request().url()).searchParams.get("cursor"));
    const items = Array.from({ length: 50 }, (_, n): Run => ({ ...run, id: `${from + n}`, task: `Task ${from + n}.` }));
    return route.fulfill({ json: { items, next_cursor: from < 100 ? `${from + 50}` : null } });
  });
  await expect(async () => {
    await page.getByRole("region", { name: "Runs" }).evaluate((list) => list.scrollTo(0, list.scrollHeight));
    expect(await page.getByText("Task 149.").count()).toBe(1);
  }).toPass({ intervals: [200] });
  expect(await rows.count()).toBeLessThan(50);
});

test("the guide's key makes an agent, and a run that fails says why", async ({ page, org, model }) => {
  await page.goto(org.url);
  await field(page, "Provider").selectOption("openai");
  await field(page, "API key").fill(model.key);
  await page.getByText("Use your own gateway").click();
  await field(page, "Address").fill(model.url);
  await button(page, "Save the key").click();
  await expect(page.getByText("The agent coder is ready, on the standard policy.")).toBeVisible();
  expect((await org.api.call("listConnections", {})).items).toMatchObject([{ type: "openai", base_url: model.url }]);
  expect((await org.api.call("listAgents", {})).items).toMatchObject([{ document: { harness: "codex" } }]);

  await visit(page.getByRole("link", { name: "Start a run" }));
  await page.getByText("Tighter budget").click();
  await fill(page, { "Git address": `${model.url}/missing.git`, Task: "Fix the build.", "Cost in USD": "0.5" });
  await field(page, "Trust tier").selectOption("Untrusted");
  await field(page, "Oversight").selectOption("Autonomous");
  await review(page, "new-run");

  await page.route("**/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Start run").click();
  await expect(alert(page)).toContainText("Remit cannot be reached");
  await button(page, "Start run").click();
  await expect(runStatus(page)).toHaveText("Failed");
  const { items } = await org.api.call("listRuns", {});
  expect(items).toMatchObject([{ tier: "untrusted", autonomous: true, budget: { cost_nano_usd: 5e8 } }]);
  await expect(alert(page)).toContainText(String(items[0]?.outcome?.message));
  await expect(inspector(page)).toContainText("untrusted");
  await review(page, "run-failed");
});

test("a list that cannot be read says so, and recovers", async ({ page, org }) => {
  await page.route("**/api/**/runs", (route) => route.abort());
  await page.goto(`${org.url}/runs`);
  await expect(page.getByText("This could not be loaded")).toBeVisible();
  await review(page, "runs-error");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByText("No runs yet")).toBeVisible();
});
