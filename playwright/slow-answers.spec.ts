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
