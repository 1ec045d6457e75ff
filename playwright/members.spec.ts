import { createClient } from "@remit/contracts";
import { expect, secret, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  checkbox,
  confirm,
  dialog,
  field,
  fill,
  heading,
  link,
  panel,
  row,
  shown,
  visit,
} from "./support/parts.ts";
import { asBrowser, become, forget, signIn } from "./support/people.ts";
import { review } from "./support/review.ts";

test("someone who is invited with a custom role sees what it gives, and asks for nothing else", async ({
  page,
  org,
  install,
}) => {
  const email = `reader@${org.slug}.example.com`;
  await page.goto(`${org.url}/settings/roles`);
  await button(page, "New role").click();
  await fill(page, { Name: "policy-author", Description: "Writes policies." });
  await checkbox(page, "Publish policies").check();
  await expect(checkbox(page, "See policies")).toBeChecked();
  await expect(checkbox(page, "Set up single sign-on and SCIM")).toBeDisabled();
  await review(page, "role-form");
  await confirm(page, "Create role");
  await expect(row(page, "policy-author")).toContainText("Custom");
  await review(page, "roles");

  await visit(link(page, "Members"));
  await visit(page.getByRole("link", { name: "Invite", exact: true }));
  await field(page, "E-mail address").fill(email);
  await field(page, "Role").selectOption("policy-author");
  await review(page, "invitation-form");
  await confirm(page, "Create invitation");
  const invitation = await shown(page, "Invitation link");
  await expect(page.getByText("It has also been mailed to them.")).toBeVisible();
  expect(install.linkMailedTo(email)).toBe(invitation);
  await review(page, "invitations");

  await page.goto(invitation);
  await expect(page.getByText("You are signed in as someone else.")).toBeVisible();
  await button(page, "Sign out").click();
  await fill(page, { "Your name": "Author", Password: secret() });
  await review(page, "invite");
  await button(page, "Create account and join").click();
  await expect(page).toHaveURL(`${org.url}/policies`);
  await expect(page.getByRole("navigation", { name: "Main" }).getByRole("link")).toHaveText(["Policies"]);
  await expect(button(page, "New policy")).toBeEnabled();
  await page.goto(`${org.url}/runs`);
  await expect(heading(page, "You cannot see this")).toBeVisible();
  await page.goto(`${org.url}/settings/roles`);
  await expect(button(page, "Edit policy-author")).toHaveAccessibleDescription("You need the owner or admin role.");
  expect((await org.api.call("searchTrail", { category: "refusal" })).items).toEqual([]);

  const member_id = (await org.api.call("listMembers", { search: email })).items[0]?.id ?? "";
  await org.api.call("revokeRole", { member_id, role: "policy-author" });
  await page.reload();
  await expect(heading(page, "You have no role yet")).toBeVisible();
  await review(page, "no-role");
  await org.api.call("grantRole", { member_id, role: "viewer" });
  await button(page, "Check again").click();
  await expect(link(page, "Approvals")).toBeVisible();
  await org.api.call("removeMember", { member_id });
  await expect(heading(page, "Cannot open this organisation")).toBeVisible();

  await page.goto(invitation);
  await expect(heading(page, "This invitation cannot be used")).toBeVisible();
});

test("someone who has an account signs in to accept an invitation, and can leave again", async ({
  page,
  org,
  install,
}) => {
  const email = `guest@${org.slug}.example.com`;
  const viewer = [{ role: "viewer", team_id: null }];
  const { password, id } = await become(page, install.url, org.api, email, viewer);
  await org.api.call("removeMember", { member_id: id });
  const { url } = await org.api.call("createInvitation", { email, grants: viewer });
  await forget(page);
  await page.goto(url);
  await fill(page, { "Your name": "Guest", Password: secret() });
  await button(page, "Create account and join").click();
  await expect(alert(page)).toContainText("There is already an account");
  await visit(link(page, "Sign in to accept"));
  await signIn(page, email, password);
  await button(page, `Accept as ${email}`).click();

  await visit(link(page, "Account: Colleague"));
  await button(page, "Leave").click();
  await confirm(page, "Leave organisation");
  await expect(heading(page, "You are in no organisation")).toBeVisible();
  await review(page, "no-organisation");
});

