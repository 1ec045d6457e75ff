import { readFileSync } from "node:fs";
import { steps } from "@remit/testkit";
import { expect, shell, test } from "./support/fixtures.ts";
import {
  button,
  call,
  confirm,
  dialog,
  field,
  inspector,
  link,
  radio,
  runStatus,
  tab,
  visit,
} from "./support/parts.ts";
import { review } from "./support/review.ts";

test("two approvers grant a pattern, and what was approved becomes a rule that is replayed first", async ({
  page,
  org,
  startRun,
}) => {
  const colleague = await org.colleague("approver");
  const script = steps([{ calls: [shell("git tag")] }, { calls: [shell("git tag --list")] }]);
  const policy =
    'approvals: { quorum: 2, from: ["role:owner", "role:approver"], escalate: { after: 30m, to: ["role:admin"] } }';

  // A hidden tab must count on, even past a request that fails.
  await page.addInitScript(() => Object.defineProperty(document, "visibilityState", { value: "hidden" }));
  await page.route("**/inbox", (route) => route.abort(), { times: 1 });
  await page.goto(`${org.url}/approvals`);
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  const run = await startRun(script, { policy });
  await expect(page).toHaveTitle("(1) Approvals · Remit");
  await expect(link(page, "Approvals 1")).toBeVisible();

  const approval_id = String((await org.api.call("listApprovals", {})).items[0]?.id);
  await colleague.call("approve", { approval_id, grant: { patterns: ["git tag"], uses: 3 } });
  await page.goto(`${org.url}/approvals/${approval_id}`);
  await expect(page.getByRole("main")).toContainText(/1 of 2 approved.*Also an admin, in \d+m.*the run goes on/);
  await radio(page, "Commands like it").check();
  await expect(field(page, "Patterns")).toHaveValue("git tag");
  await field(page, "More uses").fill("");
  await expect(button(page, "Approve pattern")).toHaveAccessibleDescription(/^Set a limit/);
  await field(page, "More uses").fill("3");
  await review(page, "approval-grant");
  await button(page, "Approve pattern").click();
  await expect(page.getByRole("group", { name: "Grant" })).toContainText("git tag");

  await page.goto(`${org.url}/runs/${run.id}`);
  await call(page, "by a grant").click();
  await expect(inspector(page).getByRole("link")).toHaveAttribute("href", new RegExp(approval_id));
  await expect(runStatus(page)).toHaveText("Completed");
  await expect(inspector(page)).toContainText("Ended with the run");
  await review(page, "run-grant");

  await page.goto(`${org.url}/policies/careful?tab=suggest`);
  await expect(page.getByText("Nothing to suggest yet")).toBeVisible();
  await field(page, "Offer rules for what people approved").selectOption("1");
  await expect(page.getByRole("list", { name: "Suggestions" })).toContainText(/git tag.*Approved 1 time in 1 run/);
  await review(page, "policy-suggest");
  await button(page, "Open as a draft").click();
  await expect(page.getByRole("textbox", { name: "Policy text" })).toContainText(/allow.*git tag/);
  await expect(page.getByRole("tabpanel")).toContainText("2 would be looser and 0 stricter");
  await button(page, "Review and publish").click();
  await expect(dialog(page).getByRole("list", { name: "Looser than today" })).toContainText("AskAllow");
  await review(page, "policy-publish");
  await visit(dialog(page).getByRole("link", { name: "--list" }));
  await expect(call(page, "--list")).toHaveAttribute("aria-current", "true");
  expect((await org.api.call("listPolicyVersions", { name: "careful" })).items).toHaveLength(1);
});

test("a run that an expiry stopped is continued, and its cost counts against a cap", async ({
  page,
  org,
  startRun,
}) => {
  const policy = "approvals: { expires_in: 1s, on_expiry: stop }";
  const run = await startRun(steps([{ calls: [shell("touch note")] }]), { policy });
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(page.getByText("An approval expired", { exact: true })).toBeVisible();
  await call(page, "Expired").click();
  await expect(inspector(page)).toContainText("The run was stopped, with its work kept.");
  await review(page, "run-expired");

  await button(page, "Continue").click();
  await field(page, "Follow-up message").fill("Try once more.");
  await field(page, "Oversight").selectOption("Autonomous");
  await confirm(page, "Start follow-up");
  await call(page, "by the fallback").click();
  await expect(inspector(page)).toContainText("The policyAskThe fallbackDeny");
  await expect(runStatus(page)).toHaveText("Completed");
  await review(page, "run-continued");
  await visit(link(page, "Tidy the repository."));
  await expect(page.getByText("Continued by")).toContainText("Try once more.");

  const { cost_usd } = (await org.api.call("getUsage", {})).total;
  const banner = page.getByRole("status", { name: "Monthly cap" });
  await visit(link(page, "Usage"));
  await tab(page, "Person").click();
  await expect(page.getByRole("row", { name: org.email }).getByRole("cell").first()).toHaveText("2");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain(`\n${org.email},`);

  await button(page, "New cap").click();
  await field(page, "For").selectOption("The agent fixer");
  await field(page, "US dollars a month").fill((cost_usd / 0.905).toFixed(8));
  await confirm(page, "Set cap");
  await expect(banner).toContainText("of the agent fixer is 90% spent");
  await review(page, "usage");
  await button(page, "Change the cap of the agent fixer").click();
  await field(page, "US dollars a month").fill("0");
  await confirm(page, "Set cap");
  await expect(banner).toContainText("is reached. Its runs are stopped until it is raised.");
  await button(page, "Remove the cap of the agent fixer").click();
  await confirm(page, "Remove cap");
  await expect(banner).toHaveCount(0);
  await field(page, "Month").selectOption({ index: 2 });
  await expect(page.getByText(/^No usage in/)).toBeVisible();
});
