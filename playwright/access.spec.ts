import { createClient } from "@remit/contracts";
import { expect, secret, test } from "./support/fixtures.ts";
import { alert, button, checkbox, field, fill, heading, radio, row, shown, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

// It needs an install with no owner, so it must stay the first test of the first file.
test("the setup link creates the owner once, who can sign out and in", async ({ page, install }) => {
  const owner = { "E-mail address": "owner@example.com", Password: secret() };
  await page.goto(install.url);
  await expect(page.getByText("Remit has no owner yet")).toBeVisible();
  await page.goto(install.setup_url);
  await fill(page, { "Your name": "Owner", ...owner, Organisation: "api" });
  await review(page, "setup");
  await button(page, "Create the owner").click();
  await expect(alert(page)).toHaveText("The organisation is a name that Remit's pages use.");
  await field(page, "Organisation").fill("first");
  await button(page, "Create the owner").click();
  await expect(page.getByRole("heading", { name: "Start your first run" })).toBeVisible();

  await visit(page.getByRole("link", { name: "Account" }));
  await button(page, "Sign out").click();
  await page.waitForURL(/\/sign-in/);
  await page.goto(install.setup_url);
  await expect(page.getByText("Remit already has an owner")).toBeVisible();

  await page.goto(`${install.url}/first/runs?status=failed`);
  await fill(page, { ...owner, Password: secret() });
  await button(page, "Sign in").click();
  await expect(alert(page)).toContainText("The e-mail address or the password is not right.");
  await review(page, "sign-in");
  await fill(page, owner);
  await button(page, "Sign in").click();
  await expect(page).toHaveURL(`${install.url}/first/runs?status=failed`);
  await expect(page.getByText("No runs match")).toBeVisible();
});

test("someone who came by link sets a password, and sign-in never leads to another site", async ({
  page,
  org,
  model,
  install,
}) => {
  const [first, second] = [secret(), secret()];
  await page.goto(`${org.url}/account`);
  await field(page, "New password").fill(first);
  await button(page, "Set password").click();
  await expect(page.getByText("Your password is saved.")).toBeVisible();
  await fill(page, { "Current password": first, "New password": second });
  await button(page, "Change password").click();
  await expect(field(page, "Current password")).toBeEmpty();
  await expect(page.getByText("Your password is saved.")).toBeVisible();

  await page.context().clearCookies();
  await page.waitForURL(/\/sign-in\?next=/);
  await expect(page.getByText("Your session has ended.")).toBeVisible();
  await page.goto(org.signInLink);
  await expect(page.getByText("That link is used up or has expired")).toBeVisible();
  await page.goto(`${install.url}/sign-in?next=//127.0.0.1:${model.port}`);
  await fill(page, { "E-mail address": org.email, Password: second });
  await button(page, "Sign in").click();
  await expect(page).toHaveURL(org.url);
});

test("an API token is shown once, and works until it is revoked", async ({ page, org, install }) => {
  await page.goto(`${org.url}/account`);
  await button(page, "New token").click();
  await field(page, "Name").fill("laptop");
  await radio(page, "Only some").check();
  await checkbox(page, "Cancel runs").check();
  await review(page, "token-form");
  await button(page, "Create token").click();
  const token = await shown(page, "Token");
  const api = createClient({ url: install.url, org: org.slug, token });
  const viewer = () => api.call("getViewer", {});
  expect((await viewer()).member.email).toBe(org.email);
  await expect(api.call("listAgents", {})).rejects.toMatchObject({ problem: { status: 403 } });
  await expect(row(page, "laptop")).toContainText("Scopes: org:read, runs:read, runs:cancel");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await review(page, "account");

  await page.reload();
  await button(page, "Revoke laptop").click();
  expect(await page.content()).not.toContain(token);
  await button(page, "Revoke token").click();
  await expect(page.getByText("laptop")).toHaveCount(0);
  await expect(viewer()).rejects.toMatchObject({ problem: { status: 401 } });
});

test("a person moves between their organisations and creates one, and a wrong address says so", async ({
  page,
  org,
  install,
}) => {
  await install.bootstrap("second", org.email);
  await page.goto(`${org.url}/agents`);
  await expect(page.getByText("No agents yet")).toBeVisible();
  const switcher = page.getByRole("button", { name: "Organisation:" });
  await switcher.click();
  await page.getByRole("menuitem", { name: "second" }).waitFor();
  await review(page, "switcher");
  await page.getByRole("menuitem", { name: "second" }).click();
  await expect(page).toHaveURL(`${install.url}/second`);
  await switcher.click();
  await page.getByRole("menuitem", { name: "Create an organisation" }).click();
  await field(page, "Name").fill("Third & Co.");
  await review(page, "new-organisation");
  await button(page, "Create organisation").click();
  await expect(page).toHaveURL(`${install.url}/third-co`);
  await expect(heading(page, "Start your first run")).toBeVisible();
  for (const path of ["/stranger", `/second/runs/${crypto.randomUUID()}`, "/second/approvals/1", "/second/nowhere"]) {
    await page.goto(`${install.url}${path}`);
    await expect(page.getByText("There is nothing here")).toBeVisible();
  }
  await review(page, "not-found");
});

test("a page cannot be framed, run injected script or load a remote image", async ({ page, install, model }) => {
  const headers = (await page.goto(`${install.url}/sign-in`))?.headers();
  expect(headers).toMatchObject({
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
  });
  await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        document.body.insertAdjacentHTML("beforeend", `<img id="bait" src="${url}" onerror="window.ran = true">`);
        document.querySelector("#bait")?.addEventListener("error", resolve);
      }),
    model.url,
  );
  expect(await page.evaluate(() => "ran" in window)).toBe(false);
  expect(model.requests).toEqual([]);
  const api = await fetch(`${install.url}/api/v1/health`);
  expect(api.headers.get("content-security-policy")).toBe("default-src 'none'; frame-ancestors 'none'; sandbox");
});
