import type { Locator, Page } from "@playwright/test";
import { steps } from "@remit/testkit";
import { expect, PHONE, secret, shell, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  call,
  checkbox,
  confirm,
  field,
  inspector,
  link,
  radio,
  runStatus,
  tab,
  visit,
} from "./support/parts.ts";
import { addAuthenticator, authAs, signIn } from "./support/people.ts";
import { review } from "./support/review.ts";

async function tabTo(page: Page, target: Locator) {
  await target.waitFor();
  for (let presses = 0; presses < 30 && (await target.and(page.locator(":focus")).count()) === 0; presses++) {
    await page.keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

test("on a phone, the keyboard alone denies a call, and the agent reads the note", async ({
  page,
  org,
  model,
  startRun,
}) => {
  await page.setViewportSize(PHONE);
  await startRun(steps([{ calls: [shell("ls && rm -r reports")] }]), { policy: "rules: [{ allow: { shell: [ls] } }]" });
  await page.goto(`${org.url}/approvals`);
  await tabTo(page, page.getByRole("link", { name: "rm -r reports" }));
  await page.keyboard.press("Enter");
  await expect(page.locator("pre mark")).toHaveText("rm -r reports");
  await review(page, "approval-narrow");
  await tabTo(page, field(page, "Note"));
  await page.keyboard.type("Keep the reports.");
  await tabTo(page, button(page, "Deny"));
  await page.keyboard.press("Enter");
  await expect(page.getByText("Denied. The call did not run.")).toBeVisible();
  await expect
    .poll(() => JSON.stringify(model.requests.map(({ body }) => body.messages)))
    .toContain("Keep the reports.");

  await visit(page.getByRole("link", { name: "Back to the inbox" }));
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await tab(page, "History").click();
  await expect(page.getByRole("link", { name: "rm -r reports" })).toContainText("Denied");
});

test("a key press never approves a call that came after the one in view, and the loser of a race is told", async ({
  page,
  org,
  startRun,
}) => {
  const run = await startRun(steps([{ calls: [shell("touch first")] }, { calls: [shell("touch second")] }]));
  const pending = async () => (await org.api.call("listApprovals", {})).items;
  await page.goto(`${org.url}/runs/${run.id}`);
  await button(page, "Approve").press("Enter");
  await expect(call(page, "touch second")).toContainText("Waiting");
  await expect(button(page, "Review")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(inspector(page).locator("pre").first()).toHaveText("touch first");
  const [second] = await pending();
  expect(second).toMatchObject({ input: { command: "touch second" }, votes: [] });

  await button(page, "Review").click();
  await expect(inspector(page).locator("pre").first()).toHaveText("touch second");
  await page.route("**/approve", async (route) => {
    await org.api.call("deny", { approval_id: String(second?.id) });
    await route.continue();
  });
  await button(page, "Approve").click();
  await expect(alert(page)).toHaveText("This approval is already denied by owner.");
  await expect(runStatus(page)).toHaveText("Completed");
});

test("the inbox tells mine from all, moves by keyboard, and shows a Codex command and patch", async ({
  page,
  org,
  startRun,
}) => {
  const patch = "*** Begin Patch\n*** Update File: README.md\n@@\n kept\n-old line\n+new line\n*** End Patch\n";
  const calls = [
    { tool: "apply_patch", input: patch },
    { tool: "exec_command", input: { cmd: "ls && touch note", workdir: "/workspace" } },
  ];
  const rules = '[{ allow: { shell: [ls] } }, { ask: { write: ["**"] }, approvals: { allow_self: false, quorum: 2 } }]';
  await startRun(steps([{ calls }]), { harness: "codex", policy: `rules: ${rules}` });
  const rows = page.getByRole("region", { name: "Approvals" }).getByRole("link");
  await page.goto(`${org.url}/approvals`);
  await expect(rows).toHaveText([/touch note/]);
  await radio(page, "All 2").check();
  await expect(page).toHaveURL(/whose=all/);
  await expect(rows).toHaveCount(2);
  for (const [key, index] of [
    ["j", 0],
    ["ArrowDown", 1],
    ["k", 0],
    ["j", 1],
  ] as const) {
    await page.keyboard.press(key);
    await expect(rows.nth(index)).toBeFocused();
  }
  const last = String(await rows.last().getAttribute("data-approval"));
  await expect(page).toHaveURL(new RegExp(`at=${last}`));
  await review(page, "inbox");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${org.url}/approvals/${last}`);
  await page.goBack();
  await expect(rows.last()).toBeFocused();

  await visit(link(page, "touch note"));
  await expect(page.locator("pre mark")).toHaveText("touch note");
  await page.goBack();
  await visit(link(page, "README.md"));
  await expect(page.getByRole("main")).toContainText(/README\.md kept−old line\+new line.*0 of 2 approved/);
  await expect(button(page, "Approve")).toBeDisabled();
  await expect(button(page, "Approve")).toHaveAccessibleDescription(
    /does not let you decide for a run that you started/,
  );
  await expect(link(page, "Open the next waiting call")).toBeVisible();
  await review(page, "approval-edit");
});

test("approving for production needs a recent second factor, and adding the first needs a recent sign-in", async ({
  page,
  org,
  install,
  startRun,
}) => {
  const password = secret();
  await authAs(page, install.url, "setPassword", { password });
  await startRun(steps([{ calls: [shell("touch released")] }]));
  await install.ageSessions();
  await page.goto(`${org.url}/account`);
  await button(page, "Add authenticator app").click();
  await button(page, "Sign in again").waitFor();
  await review(page, "sign-in-again");
  await button(page, "Sign in again").click();
  await signIn(page, org.email, password);
  const { nextCode } = await addAuthenticator(page);
  await visit(link(page, "Connections"));
  await visit(link(page, "scripted"));
  await button(page, "Protection").click();
  await checkbox(page, "Production").check();
  await confirm(page, "Save protection");

  await install.ageSessions();
  await visit(link(page, "Approvals"));
  await visit(page.getByRole("link", { name: /touch released.*Production/ }));
  await field(page, "Note").fill("Checked.");
  await review(page, "approval-production");
  await button(page, "Approve").click();
  await field(page, "Code").fill(await nextCode());
  expect((await org.api.call("listApprovals", {})).items).toMatchObject([{ votes: [] }]);
  await confirm(page, "Verify");
  await expect(page.getByText("Approved, for this one call.")).toBeVisible();
  await expect(page.getByRole("blockquote")).toHaveText("Checked.");
});
