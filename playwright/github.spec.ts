import { deliveryOf, eventsOf, openPull } from "@remit/testkit/git";
import { expect, secret, test } from "./support/fixtures.ts";
import {
  alert,
  button,
  checkbox,
  dialog,
  field,
  fill,
  heading,
  link,
  panel,
  radio,
  row,
  runStatus,
  tab,
  visit,
} from "./support/parts.ts";
import { review } from "./support/review.ts";

test("an admin registers a GitHub App, has it review a pull request, and mends a reply that failed", async ({
  page,
  org,
  install: { gitHost },
}) => {
  // The browser does not trust the stand-in's certificate, so its one page is played here.
  await page.route(`${gitHost.url}/**`, (route, request) => {
    const location = gitHost.register(request.url(), request.postDataJSON().manifest)!;
    return route.fulfill({ status: 302, headers: { location } });
  });
  await page.goto(`${org.url}/connections`);
  await review(page, "connections");
  await button(page, "New GitHub App").click();
  await dialog(page).getByText("GitHub Enterprise").click();
  await fill(page, { Name: "github", "Organisation at GitHub": org.slug, Address: gitHost.url });
  await review(page, "new-app");
  await button(page, "Next").click();
  await expect(page.getByRole("main")).toContainText("GitHub cannot send events to localhost");
  await review(page, "summary");
  await button(page, "Continue to GitHub").click();
  await expect(panel(page, "Events")).toContainText("No event has arrived yet");
  const app = gitHost.apps.at(-1)!;
  await expect(link(page, "Install on repositories")).toHaveAttribute(
    "href",
    new RegExp(`/${app.slug}/installations/new$`),
  );
  await review(page, "app");

  const custom = { command: ["echo", "Nothing to mend."] };
  await org.api.call("saveConnection", { name: "model", type: "anthropic", secret: { value: secret() } });
  const agent = { name: "reviewer", model: "claude-sonnet-4-5", connection: "model", policy: "read-only" };
  await org.api.call("saveAgent", { ...agent, harness: "custom", custom });
  await visit(panel(page, "Events").getByRole("link", { name: "Triggers" }));
  await button(page, "New trigger").click();
  await radio(page, "GitHub").check();
  await checkbox(page, "A label is added").check();
  await checkbox(page, "Someone with write access mentions the App").check();
  await fill(page, {
    Name: "review",
    Repositories: `${org.slug}/{shop,web}, shop`,
    Labels: "review",
    Task: "Review it.",
  });
  await button(page, "Create trigger").click();
  await expect(alert(page)).toContainText("repositories[1] is not an owner and a name");
  await field(page, "Repositories").fill(`${org.slug}/{shop,web}`);
  await review(page, "new-trigger");
  await button(page, "Create trigger").click();
  await expect(page.getByRole("main")).toContainText(`@${app.slug}`);
  await expect(link(page, "Install on repositories")).toBeVisible();
  await review(page, "setup");
  await tab(page, "Replies").click();
  await expect(heading(page, "No replies yet")).toBeVisible();

  const repository = gitHost.addRepository(`${org.slug}/shop`);
  app.repositories.push(repository.name);
  delete app.permissions.checks;
  const event = eventsOf(app, repository).pull(openPull(repository, { "total.js": "1 + 1\n" }));
  expect((await fetch(app.webhook.url, deliveryOf(app, event))).status).toBe(202);
  await expect(row(page, "shop#1")).toContainText(/Not written.*The App needs checks: write/);
  await review(page, "replies");
  await tab(page, "Received").click();
  await page.getByRole("button").filter({ hasText: "pull_request.opened" }).click();
  await expect(page.getByRole("main")).toContainText(/The reply to .*shop#1.*Started a run.*merge_base/s);
  await review(page, "received");

  await visit(link(page, "Open the run"));
  await expect(runStatus(page)).toHaveText("Completed");
  await expect(page.getByRole("main")).toContainText("was not written");
  await review(page, "run-failed-reply");
  app.permissions.checks = "write";
  await button(page, "Try again").click();
  await expect(link(page, "shop#1")).toHaveAttribute("href", /#issuecomment-\d+$/);
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining("Nothing to mend.") }]);
  await review(page, "run");
});

test("only the page that registers an App may post to another host, and only to the one that it shows", async ({
  page,
  org,
}) => {
  const targets = async (path: string) =>
    /form-action ([^;]*)/.exec((await page.goto(`${org.url}/${path}`))!.headers()["content-security-policy"]!)![1];
  expect(await targets("github/new?name=a")).toBe("'self' https://github.com");
  expect(await targets("github/new?name=a&host=https://a.example.com&host=https://b.example.com")).toBe(
    "'self' https://a.example.com",
  );
  await expect(page.getByRole("main")).toContainText("Be signed in to a.example.com");
  expect(await targets("connections?host=https://a.example.com")).toBe("'self'");
  expect(await targets("github/new?name=a&host=https://a.example.com;img-src")).toBe("'self'");
  await expect(alert(page)).toContainText("This link cannot be used");
  await page.goto(`${org.url}/github/created?state=made-up&code=made-up`);
  await expect(alert(page)).toContainText("This is no registration of yours");
  await review(page, "refused");
});
