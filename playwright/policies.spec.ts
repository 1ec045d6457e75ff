import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { alert, button, confirm, dialog, field, link, radio, tab, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

const editor = (page: Page) => page.getByRole("textbox", { name: "Policy text" });
const status = (page: Page, name: string) => page.getByRole("status", { name });

const TEAM = `kind: Policy
name: team
default: ask
budget: { cost_usd: 2.50, wall_clock: 30m }
rules:
  - allow: { shell: [cd, ls, git status] }
  - deny: { read: ["**/.env"] }
    reason: holds secrets
  - ask: { shell: [git push] }
tests:
  - { tool: Bash, input: { command: "cd api && git push" }, expect: ask }
`;

async function write(page: Page, text: string) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("a new policy is checked as it is typed, survives a reload, and is published only when its tests pass", async ({
  page,
  org,
}) => {
  const publish = button(page, "Review and publish");
  await page.goto(`${org.url}/policies`);
  await button(page, "New policy").click();
  await field(page, "Name").fill("team");
  await field(page, "Start from").selectOption("strict");
  await button(page, "Open the editor").click();
  await expect(editor(page)).toContainText(/name: team.*Allows only what it lists/);

  await write(page, TEAM.replace("default", "defualt"));
  await expect(editor(page)).toContainText(/defualt: askunknown key "defualt"; did you mean "default"\?budget/);
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("Line 3, column 1");
  await expect(publish).toHaveAccessibleDescription("Fix 1 problem first.");

  await write(page, TEAM.replace("- ask", "- allow"));
  await page.reload();
  await expect(editor(page)).toContainText("expect: ask }test fails: expected ask, got allow");
  await expect(publish).toHaveAccessibleDescription("Fix 1 failing test first.");
  await editor(page).press("ControlOrMeta+s");
  await expect(page.getByRole("tooltip")).toBeVisible();
  await expect(dialog(page)).toHaveCount(0);

  await field(page, "Command to try").fill("ls && cat .env");
  await expect(status(page, "Verdict")).toContainText(/^Deny.*Allowshell ls · line 6.*line 7/);
  await expect(editor(page).locator(".cm-rule-line")).toHaveText([/- deny/, /holds secrets/]);
  await review(page, "policy-failing");
  await radio(page, "Write").check();
  await field(page, "Path to try").fill("notes.txt");
  await expect(status(page, "Verdict")).toContainText(/^Ask.*write \/workspace\/notes\.txt · the policy's default/);
  await button(page, "Keep as a test").click();
  await expect(page.getByRole("list", { name: "Tests" })).toContainText(/notes\.txt.*line 12/);

  await write(page, TEAM);
  await expect(status(page, "Check")).toHaveText("1 test passed");
  await editor(page).press("ControlOrMeta+s");
  await expect(dialog(page)).toContainText(/\+name: team.*No calls are recorded/);
  await confirm(page, "Publish version 1");
  await expect(page.getByText("Published. New runs use it.")).toBeVisible();
  expect((await org.api.call("listPolicyVersions", { name: "team" })).items).toMatchObject([{ source: TEAM }]);

  await visit(link(page, "Policies /"));
  await button(page, "Choose a baseline").click();
  await field(page, "Baseline").selectOption("team");
  await expect(dialog(page)).toContainText("Its default is ask");
  await confirm(page, "Save baseline");
  await expect(link(page, "team v1")).toContainText("Baseline");
  await review(page, "policies");
  await button(page, "Change baseline").click();
  await field(page, "Baseline").selectOption("No baseline");
  await confirm(page, "Save baseline");
  expect((await org.api.call("getViewer", {})).organisation.baseline_policy).toBeNull();
});

test("two people who publish at once both keep their change, and a version can be reverted to", async ({
  page,
  org,
}) => {
  const sources = async () =>
    (await org.api.call("listPolicyVersions", { name: "team" })).items.map((one) => one.source);
  const origin = { source: "git.example.com/acme/agents", path: "team.yaml", commit: "c0ffee".padEnd(40, "0") };
  await org.api.call("apply", { files: [{ name: origin.path, content: TEAM, origin }] });
  await page.goto(`${org.url}/policies/team`);
  await expect(page.getByRole("main")).toContainText(
    /next apply will undo.*team\.yaml in git\.example\.com\S+ at c0ffee/,
  );

  const theirs = TEAM.replace("2.50", "4");
  await write(page, TEAM.replace("holds secrets", "never leaves"));
  await button(page, "Review and publish").click();
  await (await org.colleague("admin")).call("savePolicy", { name: "team", source: theirs, base_version: 1 });
  await button(page, "Publish version 2").click();
  await expect(dialog(page)).toContainText(/published version 2.*\+budget: \{ cost_usd: 4.*\+ +reason: never leaves/);
  expect(await sources()).toEqual([theirs, TEAM]);
  await review(page, "policy-conflict");
  await confirm(page, "Merge into my draft");
  await button(page, "Review and publish").click();
  await confirm(page, "Publish version 3");
  expect((await sources())[0]).toBe(theirs.replace("holds secrets", "never leaves"));

  await tab(page, "History").click();
  await page.getByRole("button", { name: /^Version 1.*c0ffee/ }).click();
  await field(page, "Compare with").selectOption("Against version 3");
  await expect(page.getByRole("figure")).toContainText(/−budget: \{ cost_usd: 4.*− +reason: never leaves/);
  await review(page, "policy-history");
  await button(page, "Revert to this").click();
  expect(await sources()).toHaveLength(3);
  await confirm(page, "Revert to version 1");
  await expect(editor(page)).toContainText("holds secrets");
  expect((await sources())[0]).toBe(TEAM);

  await org.api.call("apply", { files: [], prune: [{ source: origin.source, path: origin.path }] });
  await page.goto(`${org.url}/policies/absent`);
  await visit(link(page, "See the policies"));
  await button(page, "New policy").click();
  await field(page, "Name").fill("team");
  await button(page, "Open the editor").click();
  await expect(alert(page)).toContainText("taken by an archived one");
  await page.goto(`${org.url}/policies/team?tab=replay&agent=gone`);
  await expect(page.getByRole("main")).toContainText(/This policy is archived.*No calls are recorded/);

  await editor(page).press("ControlOrMeta+a");
  await editor(page).evaluate(
    (element, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    },
    `\uFEFF${theirs.replaceAll("\n", "\r\n")}`,
  );
  await button(page, "Review and publish").click();
  await expect(dialog(page)).toContainText(/restores it.*Against version 4\+1 −1/);
  await page.route(
    "**/policies/team",
    async (route) => {
      await button(page, "Go back").click();
      await write(page, `${theirs}# Typed meanwhile.\n`);
      await route.continue();
    },
    { times: 1 },
  );
  await button(page, "Publish version 5").click();
  await expect(page.getByRole("main")).toContainText(/v5Draft.*kept in git.*Typed meanwhile/);
  await expect(button(page, "Review and publish")).toBeVisible();
  expect((await sources())[0]).toBe(theirs);
});
