import { signed } from "../apps/web/test/support/signing.ts";
import { expect, secret, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  confirm,
  dialog,
  field,
  fill,
  heading,
  inspector,
  link,
  radio,
  runStatus,
  shown,
  tab,
  visit,
} from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an engineer sets up triggers by template and by hand, and sees why each arrival did or did not start a run", async ({
  page,
  org,
  install,
  model,
}) => {
  const { gitHost } = install;
  const repository = gitHost.addRepository(`${org.slug}/shop`);
  const documents = [
    { kind: "Connection", name: "model", type: "anthropic", base_url: model.url, secret: { value: model.key } },
    {
      kind: "Connection",
      name: "code",
      type: "github",
      base_url: gitHost.apiUrl,
      secret: { value: gitHost.addToken([repository.name]) },
    },
    { kind: "Repository", name: "shop", url: repository.url },
  ];
  await org.api.call("apply", { files: [{ name: "test.yaml", content: JSON.stringify(documents) }] });
  await page.goto(`${org.url}/triggers`);
  await expect(heading(page, "No triggers yet")).toBeVisible();
  await button(page, "Set up: Investigate a ticket").waitFor();
  await review(page, "empty");

  await button(page, "Set up: Investigate a ticket").click();
  await field(page, "Name").fill("tickets");
  await review(page, "template");
  await button(page, "Preview").click();
  await expect(dialog(page)).toContainText(/Trigger tickets.*tier: untrusted.*Agent tickets.*Policy tickets/);
  await review(page, "preview");
  expect((await org.api.call("listAgents", {})).items).toEqual([]);
  await button(page, "Create these").click();
  const signing = await shown(page, "Signing secret");
  await button(page, "Open the trigger").click();
  const address = await shown(page, "Address");

  await button(page, "Edit").click();
  await fill(page, { "Only when": "payload.action ==", Task: "Investigate {{ payload.title }}" });
  await button(page, "Save trigger").click();
  await expect(alert(page)).toContainText("condition cannot be used");
  await field(page, "Only when").fill('payload.action == "create"');
  await review(page, "edit");
  await confirm(page, "Save trigger");
  expect(await org.api.call("getTrigger", { name: "tickets" })).toMatchObject({
    tier: "untrusted",
    runs_per_hour: 20,
    autonomous: true,
  });
  await review(page, "webhook");

  const title = `<img src=x onerror=alert(1)> ${secret().slice(0, 6)}\u202E`;
  for (const payload of [{ action: "create", title }, { action: "update" }, { action: "create" }]) {
    const body = JSON.stringify(payload);
    await fetch(address, { method: "POST", body, headers: signed(signing, body) });
  }
  await tab(page, "Received").click();
  const received = page.getByRole("region", { name: "Received" }).getByRole("button");
  await expect(received).toHaveText([/Refused.*The payload has no title/, /Ignored.*is false/, /Started.*untrusted/]);
  await received.last().click();
  await expect(inspector(page)).toContainText(title.replace("\u202E", "\\u{202E}"));
  await review(page, "received");
  await visit(link(page, "Open the run"));
  await expect(runStatus(page)).toHaveText("Completed");
  await review(page, "run");
  await visit(link(page, "trigger tickets"));
  await button(page, "Pause").click();
  await expect(button(page, "Run now")).toHaveAccessibleDescription("It is paused.");

  await visit(link(page, "Triggers"));
  await button(page, "New trigger").click();
  await fill(page, { Name: "nightly", Cron: "30 1 * * *", "Time zone": "Asia/Tokyo", Task: "Look around." });
  await expect(dialog(page).getByRole("list", { name: "Next five times" }).getByRole("listitem")).toHaveText(
    Array.from({ length: 5 }, () => /01:30 GMT\+9/),
  );
  await review(page, "new-schedule");
  await button(page, "Create trigger").click();
  await expect(page.getByRole("main")).toContainText("At 01:30, every day (Asia/Tokyo)");
  await review(page, "schedule");

  await visit(link(page, "Triggers"));
  await button(page, "New trigger").click();
  await radio(page, "API").check();
  await fill(page, { Name: "ci", Task: "Mend {{ payload.build.step }}." });
  await button(page, "Create trigger").click();
  await button(page, "Create a token").click();
  await dialog(page).getByRole("button", { name: "Create a token" }).click();
  const headers = { authorization: `Bearer ${await shown(page, "Token")}` };
  expect((await fetch(`${install.url}/api/v1/orgs/${org.slug}/runs`, { headers })).status).toBe(200);
  await review(page, "api");
  await button(page, "Run now").click();
  await field(page, "build.step").fill("the linter");
  await review(page, "run-now");
  await button(page, "Start the run").click();
  await expect(heading(page, "Mend “the linter”.")).toBeVisible();

  await visit(link(page, "Triggers"));
  await link(page, "nightly").waitFor();
  await review(page, "list");
  await page.goto(`${org.url}/triggers/nightly?tab=setup`);
  await button(page, "Archive nightly").click();
  await button(page, "Archive trigger").click();
  await expect(link(page, "tickets")).toBeVisible();
  await expect(link(page, "nightly")).toHaveCount(0);
});
