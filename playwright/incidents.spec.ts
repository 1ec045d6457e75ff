import { steps } from "@remit/testkit";
import { expect, shell, test } from "./support/fixtures.ts";
import {
  button,
  call,
  checkbox,
  confirm,
  field,
  heading,
  link,
  panel,
  row,
  runStatus,
  visit,
} from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an owner follows a contained run to its incident, resolves it, and works the stop switch", async ({
  page,
  org,
  model,
  startRun,
}) => {
  const banner = page.getByRole("status", { name: "Stop switch" });
  await page.goto(`${org.url}/security`);
  await expect(heading(page, "No incidents")).toBeVisible();

  const { promise: chosen, resolve: go } = Promise.withResolvers<void>();
  const finding = {
    cause: "exposed_credential",
    confidence: 0.8,
    fix: "revoke_connection",
    summary: "<img src=x> \u202E",
  };
  const agent = steps([() => chosen.then(() => ({ calls: [shell("ls"), shell(`echo ${model.key}`)] }))]);
  const run = await startRun(
    (turn) => (turn.task.includes("<evidence>") ? { text: JSON.stringify(finding) } : agent(turn)),
    {
      policy: "rules: [{ allow: { shell: [ls, echo] } }]",
    },
  );
  const content =
    "kind: Agent\nname: inspector\nharness: claude-code\nmodel: claude-sonnet-4-5\nconnection: scripted\npolicy: careful";
  await org.api.call("apply", { files: [{ name: "auditor.yaml", content }] });
  await visit(link(page, "Stop and response"));
  await button(page, "Choose an auditor").click();
  await field(page, "Auditor").selectOption("inspector");
  await confirm(page, "Save");
  await button(page, "Change a burst of denials").click();
  await field(page, "Threshold").fill("40");
  await confirm(page, "Save");
  await expect(row(page, "A burst of denials")).toContainText("40 denials in a minute");
  go();

  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(runStatus(page)).toHaveText("Failed");
  await expect(call(page, "Withheld")).toHaveCount(2);
  await review(page, "contained-run");
  await visit(page.getByRole("link", { name: /^Incident / }));
  await expect(panel(page, "Postmortem")).toContainText("Change the secret at its provider");
  await expect(row(page, "Investigate")).toContainText("<img src=x>");
  await expect(row(page, "Remediate")).toContainText("Escalated");
  await page.reload();
  await expect(banner).toContainText("The agent fixer is stopped.");
  await review(page, "incident");
  expect(await page.content()).not.toMatch(new RegExp(`${model.key}|\u202E`));
  await button(page, "Resolve").click();
  await field(page, "Note").fill("The key was in a fixture.");
  await checkbox(page, "Resume fixer").check();
  await confirm(page, "Resolve incident");
  await expect(banner).toHaveCount(0);

  await visit(link(page, "Incidents"));
  await expect(row(page, "A credential in a call")).toContainText("Resolved");
  await review(page, "incidents");
  await visit(link(page, "Failure modes"));
  await expect(row(page, "Puts the secret of the connection scripted in a call")).toContainText("1 incident");
  await review(page, "failure-modes");

  await page.goto(`${org.url}/agents/fixer`);
  await button(page, "Stop fixer").click();
  await field(page, "Reason").fill("Until the key is changed");
  await confirm(page, "Stop agent");
  await expect(button(page, "Start a run")).toHaveAccessibleDescription("The agent fixer is stopped.");
  await review(page, "stopped-agent");
  await visit(banner.getByRole("link"));
  await button(page, "Stop every agent").click();
  await confirm(page, "Stop everything");
  await expect(banner).toContainText("No agent can run.");
  await expect(panel(page, "Stop switch")).toContainText("Until the key is changed");
  await review(page, "response");
  await button(page, "Resume the organisation").click();
  await confirm(page, "Resume");
  await button(page, "Resume fixer").click();
  await confirm(page, "Resume agent");
  await expect(banner).toHaveCount(0);
});
