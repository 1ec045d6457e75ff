import { steps } from "@remit/testkit";
import { startReceiver, startSlack } from "@remit/testkit/receivers";
import { Webhook } from "standardwebhooks";
import { expect, secret, shell, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  checkbox,
  confirm,
  field,
  fill,
  inspector,
  panel,
  radio,
  row,
  shown,
  tab,
  visit,
} from "./support/parts.ts";
import { addAuthenticator, authAs, become, forget, signIn } from "./support/people.ts";
import { review } from "./support/review.ts";
import { activate, atProvider, person, SSO } from "./support/sso.ts";

test("an endpoint is added, tested, disabled by its receiver, recovered, rotated and deleted", async ({
  page,
  org,
}) => {
  const receiver = await startReceiver(() => ({ status: 200, body: "<b>Thanks</b>" }));
  const lastVerifiedBy = (key: string) => {
    const { body, headers } = receiver.requests.at(-1)!;
    return new Webhook(key).verify(body, headers);
  };
  await page.goto(`${org.url}/settings/webhooks`);
  await review(page, "webhooks-empty");
  await button(page, "New webhook").click();
  await fill(page, { Name: "ops", Address: `${receiver.url}?key=${secret()}` });
  await review(page, "webhook-form");
  await field(page, "Find an event").fill("team");
  await page.keyboard.press("Enter");
  await checkbox(page, "team.*").check();
  await confirm(page, "Create webhook");
  const first = await shown(page, "Signing secret");
  await expect(row(page, "ops")).toContainText(`${receiver.url}?*** · run.finished, team.*`);
  await review(page, "webhooks");

  await visit(row(page, "ops").getByRole("link"));
  await expect(page.getByText("No deliveries yet")).toBeVisible();
  await button(page, "Send a test").click();
  await expect(inspector(page)).toContainText(/HTTP 200.*<b>Thanks<\/b>/);
  expect(lastVerifiedBy(first)).toMatchObject({ type: "webhook.test" });

  receiver.answer = () => ({ status: 410, body: "This hook was retired." });
  await org.api.call("createTeam", { slug: "platform", name: "Platform" });
  await expect(alert(page)).toContainText("because its receiver answered 410 Gone");
  await expect(page).toHaveURL(/delivery=/);
  const ofTheTest = page.url();
  await panel(page, "Deliveries").getByRole("button", { name: "team.created" }).click();
  await expect(page).not.toHaveURL(ofTheTest);
  await page.reload();
  await expect(inspector(page)).toContainText("This hook was retired.");
  await expect(button(page, "Resend")).toHaveAccessibleDescription("Resume the webhook first.");
  await review(page, "webhook-disabled");

  receiver.answer = () => ({ status: 204 });
  await button(page, "Resume").click();
  await checkbox(page, "Skip the 1 event that waited").check();
  await confirm(page, "Resume webhook");
  await expect(inspector(page)).toContainText("Failed");
  await button(page, "Recover").click();
  await confirm(page, "Send again");
  await expect(inspector(page)).toContainText(/Delivered.*HTTP 204.*HTTP 410/);

  await tab(page, "Settings").click();
  await button(page, "Rotate").click();
  await confirm(page, "Rotate secret");
  const second = await shown(page, "Signing secret");
  await button(page, "Change").click();
  await field(page, "Description").fill("For the on-call rota");
  await confirm(page, "Save changes");
  await expect(page.getByText("For the on-call rota")).toBeVisible();
  await review(page, "webhook-settings");
  await tab(page, "Deliveries").click();
  await button(page, "Resend").click();
  await expect(inspector(page)).toContainText(/HTTP 204.*HTTP 204/);
  for (const key of [first, second]) expect(lastVerifiedBy(key)).toMatchObject({ type: "team.created" });

  await tab(page, "Settings").click();
  await button(page, "Delete").click();
  await confirm(page, "Delete webhook");
  await expect(page.getByText("No webhooks")).toBeVisible();
  await receiver.close();
});

test("the link in Slack and in the mail lands on the approval, after a password, a second factor or single sign-on", async ({
  page,
  org,
  install,
  startRun,
  startProvider,
}) => {
  const [slack, password, domain] = [await startSlack(), secret(), `${org.slug}.example.com`];
  await authAs(page, install.url, "setPassword", { password });
  const { provider, owner } = await activate(page, install.url, org, startProvider);
  await install.verifyDomain(org.slug, domain);
  await owner.call("setGroupMappings", { mappings: [{ group: "*", role: "approver" }] });
  provider.people.set("engineer", person(`engineer@${domain}`, "Engineer"));
  await page.goto(`${org.url}/settings/webhooks`);
  await button(page, "New webhook").click();
  await radio(page, "Slack message").check();
  await fill(page, { Name: "approvers", "Incoming webhook address": slack.url });
  await confirm(page, "Create webhook");

  const email = "approver@elsewhere.example.com";
  const approver = await become(page, install.url, org.api, email, [{ role: "approver", team_id: null }]);
  const run = await startRun(steps([{ calls: [shell("rm -r reports")] }]));
  await page.goto(`${org.url}/account`);
  const { nextCode } = await addAuthenticator(page);
  await expect.poll(() => slack.messages).toHaveLength(1);
  const [approval] = (await org.api.call("listApprovals", { run_id: run.id })).items;
  const address = `${org.url}/approvals/${approval?.id}`;
  expect(slack.messages[0]?.links).toEqual([address]);
  await expect.poll(() => install.linkMailedTo(email)).toBe(address);
  await button(page, "Turn off").click();
  await expect(row(page, "Approvals that you may decide")).toContainText("Off");
  await review(page, "account-mail");

  async function follow(enter: () => Promise<void>) {
    await forget(page);
    await page.goto(address);
    await page.waitForURL("**/sign-in?*");
    await enter();
    await expect(page).toHaveURL(address);
    await expect(page.locator("pre mark")).toHaveText("rm -r reports");
  }
  await follow(() => signIn(page, org.email, password));
  await follow(async () => {
    await signIn(page, email, approver.password);
    await field(page, "Code").fill(await nextCode());
    await button(page, "Verify").click();
  });
  await follow(async () => {
    await button(page, SSO).click();
    await atProvider(page, provider, "engineer");
  });
  await slack.close();
});
