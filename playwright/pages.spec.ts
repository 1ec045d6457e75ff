import { randomUUID } from "node:crypto";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page, Request } from "@playwright/test";
import { startReceiver } from "@remit/testkit/receivers";
import { expect, test } from "./support/fixtures.ts";
import { furnish } from "./support/furnish.ts";
import { heading } from "./support/parts.ts";
import { forget } from "./support/people.ts";
import { review } from "./support/review.ts";

// A setting of its own gives this file an install that has no owner yet.
test.use({ settings: { REMIT_CREATE_ORGS: "anyone" } });
test.describe.configure({ timeout: 900_000 });

const PAGES = globSync("**/page.tsx", { cwd: join(import.meta.dirname, "../apps/web/src/app") })
  .map((file) => join("/", dirname(file)))
  .toSorted();
/** What a signed-out person is meant to see. */
const OPEN = /^\/(sign-in|setup|invite|docs)\b/;
const PARAMETER = /\[(?!org\])[^\]]+\]/;

/** Runs in the page. Following the dashboard's own router saves loading it, and axe, for each page again. */
function follow(url: string) {
  const { navigation, next } = window as any;
  return new Promise<void>((arrived) => {
    navigation.addEventListener("currententrychange", () => arrived(), { once: true });
    next.router.push(url);
  });
}

function reviewer(page: Page, state: string) {
  const reads = new Set<Request>();
  page.on("request", (request) => request.resourceType() === "fetch" && reads.add(request));
  page.on("requestfinished", (request) => reads.delete(request));
  page.on("requestfailed", (request) => reads.delete(request));
  const isLoaded = async () =>
    (await page.getByRole("heading").count()) > 0 &&
    (await page.getByRole("status", { name: "Loading" }).count()) === 0 &&
    reads.size === 0;

  return (route: string, url: string, look?: () => Promise<void>) =>
    test.step(`${route}, ${state}`, async () => {
      if (page.url() === "about:blank") {
        reads.clear();
        await page.goto(url);
      } else if (page.url() !== url) await page.evaluate(follow, url);
      // Twice, since one read often leads to another.
      await expect.poll(async () => (await isLoaded()) && isLoaded(), { intervals: [50] }).toBe(true);
      expect.soft(await heading(page, "This could not be loaded").count()).toBe(0);
      await look?.();
      await review(page, state + route.replaceAll("/", "-").replaceAll(/[[\]]/g, ""));
    });
}

test("the pages of an install with no owner say how to make one", async ({ page, install }) => {
  const check = reviewer(page, "unowned");
  const saysHow = () => expect(page.getByText("Remit has no owner yet")).toBeVisible();
  for (const route of ["/", "/sign-in", "/setup"]) await check(route, install.url + route, saysHow);
  await check("/setup/link", install.setup_url, () => expect(page.getByLabel("Your name")).toBeVisible());
});

test("every page is accessible with nothing to show", async ({ page, install, org }) => {
  const check = reviewer(page, "empty");
  const urlOf = (route: string) =>
    install.url + route.replace("[org]", org.slug).replace("[id]", randomUUID()).replace("[name]", "missing");
  for (const route of PAGES.filter((one) => !OPEN.test(one))) await check(route, urlOf(route));
  await page.goto("about:blank");
  await check("/nowhere", `${org.url}/nowhere`);
  await forget(page);
  for (const route of PAGES.filter((one) => OPEN.test(one))) await check(route, urlOf(route));
});

test("every page is accessible when it is full", async ({ page, install, org, model, startRun, startProvider }) => {
  const receiver = await startReceiver();
  try {
    const ids = await furnish({ page, install, org, model, startRun, startProvider, receiver });
    const shows: Record<string, string> = {
      "/[org]/agents/[name]": "fixer",
      "/[org]/approvals/[id]": ids.approval,
      "/[org]/connections/[name]": "scripted",
      "/[org]/connections/[name]/authorised": "scripted",
      "/[org]/policies/[name]": "standard",
      "/[org]/runs/[id]": ids.run,
      "/[org]/security/drills/[id]": ids.drill,
      "/[org]/security/incidents/[id]": ids.incident,
      "/[org]/security/reviews/[id]": ids.review,
      "/[org]/security/trust/[id]": ids.manifest,
      "/[org]/settings/members/[id]": ids.member,
      "/[org]/settings/webhooks/[name]": "ops",
      "/[org]/skills/[name]": "release-notes",
      "/[org]/triggers/[name]": "triage",
    };
    const withParameter = PAGES.filter((route) => PARAMETER.test(route));
    expect(Object.keys(shows), "A page with a parameter needs something to show").toEqual(withParameter);
    const invitation = await org.api.call("createInvitation", {
      email: "new@example.com",
      grants: [{ role: "viewer", team_id: null }],
    });
    const queries: Record<string, string> = {
      "/[org]/github/new": "?name=github&account=acme",
      "/invite": new URL(invitation.url).search,
      "/sign-in": `?org=${org.slug}&why=ended`,
    };

    const check = reviewer(page, "full");
    const found = () => expect(heading(page, "There is nothing here")).toHaveCount(0);
    const urlOf = (route: string) =>
      install.url + route.replace(PARAMETER, shows[route] ?? "").replace("[org]", org.slug) + (queries[route] ?? "");
    for (const route of PAGES.filter((one) => !OPEN.test(one))) await check(route, urlOf(route), found);
    await forget(page);
    for (const route of PAGES.filter((one) => OPEN.test(one))) await check(route, urlOf(route), found);
  } finally {
    await receiver.close();
  }
});
