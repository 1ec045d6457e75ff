import { readFileSync } from "node:fs";
import { steps } from "@remit/testkit";
import { expect, shell, test } from "./support/fixtures.ts";
import { alert, button, confirm, dialog, field, fill, link, panel, row, runStatus, tab } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an admin adds a pattern, and reviews and releases what a run made with a match of it", async ({
  page,
  org,
  startRun,
}) => {
  await page.goto(`${org.url}/settings/redaction`);
  await button(page, "Add a pattern").click();
  await fill(page, { Name: "acme", Pattern: ".+" });
  await dialog(page).getByLabel("Sample text").fill("The key is ACME-123456.");
  await expect(alert(page)).toContainText("too wide");
  await field(page, "Pattern").fill("ACME-[0-9]{6}");
  await expect(dialog(page)).toContainText("The key is [REDACTED:own:acme].");
  await review(page, "pattern");
  await confirm(page, "Save pattern");
  await expect(row(page, "acme")).toContainText("ACME-[0-9]{6}");
  await review(page, "redaction");

  const command = `echo ACME-123456 | tee config.txt > '/output/<b>keys.txt'; mkdir /output/a; echo Done. > /output/a/report.md; ln -s a /output/latest`;
  const run = await startRun(steps([{ calls: [shell(command)] }]), {
    policy: 'rules: [{ allow: { shell: [echo, tee, mkdir, ln], write: ["/**"] } }]',
  });
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(runStatus(page)).toHaveText("Completed");
  await expect(button(page, "Continue")).toHaveAccessibleDescription(/quarantined/);
  await review(page, "quarantined-run");
  await button(page, "See why").click();
  await expect(panel(page, "Quarantine")).toContainText("config.txt:1 It adds a match of the pattern acme.");
  expect(await page.content()).not.toContain("ACME-123456");
  await button(page, "Show for review").click();
  await expect(page.getByRole("tabpanel")).toContainText(/For review only.*ACME-123456/);
  await review(page, "quarantined-diff");
  await button(page, "Release the diff").click();
  await field(page, "Why it is safe").fill("It is a sample.");
  await confirm(page, "Release diff");
  await expect(panel(page, "Quarantine")).toHaveCount(0);
  await expect(button(page, "Continue")).toBeEnabled();

  await tab(page, "Files").click();
  await expect(row(page, "<b>keys.txt").first()).toContainText("Quarantined");
  await expect(page.getByRole("main")).toContainText('"latest" (it is a link)');
  await review(page, "files");
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "Download a/report.md").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual(["report.md", "Done.\n"]);
});
