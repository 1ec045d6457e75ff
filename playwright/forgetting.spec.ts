import { steps } from "@remit/testkit";
import { expect, shell, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  confirm,
  dialog,
  field,
  heading,
  link,
  panel,
  row,
  runStatus,
  tab,
  visit,
} from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an owner holds a run, lifts the hold and erases it, and then purges and sets a period", async ({
  page,
  org,
  startRun,
}) => {
  const run = await startRun(steps([{ calls: [shell("echo private > private.txt")] }]), { task: "A private matter." });
  const run_id = run.id;
  const pending = async () => (await org.api.call("listApprovals", { run_id })).items;
  await expect.poll(pending).toHaveLength(1);
  const approval = await org.api.call("approve", { approval_id: (await pending())[0]!.id, note: "A private note." });

  await page.goto(`${org.url}/runs/${run_id}?tab=evidence`);
  await expect(runStatus(page)).toHaveText("Completed");
  const other = await org.api.call("rerun", { run_id });
  await org.api.call("cancelRun", { run_id: other.id });
  await button(page, "Place a hold").click();
  await field(page, "Reason").fill("An <b>inquiry</b>");
  await confirm(page, "Place hold");
  await expect(button(page, "Erase content")).toHaveAccessibleDescription("It is under a legal hold.");

  await page.goto(`${org.url}/settings/retention`);
  await expect(panel(page, "Retention period")).toContainText("nothing expires");
  await review(page, "retention");
  await row(page, "An <b>inquiry</b>").getByRole("button").click();
  await confirm(page, "Lift hold");
  await button(page, "Set a period").click();
  await field(page, "Days after a run ends").fill("0");
  await expect(button(page, "Save period")).toBeDisabled();
  await field(page, "Days after a run ends").fill("90");
  await field(page, `Type ${org.slug} to confirm`).fill(org.slug);
  await confirm(page, "Save period");
  await expect(panel(page, "Retention period")).toContainText("90 days after");

  await page.goto(`${org.url}/runs/${run_id}?tab=evidence`);
  await button(page, "Erase content").click();
  await expect(dialog(page)).toContainText(/1 run: the content of \d+ events and 2 artifacts.*Backups/);
  const word = field(page, `Type ${run_id.slice(0, 8)} to confirm`);
  await word.fill("yes");
  await button(page, "Erase for good").click();
  await expect(alert(page)).toContainText("first 8 characters");
  await review(page, "erase");
  await word.fill(run_id.slice(0, 8));
  await confirm(page, "Erase for good");
  await expect(button(page, "Evidence: Verified 1 call not replayable, not witnessed")).toBeVisible();
  for (const name of ["Diff", "Cost", "Timeline"]) {
    await tab(page, name).click();
    await expect(heading(page, "This run was erased")).toBeVisible();
  }
  expect(await page.content()).not.toMatch(/private/);
  await review(page, "erased");
  await visit(link(page, "See who and why"));
  await expect(page.getByRole("region", { name: "Inspector" })).toContainText("run.erased");
  await page.goto(`${org.url}/approvals/${approval.id}`);
  await expect(page.getByRole("main")).toContainText("erased with their run");

  await expect.poll(async () => (await org.api.call("getRun", { run_id: other.id })).status).toBe("cancelled");
  const origin = { source: "example.com/config", path: "old.yaml", commit: null };
  const content = "kind: Repository\nname: retired\nurl: https://git.example.com/retired.git\n";
  await org.api.call("apply", { files: [{ name: origin.path, content, origin }] });
  await org.api.call("apply", { files: [], prune: [{ source: origin.source, path: "" }] });
  await page.goto(`${org.url}/settings/repositories`);
  await expect(panel(page, "Archived").getByRole("button", { name: "Purge retired" })).toBeEnabled();
  await button(page, "Purge shop").click();
  await field(page, "Type shop to confirm").fill("shop");
  await confirm(page, "Purge for good");
  await expect(row(page, "shop")).toContainText("Erased 1 run.");
  await page.goto(`${org.url}/runs`);
  await expect(link(page, "An erased run")).toHaveCount(2);
});
