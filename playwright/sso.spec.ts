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
  radio,
  row,
  runStatus,
  shown,
  visit,
} from "./support/parts.ts";
import { addAuthenticator, become, forget, signIn } from "./support/people.ts";
import { review } from "./support/review.ts";
import { activate, atProvider, person, SSO } from "./support/sso.ts";

test("two organisations each set up their own provider, and each provider opens only its own", async ({
  page,
  org,
  install,
  startProvider,
}) => {
  async function setUp(slug: string, role: string, look: typeof review) {
    const domain = `${slug}.example.com`;
    await page.goto(`${install.url}/${slug}/settings/sso`);
    const provider = await startProvider(await shown(page, "Redirect URI"));
    provider.people.set("owner", person(`owner@${domain}`, "Owner", ["engineering"]));
    provider.people.set("engineer", person(`engineer@${domain}`, "Engineer", ["Engineering"]));
    const { issuer, client_id, client_secret } = provider.settings;
    await button(page, "Set up a provider").click();
    await fill(page, { Issuer: issuer, "Client ID": client_id, "Client secret": client_secret });
    await look(page, "provider-form");
    await confirm(page, "Save draft");
    await expect(button(page, "Activate")).toHaveAccessibleDescription("A test sign-in must work first.");
    await button(page, "Add domain").click();
    await field(page, "Domain").fill(domain);
    await confirm(page, "Claim domain");
    await button(page, "Test sign-in").click();
    await atProvider(page, provider, "owner");
    await expect(panel(page, "Provider")).toContainText(/The test sign-in worked.*engineering/);
    expect(await page.content()).not.toContain(client_secret);
    await look(page, "sso-draft");

    await install.verifyDomain(slug, domain);
    await button(page, "Activate").click();
    await confirm(page, "Activate provider");
    await button(page, "Add mapping").click();
    await field(page, "Group").fill("engineering");
    await field(page, "Role").selectOption(role);
    await confirm(page, "Save mapping");
    await expect(row(page, domain)).toContainText("Verified");
    await look(page, "sso-active");
    return { provider, link: await shown(page, "Sign-in link for your people") };
  }
  const first = await setUp(org.slug, "developer", review);
  await forget(page);
  await page.request.get((await install.bootstrap("globex", "owner@globex.example.com")).signInUrl, {
    maxRedirects: 0,
  });
  const second = await setUp("globex", "auditor", async () => {});
  const reach = async (slug: string) => (await page.request.get(`${install.url}/api/v1/orgs/${slug}/viewer`)).status();

  await forget(page);
  await page.goto(first.link);
  await review(page, "sign-in-to-organisation");
  await button(page, SSO).click();
  await atProvider(page, first.provider, "engineer");
  await expect(page).toHaveURL(org.url);
  await visit(link(page, "Account"));
  await visit(link(page, "What you can do"));
  await expect(page.getByRole("row", { name: "Start and share runs" })).toContainText(
    "As developer, through the group engineering",
  );
  expect([await reach(org.slug), await reach("globex")]).toEqual([200, 404]);

  await page.getByRole("button", { name: "Organisation:" }).click();
  await page.getByRole("menuitem", { name: "Sign in to another organisation" }).click();
  await field(page, "Work e-mail address or organisation").fill("Engineer@globex.example.com");
  await review(page, "find-sso");
  await button(page, "Continue").click();
  await atProvider(page, second.provider, "engineer");
  await expect(page).toHaveURL(`${install.url}/globex`);
  await expect(link(page, "Audit")).toBeVisible();
  expect([await reach(org.slug), await reach("globex")]).toEqual([404, 200]);

  await page.goto(`${org.url}/runs`);
  await button(page, SSO).click();
  first.provider.people.set("impostor", person("owner@globex.example.com", "Owner", ["engineering"]));
  await atProvider(page, first.provider, "impostor");
  await expect(alert(page)).toContainText("Single sign-on did not work");
  await expect(page.getByText("You are still signed in as engineer@globex.example.com")).toBeVisible();
  await review(page, "sso-problem");
  expect(await reach(org.slug)).toBe(404);
});

