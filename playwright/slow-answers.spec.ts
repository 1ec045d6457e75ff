import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { button, confirm, field, row, visit } from "./support/parts.ts";

/** The next request is answered by the server at once, and the page hears that answer only when it is released. */
async function holdAnswer(page: Page, address: RegExp) {
  const [answered, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  await page.route(
    address,
    async (route) => {
      const response = await route.fetch();
      answered.resolve();
      await released.promise;
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  return { answered: answered.promise, release: released.resolve };
}

test("what is made while its list is first being read still appears in it", async ({ page, org, model }) => {
  const list = await holdAnswer(page, /\/api\/.*\/connections\?/);
  await page.goto(`${org.url}/connections`);
  await list.answered;
  await button(page, "New connection").click();
  await field(page, "Name").fill("gateway");
  await field(page, "API key").fill(model.key);
  await confirm(page, "Add connection");
  list.release();
  await expect(row(page, "gateway")).toBeVisible();
});

test("a form cannot be sent until its pickers have their choices", async ({ page, org }) => {
  const roles = await holdAnswer(page, /\/api\/.*\/roles/);
  await page.goto(`${org.url}/settings/members`);
  await visit(page.getByRole("link", { name: "Invite", exact: true }));
  await field(page, "E-mail address").fill("guest@example.com");
  await expect(button(page, "Create invitation")).toBeDisabled();
  roles.release();
  await confirm(page, "Create invitation");
  expect((await org.api.call("listInvitations", {})).items).toMatchObject([{ grants: [{ role: "viewer" }] }]);
});

const refusedRead = (page: Page) => page.waitForResponse((response) => response.status() === 401);

test("signing out is not taken for a session that has ended, though a read is refused meanwhile", async ({
  page,
  org,
  install,
}) => {
  const signOut = await holdAnswer(page, /\/sign-out$/);
  await page.goto(`${org.url}/account`);
  await Promise.all([refusedRead(page), button(page, "Sign out").click()]);
  await refusedRead(page);
  signOut.release();
  await expect(page).toHaveURL(`${install.url}/sign-in`);
});

test("a session that has ended leads to sign-in once, however many reads are refused", async ({ page, org }) => {
  const released = Promise.withResolvers<void>();
  let departures = 0;
  await page.route(/\/sign-in\?/, async (route) => {
    departures++;
    await released.promise;
    await route.continue();
  });
  await page.goto(`${org.url}/account`);
  await button(page, "Set password").waitFor();
  await Promise.all([refusedRead(page), page.context().clearCookies()]);
  await refusedRead(page);
  await refusedRead(page);
  released.resolve();
  await expect(page.getByText("Your session has ended.")).toBeVisible();
  expect(departures).toBe(1);
});
