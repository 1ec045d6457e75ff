import type { Overview } from "@remit/contracts";
import { steps } from "@remit/testkit";
import { expect, PHONE, shell, test } from "./support/fixtures.ts";
import { button, field, heading, inspector, link, panel, radio, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

const POLICY = "rules: [allow: { shell: [cat, ls], read: ['/workspace/**'] }, deny: { shell: [rm] }]";

test("the overview leads to what waits, and a search leads from a file to its call", async ({
  page,
  org,
  startRun,
}) => {
  await page.goto(`${org.url}/overview`);
  await expect(heading(page, "Nothing has run yet")).toBeVisible();
  await review(page, "overview-empty");

  const calls = [
    shell("cat package.json"),
    shell("rm -r reports"),
    { tool: "Read", input: { file_path: "/workspace/package.json" } },
  ];
  const run = await startRun(steps([{ calls }, { calls: [shell("touch note")] }]), { policy: POLICY });
  await expect.poll(async () => (await org.api.call("searchRuns", { command: "touch" })).items).toHaveLength(1);
  await page.goto(org.url);
  await expect(page).toHaveURL(`${org.url}/overview`);
  await expect(link(page, "1 approval to answer")).toBeVisible();
  await expect(panel(page, "Live now")).toContainText("Tidy the repository.");
  await expect(page.getByRole("img", { name: /^Verdicts/ })).toHaveAccessibleName(/Allowed: 2, Asked: 1, Denied: 1/);
  await radio(page, "Model").click();
  await expect(page).toHaveURL(/by=model/);
  await expect(page.getByRole("img", { name: /^Spend by model/ })).toHaveAccessibleName(/claude-sonnet-4-5: \$/);
  await review(page, "overview");

  await visit(panel(page, "Most denied").getByRole("link", { name: "rm -r reports" }));
  const matches = page.getByRole("list", { name: "Calls that match" }).getByRole("link");
  await expect(matches).toHaveText([/rm -r reports/]);
  await expect(field(page, "Verdict")).toHaveValue("deny");
  await field(page, "File or folder").fill("PACKAGE.json");
  await expect(heading(page, "No runs match")).toBeVisible();
  await review(page, "search-empty");

  await button(page, "Clear filters").click();
  await field(page, "File or folder").fill("PACKAGE.json");
  await expect(page).toHaveURL(`${org.url}/runs?file=PACKAGE.json`);
  await expect(matches.locator("mark")).toHaveText(["package.json", "package.json"]);
  await review(page, "search");
  await visit(matches.last());
  await expect(page).toHaveURL(new RegExp(run.id));
  await expect(inspector(page)).toContainText("/workspace/package.json");
});

test("a busy overview fits every width, gives its charts as tables, and recovers from a failure", async ({
  page,
  org,
  startRun,
}) => {
  const run = await startRun(steps([]));
  const days = Array.from({ length: 24 }, (_, at) => `2026-03-${String(at + 1).padStart(2, "0")}`);
  const daily = (scale: number) => days.map((_, at) => Math.round(scale * (at % 7 > 4 ? 1 : 4 + ((at * scale) % 5))));
  const series = [
    "fixer",
    "a-reviewer-whose-name-is-far-too-long-for-a-legend",
    "triage",
    "docs",
    "upgrader",
    null,
  ].map((name, at) => {
    const daily_nano_usd = daily(7 - at).map((dollars) => dollars * 1e9);
    return { name, daily_nano_usd, cost_nano_usd: daily_nano_usd.reduce((a, b) => a + b) };
  });
  const spent = series.reduce((total, one) => total + one.cost_nano_usd, 0);
  const cap = { spent_nano_usd: spent, resets_at: "2026-04-01T00:00:00.000Z" };
  const json: Overview = {
    needs_you: { approvals: 3, incidents: 1, trust_reviews: 2, notes: 12, access_reviews: 1 },
    live: {
      queued: 2,
      preparing: 1,
      running: 14,
      awaiting_approval: 3,
      newest: ["a", "b", "c", "d", "e"].map((id) => ({
        ...run,
        id,
        status: id < "c" ? "awaiting_approval" : "running",
      })),
    },
    days,
    spend: { by: "agent", cost_nano_usd: spent, series },
    caps: [
      { ...cap, scope: "organisation", name: org.slug, limit_nano_usd: 3600e9, state: "warning" },
      { ...cap, scope: "agent", name: "fixer", spent_nano_usd: 800e9, limit_nano_usd: 2000e9, state: "ok" },
    ],
    verdicts: { allow: daily(311), ask: daily(27), deny: daily(18) },
    most_denied: [
      "cat .env",
      "git push --force origin main",
      `curl https://example.com/${"long/".repeat(30)}`,
      "rm \u202Eold",
    ].map((target, at) => ({ kind: "shell", target, tool: "Bash", calls: 320 >> at, runs: 90 >> at })),
    approval_wait: { approved: 412, denied: 31, expired: 6, median_ms: 94_000, p95_ms: 1_500_000 },
    catching_up: false,
  };
  await page.route("**/api/**/overview?*", (route) => route.abort());
  await page.goto(`${org.url}/overview`);
  await expect(heading(page, "This could not be loaded")).toBeVisible();
  await review(page, "overview-error");
  await page.route("**/api/**/overview?*", (route) => route.fulfill({ json }));
  await button(page, "Try again").click();
  await expect(page.getByRole("listitem").getByText("Cap $3600.00")).toBeVisible();
  // Within the chart, its line or a bar would cross it.
  await expect(page.getByRole("img", { name: /^Spend/ })).not.toContainText("Cap");
  await expect(panel(page, "Most denied").locator(".escape")).toHaveCount(1);
  await page.setViewportSize({ width: 1600, height: 1500 });
  await review(page, "overview-busy");

  await page.getByText("Show the figures").first().click();
  await expect(page.getByRole("row", { name: /^Mar 1 / })).toContainText("$28.00");
  await page.setViewportSize({ width: 1024, height: 1500 });
  await review(page, "overview-figures");

  for (const width of [640, 768, 1024, 1280, 1536]) {
    await page.setViewportSize({ width, height: 800 });
    const words = await link(page, "API reference").locator("> span").boundingBox();
    expect(words?.width, `the link's words at ${width} px`).toBeGreaterThan(16);
    expect(await page.getByRole("banner").evaluate((header) => header.scrollWidth)).toBe(width);
  }
});

test("the API reference needs no account and nothing from another host", async ({ page, install }) => {
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const refused: string[] = [];
  page.on("console", (message) => message.type() === "error" && refused.push(message.text()));
  await page.goto(`${install.url}/docs/api`);
  await expect(page.getByText("idempotency_mismatch").first()).toBeVisible();
  await review(page, "reference");

  await field(page, "Search the routes").fill("post start a run");
  await visit(link(page, "POST createRun"));
  await expect(page.getByRole("group", { name: "With curl" })).toContainText(`${install.url}/api/v1/orgs/ORG/runs`);
  await page.getByText("The 3 forms of repository").click();
  await page.getByText("name, upload_id").click();
  await expect(page.getByText("upload_id", { exact: true })).toBeVisible();
  await review(page, "reference-operation");

  await page.setViewportSize(PHONE);
  await button(page, "Routes").click();
  await field(page, "Search the routes").fill("listRunEvents");
  await visit(link(page, "GET listRunEvents"));
  await page.getByText(/forms of items/).click();
  await expect(page.getByText('type: "tool.decision"')).toBeVisible();
  expect([[...origins], refused]).toEqual([[install.url], []]);
});
