import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { DENIED_EVERY, startLongRun } from "./support/long-run.ts";
import { call, field, heading, inspector, runStatus, timeline } from "./support/parts.ts";
import { review } from "./support/review.ts";

const MOST_ROWS = 80;

const rows = (page: Page) => timeline(page).getByRole("listitem");
const callNumber = (page: Page, number: number) => call(page, `src/part-${number}.js`);

test("a run of 10,000 events draws few rows, follows its end, and can be searched", async ({ page, org, install }) => {
  await using run = await startLongRun(org.api, install.folder);
  await run.grow(10_000, 50);
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(callNumber(page, run.calls())).toBeInViewport();
  expect((await org.api.call("listRunEvents", { run_id: run.id, after: 9999 })).items).not.toEqual([]);
  expect(await rows(page).count()).toBeLessThan(MOST_ROWS);
  await run.grow(100);
  await expect(callNumber(page, run.calls())).toBeInViewport();

  await test.step("a reader who has scrolled away is left there", async () => {
    await timeline(page).evaluate((list) => list.scrollTo({ top: 0 }));
    await expect(callNumber(page, 1)).toBeInViewport();
    await run.grow(100);
    await run.finish();
    await expect(runStatus(page)).toHaveText("Completed");
    await expect(page.getByRole("button", { name: /^Evidence: (Checking|Verified)/ })).toBeVisible();
    await expect(callNumber(page, 1)).toBeInViewport();
  });

  await test.step("the filters are in the address, and so is the selected call", async () => {
    await field(page, "Rows to show").selectOption("Denied");
    await expect(rows(page)).toHaveCount(Math.floor(run.calls() / DENIED_EVERY));
    await field(page, "Find a command or file").fill("PART-3000");
    await expect(rows(page)).toHaveCount(1);
    await callNumber(page, 3000).click();
    await expect(page).toHaveURL(/(?=.*call=\d+)(?=.*find=PART-3000)(?=.*only=denied)/);
    await page.reload();
    await expect(inspector(page)).toContainText("The call did not run.");
    await expect(rows(page)).toHaveCount(1);
    await field(page, "Rows to show").selectOption("Errors");
    await expect(heading(page, "No row matches")).toBeVisible();
    await field(page, "Find a command or file").fill("");
    await field(page, "Rows to show").selectOption("Everything");
    for (const near of [2997, 3000, 3003]) await expect(callNumber(page, near)).toBeInViewport();
    await review(page, "long-run");
  });

  await expect(async () => {
    await timeline(page).evaluate((list) => list.scrollTo({ top: list.scrollHeight }));
    await expect(rows(page).last()).toContainText(/Completed\s*[\d,]+ tool calls/, { timeout: 1000 });
  }).toPass();
  expect(await rows(page).count()).toBeLessThan(MOST_ROWS);
});
