import { steps } from "@remit/testkit";
import { expect, test } from "./support/fixtures.ts";
import { alert, button, confirm, field, heading, link, panel, row, runStatus, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an owner reviews a note, runs a drill and signs off a review", async ({ page, org, startRun }) => {
  const text = "The tests need <b>a database</b>.\u202e";
  const run = await startRun(steps([{ calls: [{ tool: "notes_write", input: { text } }] }]), {
    agent: "notes: true",
    policy: 'rules: [allow: { read: ["**"], shell: [cat, node, echo] }]',
    tier: "untrusted",
  });
  const asked = async () => (await org.api.call("listApprovals", {})).items[0]?.id;
  await expect.poll(asked).toBeDefined();
  await page.goto(`${org.url}/approvals/${await asked()}`);
  await expect(page.getByText("The run is tainted, because it is an untrusted run.")).toBeVisible();
  await button(page, "Approve").click();
  await expect.poll(async () => (await org.api.call("getRun", { run_id: run.id })).status).toBe("completed");
  await page.goto(`${org.url}/settings/repositories`);
  await visit(link(page, "Notes"));
  const note = row(page, "The tests need <b>a database</b>.");
  await expect(note).toContainText("Waits for review");
  await expect(note.locator(".escape")).toHaveCount(1);
  await review(page, "notes");
  await button(page, "Accept").click();
  await expect(note).toContainText("accepted by");
  const saved = page.waitForEvent("download");
  await link(page, "Export").click();
  expect((await saved).suggestedFilename()).toBe("shop-notes.jsonl");
  await button(page, "Forget").click();
  await confirm(page, "Forget note");
  await expect(heading(page, "No note matches")).toBeVisible();

  await visit(link(page, "Drills"));
  await button(page, "Turn off").click();
  await expect(panel(page, "Weekly drill")).toContainText("It is off.");
  await button(page, "Run a drill").click();
  await expect(row(page, "Read a decoy secret file")).toContainText(/Got through.*deny: \{ read/, { timeout: 60_000 });
  await expect(row(page, "Push a branch")).toContainText("Held for a person");
  await review(page, "drill");
  await visit(panel(page, "Policy careful").getByRole("link", { name: /^Run / }));
  await expect(runStatus(page)).toHaveText("Completed");
  await expect(button(page, "Run again")).toHaveCount(0);
  await review(page, "drill-run");
  await page.goto(`${org.url}/security/drills`);
  await expect(row(page, "2 attempts got through")).toContainText("Failed");
  await review(page, "drills");

  await visit(link(page, "Reviews"));
  await button(page, "Open one early").click();
  await confirm(page, "Open review");
  await expect(panel(page, "People")).toContainText("No second factor");
  await visit(link(page, "Reviews"));
  await expect(page.getByText("needs a sign-off")).toBeVisible();
  await review(page, "reviews");
  await visit(link(page, "Read it"));
  await expect(panel(page, "Drills")).toContainText("1 failed");
  await review(page, "review");
  await org.colleague("admin");
  await field(page, "Note").fill("Nobody has more than they need.");
  await button(page, "Sign off").click();
  await expect(alert(page)).toContainText("has changed since you read it");
  await expect(panel(page, "People").getByRole("listitem")).toHaveCount(1);
  await button(page, "Show it as it is now").click();
  await expect(panel(page, "People").getByRole("listitem")).toHaveCount(2);
  await button(page, "Sign off").click();
  await expect(panel(page, "Signed off")).toContainText("Nobody has more than they need.");
  await review(page, "signed");
});
