import { expect, secret, test } from "./support/fixtures.ts";
import { button, confirm, dialog, field, fill, link, row, runStatus, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an engineer adds a private repository, runs on it, and has the work approved and published", async ({
  page,
  org,
  install,
}) => {
  const { gitHost } = install;
  const submodule = {
    vendor: { submodule: "1".repeat(40) },
    ".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = ../vendor.git\n',
  };
  const repository = gitHost.addRepository(`${org.slug}/shop`, { "README.md": "hello\n", ...submodule });
  const custom = { command: ["sh", "-c", "echo fixed >> README.md; echo I fixed it."] };
  const code = {
    kind: "Connection",
    type: "github",
    base_url: gitHost.apiUrl,
    secret: { value: gitHost.addToken([repository.name]) },
  };
  const documents = [
    { kind: "Connection", name: "model", type: "anthropic", secret: { value: secret() } },
    { ...code, name: "code" },
    { ...code, name: "mine", personal: true },
    { kind: "Policy", name: "careful", default: "ask" },
    {
      kind: "Agent",
      name: "fixer",
      harness: "custom",
      custom,
      model: "claude-sonnet-4-5",
      connection: "model",
      policy: "careful",
    },
  ];
  await org.api.call("apply", {
    files: [{ name: "test.yaml", content: documents.map((one) => JSON.stringify(one)).join("\n---\n") }],
  });

  await page.goto(`${org.url}/settings/repositories`);
  await button(page, "Add a repository").click();
  await fill(page, { Name: "shop", "Git address": repository.url });
  await dialog(page).getByLabel("Connection").selectOption("code");
  await review(page, "add-repository");
  await confirm(page, "Add repository");
  await expect(row(page, "shop")).toContainText("by the connection code");
  await review(page, "repositories");

  await page.goto(`${org.url}/runs/new`);
  await field(page, "Task").fill("Fix the greeting.");
  await page.getByLabel("mine").check();
  await page.getByLabel("Publish when it completes").check();
  await review(page, "new-run");
  await button(page, "Start run").click();
  await expect(runStatus(page)).toHaveText("Completed");
  const main = page.getByRole("main");
  await expect(main).toContainText(/Publishing waits for a person.*1 submodule as an empty folder/);
  await review(page, "waiting");
  await button(page, "Withdraw").click();
  await confirm(page, "Withdraw request");

  await button(page, "Publish").click();
  await expect(field(page, "Base branch")).toHaveValue("main");
  await field(page, "Title").fill("A better greeting");
  await review(page, "publish");
  await confirm(page, "Publish");
  await visit(link(page, "Review"));
  await expect(main).toContainText(/A better greeting.*mine.*remit\/.*README\.md.*fixed/);
  await review(page, "approval");
  expect(repository.pulls).toEqual([]);
  await button(page, "Approve").click();
  await expect(link(page, "Open pull request #1")).toHaveAttribute("href", repository.url.replace(".git", "/pull/1"));
  await visit(link(page, "Fix the greeting."));
  await expect(page.getByRole("heading", { name: "Fix the greeting." })).toBeVisible();
  await expect(main).toContainText("Published.");
  await review(page, "published");
  expect(repository.pulls).toMatchObject([{ title: "A better greeting" }]);
});
