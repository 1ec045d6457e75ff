import { steps } from "@remit/testkit";
import { configuredFiles } from "../apps/worker/test/support/configured.ts";
import { bundleOf } from "../apps/worker/test/support/runs.ts";
import { expect, shell, test } from "./support/fixtures.ts";
import { alert, button, confirm, dialog, field, link, panel, row, runStatus, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an approver reviews a repository's configuration, and then a change to it", async ({ page, org, startRun }) => {
  await page.goto(`${org.url}/security/trust`);
  await expect(page.getByText("Nothing to review")).toBeVisible();
  await review(page, "none");
  async function runOn(changes = {}) {
    const { bytes } = bundleOf({ ...configuredFiles(), ...changes });
    const { id: upload_id } = await org.api.call("createUpload", { body: new Blob([bytes]).stream() });
    const { id } = await startRun(steps([]), { repository: { name: "shop", upload_id } });
    await page.goto(`${org.url}/runs/${id}`);
    await expect(runStatus(page)).toHaveText("Completed");
  }

  await runOn();
  await review(page, "run-without");
  await visit(link(page, "Review it").first());
  await expect(panel(page, "What it executes")).toContainText("sh scripts/start.sh");
  await expect(panel(page, "What is never applied")).toContainText("docs.env");
  await review(page, "manifest");
  await button(page, "Approve").click();
  await confirm(page, "Approve it");
  await expect(button(page, "Withdraw")).toBeVisible();

  await runOn({ "AGENTS.md": "Indent with <b>spaces</b>.\u202e\n" });
  await visit(link(page, "Review it").first());
  await expect(panel(page, "Files")).toContainText(/1 file changed.*Indent with tabs.*<b>spaces<\/b>\.\\u\{?202e/i);
  await panel(page, "Files").scrollIntoViewIfNeeded();
  await review(page, "manifest-changed");
  await button(page, "Reject").click();
  await confirm(page, "Reject it");
  await visit(link(page, "Workspace trust"));
  await expect(page.getByRole("main")).toContainText(/Rejected.*Approved/);
  await review(page, "manifests");

  await org.api.call("saveRepository", { name: "site", url: "https://git.example.com/site.git" });
  await page.goto(`${org.url}/settings/repositories`);
  await button(page, "Trust site").click();
  await dialog(page).getByRole("checkbox").check();
  await review(page, "text-trust");
  await confirm(page, "Save");
  await expect(row(page, "site")).toContainText("Instructions trusted");
});

test("an engineer writes a skill and confines an agent to it, whose stray call then ends its run", async ({
  page,
  org,
  startRun,
}) => {
  await page.goto(`${org.url}/agents`);
  await visit(link(page, "Skills"));
  await button(page, "New skill").click();
  const example = await field(page, "SKILL.md").inputValue();
  await field(page, "SKILL.md").fill(example.replace("release-notes", "Release Notes"));
  await dialog(page).getByRole("button", { name: "Create skill" }).click();
  await expect(alert(page)).toContainText("lower-case letters");
  await review(page, "skill-refused");
  await field(page, "SKILL.md").fill(example);
  await confirm(page, "Create skill");
  await expect(page.getByRole("main")).toContainText(/Commands\s*git log/);
  await review(page, "skill");

  const { id } = await startRun(steps([{ calls: [shell("ls")] }]), {
    agent: "skills: [release-notes@1]\nconfine_to_skills: true",
  });
  await page.goto(`${org.url}/runs/${id}`);
  await expect(page.getByText("The agent went beyond its skills")).toBeVisible();
  await review(page, "violation");
  await page.goto(`${org.url}/agents/fixer`);
  await button(page, "Edit").click();
  await field(page, "Confine it to its skills").uncheck();
  await review(page, "agent-skills");
  await confirm(page, "Publish version");
  const { document } = (await org.api.call("listAgents", {})).items[0]!;
  expect([document.skills, document.confine_to_skills]).toEqual([["release-notes@1"], undefined]);
});

test("a connection stays untrusted when its key is replaced", async ({ page, org }) => {
  const content =
    "kind: Connection\nname: code\ntype: git\nbase_url: https://git.example.com\nsecret: { value: first-token }";
  await org.api.call("apply", { files: [{ name: "a.yaml", content }] });
  await page.goto(`${org.url}/connections/code`);
  await button(page, "Protection").click();
  await field(page, "Untrusted").check();
  await review(page, "untrusted");
  await confirm(page, "Save protection");
  await expect(page.getByRole("main").getByText("Untrusted")).toBeVisible();
  await button(page, "Replace key").click();
  await dialog(page).locator("[name=key]").fill("second-token");
  await confirm(page, "Save key");
  expect(await org.api.call("getConnection", { name: "code" })).toMatchObject({ untrusted: true });
});
