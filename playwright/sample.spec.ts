import { expect, test } from "./support/fixtures.ts";
import { button, call, field, inspector, runStatus, tab, timeline, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("approving the sample's call moves its timeline without a reload, to a diff and a cost", async ({
  page,
  org,
  context,
}) => {
  await page.goto(org.url);
  await expect(page.getByText("Its model is scripted")).toBeVisible();
  await review(page, "guide");
  await button(page, "Run the sample").click();
  await expect(call(page, "rm -r reports")).toContainText("Waiting");
  await expect(runStatus(page)).toHaveText("Awaiting approvalLive");
  await expect(page).toHaveTitle(/^\(1\) /);
  await expect(inspector(page).getByRole("button", { name: "Approve" })).toBeVisible();
  await review(page, "run-waiting");
  await timeline(page).getByText("Sandbox started").click();
  await expect(timeline(page).getByText(/^spiffe:.*\/run\//)).toBeVisible();
  await expect(timeline(page).getByText(/^[\da-f]{64}$/)).toBeVisible();
  await review(page, "run-identity");
  let loads = 0;
  page.on("load", () => loads++);

  const inbox = await context.newPage();
  await inbox.goto(`${org.url}/approvals`);
  await expect(inbox.getByRole("link", { name: "Approvals 1" })).toBeVisible();
  await visit(inbox.getByRole("link", { name: "rm -r reports" }));
  await expect(inbox.locator("pre mark")).toHaveText("rm -r reports");
  await expect(inbox.getByText("They pass. The report of the old failure is out of date.")).toBeVisible();
  await expect(inbox.getByText(/0 of 1 approved · .* left/)).toBeVisible();
  await review(inbox, "approval");
  await field(inbox, "Note").fill("The report is stale.");
  await button(inbox, "Approve").click();
  await expect(inbox.getByText("Approved, for this one call.")).toBeVisible();
  await inbox.close();

  await expect(call(page, "rm -r reports")).toContainText("Approved");
  await expect(timeline(page)).toContainText("I also deleted the old report.");
  await expect(runStatus(page)).toHaveText("Completed");
  await expect(inspector(page)).toContainText(/owner approved.*The report is stale\./);
  await expect(inspector(page)).toContainText("The sandbox's own word");

  await call(page, "cat .env").click();
  await expect(inspector(page)).toContainText("Policy sample, version 1, line 10");
  await expect(inspector(page).locator("figure mark")).toHaveText([
    /- deny: \{ read/,
    /reason: secrets and git internals/,
  ]);
  await expect(inspector(page).getByRole("img", { name: "passed" })).toHaveCount(4);
  await expect(
    inspector(page)
      .getByRole("listitem")
      .filter({ has: page.getByRole("img", { name: "denied" }) }),
  ).toContainText("Policy");
  await expect(inspector(page)).toContainText("The call did not run.");
  await review(page, "run-denied");

  for (const [name, expected] of [
    ["Diff", /reports\/last-run\.txt.*\+.*item\.price \* item\.quantity/s],
    ["Cost", /\$0\.\d*[1-9]\d* of \$2\.50/],
    ["RunSpec", /[0-9a-f]{64}.*deleting files needs a person/s],
    ["Log", /"type":"system"/],
  ] as const) {
    await tab(page, name).click();
    await expect(page.getByRole("tabpanel")).toContainText(expected);
    await review(page, `run-${name.toLowerCase()}`);
  }
  expect(loads).toBe(0);

  await page.reload();
  await expect(tab(page, "Log")).toHaveAttribute("aria-selected", "true");
  await tab(page, "Timeline").click();
  await expect(call(page, "cat .env")).toHaveAttribute("aria-current", "true");
  await page.goto(org.url);
  await expect(page).toHaveURL(`${org.url}/overview`);
});
