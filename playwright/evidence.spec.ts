import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { linesOf, verifyEvidence } from "@remit/core/evidence";
import { steps } from "@remit/testkit";
import { expect, secret, shell, test } from "./support/fixtures.ts";
import { alert, button, field, link, panel, runStatus, shown, tab, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

const mark = (page: Page) => page.getByRole("button", { name: /^Evidence:/ });

async function exported(page: Page, key: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), link(page, "Export evidence").click()]);
  return verifyEvidence(linesOf(createReadStream(await file.path())), { keys: [key] });
}

test("a run's mark, file and report, and the signed log, come from real checks that tampering fails", async ({
  page,
  org,
  install,
  startRun,
}) => {
  const script = steps([
    { calls: [shell("ls src"), shell("rm -r src"), shell(`ls https://user:${secret()}@example.com`)] },
    { calls: [shell("echo '<img src=x>' > note.txt")] },
    { text: "I left a note." },
  ]);
  const policy = "rules: [{ allow: { shell: [ls] } }, { deny: { shell: [rm] }, reason: nothing is deleted }]";
  const { id: run_id } = await startRun(script, { policy });
  await page.goto(`${org.url}/runs/${run_id}`);
  await expect(runStatus(page)).toContainText("Awaiting approval");
  await expect(mark(page)).toHaveText("Evidence: Not checked");
  await mark(page).click();
  await expect(mark(page)).toContainText("Verified so far");
  const [approval] = (await org.api.call("listApprovals", { run_id })).items;
  await org.api.call("approve", { approval_id: approval!.id, note: "Only a note." });
  await expect(mark(page)).toHaveText("Evidence: Verified 1 call not replayable, not witnessed");
  await expect(panel(page, "Check")).toContainText("3 of 4 worked out again");
  await review(page, "evidence");

  const { key } = await org.api.call("getLog", {});
  expect(await shown(page, "Command")).toContain(key);
  expect(await exported(page, key)).toMatchObject({ ok: true, scope: { run_id }, calls: { total: 4 } });

  const [report] = await Promise.all([page.context().waitForEvent("page"), link(page, "Report").click()]);
  await expect(report.getByRole("main")).toContainText(
    /passed its check.*rm -r src.*<img src=x>.*Only a note\..*Added note\.txt/s,
  );
  await expect(report.locator("img")).toHaveCount(0);
  if (process.env.REMIT_PICTURES) await report.pdf({ path: test.info().outputPath("report.pdf"), format: "A4" });
  // The report is served in a sandbox where no script can run, not even axe.
  const html = await report.content();
  await report.close();
  await page.goto("about:blank");
  await page.setContent(html);
  await review(page, "report");

  await page.goto(`${org.url}/audit`);
  await tab(page, "Signed log").click();
  expect(await shown(page, "Public key")).toBe(key);
  expect(await shown(page, "Latest checkpoint")).toContain(`\n— ${key.split("+")[0]} `);
  await button(page, "Check now").click();
  await expect(page.getByText(/No fault in \d+ events/)).toBeVisible();
  await field(page, "Repository").selectOption("shop");
  await field(page, "First day").fill("2020-01-01");
  await review(page, "signed-log");
  expect(await exported(page, key)).toMatchObject({ ok: true, scope: { of: "runs" }, runs: { total: 1 } });
  await field(page, "Last day").fill("2019-12-31");
  await expect(button(page, "Export evidence")).toBeDisabled();
  await field(page, "Last day").fill("2020-01-01");
  expect(await exported(page, key)).toMatchObject({ ok: true, runs: { total: 0 } });

  const { organisation } = await org.api.call("getViewer", {});
  const diff = (await org.api.call("getRun", { run_id })).artifacts.find(({ kind }) => kind === "diff")!;
  const blob = join(install.folder, "data/blobs", organisation.id, diff.sha256);
  writeFileSync(blob, readFileSync(blob, "utf8").replace("src=x", "src=y"));
  await button(page, "Check now").click();
  await expect(alert(page)).toContainText("A file that the run left was altered");
  await tab(page, "Trail").click();
  await button(page, "See what is wrong").click();
  await visit(alert(page).getByRole("link"));
  await expect(mark(page)).toHaveText("Evidence: Failed its check");
  await mark(page).click();
  await expect(alert(page)).toContainText(/A file that the run left was altered.*Event \d+ of run/);
  await review(page, "evidence-failed");

  await install.rewriteLog(organisation.id);
  await button(page, "Check again").click();
  await expect(mark(page)).toHaveText("Evidence: Could not be checked");
  await expect(alert(page)).toContainText("History was rewritten.");
  await expect(button(page, "Report")).toBeDisabled();
  await page.goto(`${org.url}/audit?tab=log`);
  await expect(alert(page).first()).toContainText("The log is no longer being signed.");
  await expect(button(page, "Export evidence")).toHaveAccessibleDescription(/not being signed/);
  if (process.env.REMIT_PICTURES) await review(page, "log-stopped");
});