test("a member is given a role on a team, is removed with a reason, and what they owned is reassigned", async ({
  page,
  org,
  install,
  model,
}) => {
  const owner = await page.context().cookies();
  const email = `admin@${org.slug}.example.com`;
  const { id: member_id } = await become(page, install.url, org.api, email, [{ role: "admin", team_id: null }]);
  const { token } = await createClient({ ...asBrowser(page, install.url), org: org.slug }).call("createToken", {
    name: "script",
  });
  const theirs = createClient({ url: install.url, org: org.slug, token });
  await theirs.call("saveConnection", {
    name: "gateway",
    type: "anthropic",
    base_url: model.url,
    secret: { value: model.key },
  });
  await page.goto(`${org.url}/settings/members/${(await org.api.call("getViewer", {})).member.id}`);
  await expect(button(page, "Remove")).toHaveAccessibleDescription(/Nobody can give or take what they lack/);
  await forget(page);
  await page.context().addCookies(owner);

  await page.goto(`${org.url}/settings/teams`);
  await button(page, "New team").click();
  await field(page, "Name").fill("Data Platform");
  await confirm(page, "Create team");
  await expect(row(page, "Data Platform")).toContainText("team:data-platform");
  await review(page, "teams");

  await visit(page.getByRole("link", { name: "Members", exact: true }));
  await expect(panel(page, "Members").getByRole("link")).toHaveCount(2);
  await review(page, "members");
  await field(page, "Search by name or address").fill("ADMIN@");
  await expect(panel(page, "Members").getByRole("link")).toHaveCount(1);
  await visit(link(page, email));
  await button(page, "Add role").click();
  await field(page, "Role").selectOption("approver");
  await field(page, "On").selectOption("Data Platform");
  await confirm(page, "Grant role");
  const deciding = page.getByRole("row", { name: "Approve and deny calls" });
  await expect(deciding).toContainText("As admin; as approver on Data Platform");
  await review(page, "member");
  await button(page, "Revoke admin").click();
  await confirm(page, "Revoke role");
  await expect(page.getByRole("row", { name: "Publish policies" })).toContainText("No role gives this");

  await button(page, "Remove").click();
  await field(page, "Reason").fill("Left the company");
  await confirm(page, "Remove member");
  await expect(page.getByText("Removed, with 1 token revoked, 0 runs cancelled and 0 votes voided.")).toBeVisible();
  await expect(theirs.call("getViewer", {})).rejects.toMatchObject({ problem: { status: 401 } });
  await expect(checkbox(page, "gateway")).toBeChecked();
  await review(page, "member-removed");
  await button(page, "Reassign").click();
  await expect(page.getByText("Nothing is left to reassign.")).toBeVisible();
  expect((await org.api.call("listOwned", { member_id })).items).toEqual([]);
  expect((await org.api.call("searchTrail", { type: "member.removed" })).items).toMatchObject([
    { reason: "Left the company" },
  ]);

  await button(page, "Restore").click();
  await confirm(page, "Restore member");
  await expect(page.getByText("They have no role")).toBeVisible();
});

test("a shared connection and repository are offered to the other team", async ({ page, org, model }) => {
  await org.api.call("saveConnection", {
    name: "gateway",
    type: "anthropic",
    base_url: model.url,
    secret: { value: model.key },
  });
  const content = `kind: Repository\nname: shop\nurl: ${model.url}/shop.git\n`;
  await org.api.call("apply", { files: [{ name: "shop.yaml", content }] });
  await page.goto(`${org.url}/connections/gateway`);
  await button(page, "Replace key").waitFor();
  await expect(button(page, "Share gateway")).toHaveCount(0);

  await org.api.call("createTeam", { slug: "platform", name: "Platform" });
  for (const [path, name] of [
    ["connections/gateway", "gateway"],
    ["settings/repositories", "shop"],
  ] as const) {
    await page.goto(`${org.url}/${path}`);
    await button(page, `Share ${name}`).click();
    await checkbox(page, "Platform").check();
    await confirm(page, "Save sharing");
    await expect(page.getByRole("main")).toContainText("Shared with Platform");
  }
  await review(page, "repositories");

  await visit(link(page, "Agents"));
  await button(page, "New agent").click();
  await field(page, "Name").fill("theirs");
  await field(page, "Team").selectOption("Platform");
  await expect(field(page, "Connection")).toHaveValue("gateway");
  await confirm(page, "Create agent");
  await page.goto(`${org.url}/runs/new?agent=theirs`);
  await expect(field(page, "Repository")).toHaveValue("shop");
});

test("an owner renames the organisation and closes it, and then only owners can read it", async ({
  page,
  org,
  install,
}) => {
  const owner = await page.context().cookies();
  await become(page, install.url, org.api, `admin@${org.slug}.example.com`, [{ role: "admin", team_id: null }]);
  const admin = await page.context().cookies();
  await page.context().addCookies(owner);
  await page.goto(`${org.url}/settings`);
  await button(page, "Rename").click();
  await field(page, "Name").fill("Example Ltd");
  await confirm(page, "Save name");
  await expect(button(page, "Organisation: Example Ltd")).toBeVisible();
  await review(page, "general");

  await button(page, "Close the organisation").click();
  await dialog(page).getByLabel("to confirm").fill(org.slug);
  await confirm(page, "Close organisation");
  await expect(page.getByText("This organisation was closed on")).toBeVisible();
  await expect(button(page, "Rename")).toHaveAccessibleDescription("This organisation is closed.");
  await visit(link(page, "Audit"));
  await expect(panel(page, "Events").getByRole("button").first()).toContainText(/closed/i);

  await forget(page);
  await page.context().addCookies(admin);
  await page.goto(org.url);
  await expect(heading(page, "This organisation is closed")).toBeVisible();
});