test("after single sign-on, a production agent starts only with a second factor, and the form is kept", async ({
  page,
  org,
  install,
  model,
  startProvider,
}) => {
  const domain = `${org.slug}.example.com`;
  const { provider, owner } = await activate(page, install.url, org, startProvider);
  await install.verifyDomain(org.slug, domain);
  await owner.call("setGroupMappings", { mappings: [{ group: "*", role: "admin" }] });
  await org.api.call("saveConnection", {
    name: "gateway",
    type: "anthropic",
    base_url: model.url,
    secret: { value: model.key },
  });
  provider.people.set("engineer", person(`engineer@${domain}`, "Engineer"));
  async function enter(path: string) {
    await forget(page);
    await page.goto(`${org.url}/${path}`);
    await button(page, SSO).click();
    await atProvider(page, provider, "engineer");
    await expect(page).toHaveURL(`${org.url}/${path}`);
  }

  await enter("account");
  const { nextCode, codes } = await addAuthenticator(page);
  await expect(panel(page, "Password")).toHaveCount(0);
  await visit(link(page, "Agents"));
  await button(page, "New agent").click();
  await field(page, "Name").fill("deployer");
  await checkbox(page, "Production").check();
  await confirm(page, "Create agent");
  await expect(link(page, "deployer")).toContainText("Production");
  await visit(link(page, "Connections"));
  await visit(link(page, "gateway"));
  await button(page, "Protection").click();
  await checkbox(page, "Production").check();
  await confirm(page, "Save protection");

  const team = await org.api.call("createTeam", { slug: "platform", name: "Platform" });
  await enter("runs/new");
  await fill(page, { "Git address": `${model.url}/shop.git`, Task: "Ship the release." });
  await button(page, "Start run").click();
  await expect(dialog(page)).toContainText("Starting the production agent deployer needs a second factor");
  await field(page, "Code").fill("abcd-efgh-ijkl");
  await button(page, "Verify").click();
  await expect(alert(page)).toBeVisible();
  await review(page, "step-up");
  expect((await org.api.call("listRuns", {})).items).toEqual([]);
  await field(page, "Code").fill(await nextCode());
  await button(page, "Verify").click();
  await runStatus(page).waitFor();
  await button(page, "Share this run").click();
  await checkbox(page, "Platform").check();
  await confirm(page, "Save sharing");
  expect((await org.api.call("listRuns", {})).items).toMatchObject([
    { task: "Ship the release.", shared_with: [team.id] },
  ]);

  await enter("connections/gateway");
  await button(page, "Replace key").click();
  await field(page, "API key").fill(secret());
  await button(page, "Save key").click();
  await field(page, "Code").fill(codes[0] ?? "");
  await confirm(page, "Verify");
  await page.goto(`${org.url}/agents/deployer`);
  await button(page, "Edit").click();
  await field(page, "Description").fill("Ships releases.");
  await confirm(page, "Publish version");
  expect((await org.api.call("listConnections", {})).items).toMatchObject([{ production: true }]);
  expect((await org.api.call("listAgents", {})).items).toMatchObject([{ version: 2, document: { production: true } }]);
});

test("once single sign-on is required, a member with a password and an invited person both go through it", async ({
  page,
  org,
  install,
  startProvider,
}) => {
  const [email, guest] = [`member@${org.slug}.example.com`, "guest@example.com"];
  const viewer = [{ role: "viewer", team_id: null }];
  const { provider } = await activate(page, install.url, org, startProvider);
  await install.verifyDomain(org.slug, `${org.slug}.example.com`);
  provider.people.set("member", person(email, "Member")).set("guest", person(guest, "Guest"));
  const owner = await page.context().cookies();
  const { password } = await become(page, install.url, org.api, email, viewer);
  const { url: invitation } = await org.api.call("createInvitation", { email: guest, grants: viewer });
  await forget(page);
  await page.context().addCookies(owner);

  await page.goto(`${org.url}/settings/sso`);
  await button(page, "New SCIM token").click();
  await field(page, "Name").fill("directory");
  await confirm(page, "Create token");
  const headers = { authorization: `Bearer ${await shown(page, "SCIM token")}` };
  expect((await fetch(`${await shown(page, "SCIM address")}/Users`, { headers })).status).toBe(200);
  await button(page, "Add mapping").click();
  await radio(page, "Everyone from the provider").check();
  await confirm(page, "Save mapping");
  await button(page, "Require").click();
  await confirm(page, "Require it");
  await review(page, "sso-required-settings");

  await forget(page);
  await page.goto(`${org.url}/agents`);
  await signIn(page, email, password);
  await expect(heading(page, "Single sign-on is required")).toBeVisible();
  await review(page, "sso-required");
  await button(page, SSO).click();
  await atProvider(page, provider, "member");
  await expect(heading(page, "No agents yet")).toBeVisible();

  await forget(page);
  await page.goto(`${org.url}/account`);
  await button(page, SSO).click();
  await atProvider(page, provider, "member");
  await button(page, "Add authenticator app").click();
  await button(page, "Sign in with your password").click();
  await field(page, "Password").waitFor();
  await expect(button(page, SSO)).toHaveCount(0);
  await signIn(page, email, password);
  await addAuthenticator(page);

  await forget(page);
  await page.goto(invitation);
  await button(page, SSO).waitFor();
  await expect(field(page, "Password")).toHaveCount(0);
  await button(page, SSO).click();
  await atProvider(page, provider, "guest");
  await expect(link(page, "Account: Guest")).toBeVisible();
});
