import { expect, secret, test } from "./support/fixtures.ts";
import { alert, button, confirm, dialog, field, fill, link, visit } from "./support/parts.ts";
import { review } from "./support/review.ts";

test("a connection keeps its models through a new key and a new address, and shows no secret", async ({
  page,
  org,
  model,
}) => {
  const stored = async () => (await org.api.call("listConnections", {})).items[0];
  await page.goto(`${org.url}/connections`);
  await button(page, "New connection").click();
  await fill(page, { Name: "gateway", "API key": model.key, Address: model.url });
  await expect(field(page, "Team")).toHaveCount(0);
  await confirm(page, "Add connection");

  const models = { house: { id: "claude-sonnet-4-5" } };
  const headers = { "x-tenant": secret() };
  await org.api.call("saveConnection", { name: "gateway", type: "anthropic", base_url: model.url, models, headers });
  const before = await stored();
  await visit(link(page, "gateway"));
  await page.getByRole("heading", { name: "gateway" }).waitFor();
  await page.reload();
  await button(page, "Replace key").click();
  await field(page, "API key").fill(secret());
  await confirm(page, "Save key");
  expect(await stored()).toEqual({
    ...before,
    secret_set_at: expect.not.stringContaining(String(before?.secret_set_at)),
  });

  await button(page, "Change address").click();
  await fill(page, { Address: `${model.url}/v2`, "API key": model.key, "Header x-tenant": secret() });
  await confirm(page, "Save address");
  expect(await stored()).toMatchObject({ base_url: `${model.url}/v2`, models, header_names: ["x-tenant"] });
  expect(await page.content()).not.toContain(model.key);

  await org.api.call("createTeam", { slug: "platform", name: "Platform" });
  await page.goto(`${org.url}/connections`);
  await button(page, "New connection").click();
  await fill(page, { Name: "gateway", "API key": model.key, Address: model.url });
  await field(page, "Team").selectOption("Platform");
  await button(page, "Add connection").click();
  await expect(alert(page)).toHaveText("The connection name gateway is taken. Choose another.");
  await field(page, "Name").fill("theirs");
  await confirm(page, "Add connection");
  await expect(page.getByRole("listitem").filter({ hasText: "theirs" })).toContainText("Platform");
});

test("editing an agent adds a version that keeps the rest, and a viewer is told why they cannot", async ({
  page,
  org,
  model,
}) => {
  await org.api.call("saveConnection", {
    name: "gateway",
    type: "anthropic",
    base_url: model.url,
    secret: { value: model.key },
  });
  await page.goto(`${org.url}/agents`);
  await button(page, "New agent").click();
  await field(page, "Harness").selectOption("Codex");
  await expect(dialog(page)).toContainText("Codex needs an OpenAI connection");
  await field(page, "Harness").selectOption("Claude Code");
  await page.getByText("Tighter budget").click();
  await fill(page, { Name: "reviewer", Description: "Reviews changes.", Instructions: "Be brief.", "Tool calls": "0" });
  await review(page, "agent-form");
  await button(page, "Create agent").click();
  await page.getByRole("link", { name: "reviewer" }).waitFor();
  await review(page, "agents");
  await visit(page.getByRole("link", { name: "reviewer" }));
  await button(page, "Edit").click();
  await field(page, "Policy").selectOption("read-only");
  await button(page, "Publish version").click();
  await expect(page.getByRole("figure")).toContainText("name: read-only");
  const [second, first] = (await org.api.call("listAgentVersions", { name: "reviewer" })).items;
  expect(first?.document).toMatchObject({ instructions: "Be brief.", budget: { tool_calls: 0 } });
  expect(second?.document).toEqual({ ...first?.document, policy: "read-only" });
  await review(page, "agent");
  await page.getByRole("button", { name: "Version 1" }).click();
  await expect(page.getByRole("figure")).toContainText("name: standard");

  const input_schema = { type: "object", properties: { line: { type: "string" } }, required: ["line"] };
  const custom = {
    command: ["node", "agent.js"],
    tools: [{ name: "run", input_schema, actions: { shell: "line" } }],
  };
  const content = JSON.stringify({ ...second?.document, harness: "custom", custom });
  const origin = { source: "git.example.com/acme/agents", path: "reviewer.yaml", commit: "c0ffee".padEnd(40, "0") };
  await org.api.call("apply", { files: [{ name: origin.path, content, origin }] });
  await page.goto(`${org.url}/agents/reviewer`);
  await button(page, "Edit").click();
  await expect(dialog(page)).toContainText(/kept in git.*reviewer\.yaml in git\.example\.com\/acme\/agents at c0ffee/);
  await field(page, "Instructions").fill("Be thorough.");
  await review(page, "agent-custom");
  await confirm(page, "Publish version");
  const [edited] = (await org.api.call("listAgents", {})).items;
  expect(edited?.document).toMatchObject({ harness: "custom", custom, instructions: "Be thorough." });

  const viewer = await org.api.call("getViewer", {});
  const member = { ...viewer.member, grants: [{ role: "viewer", team_id: null }] };
  await page.route("**/viewer", (route) => route.fulfill({ json: { ...viewer, member } }));
  await page.reload();
  await expect(button(page, "Edit")).toHaveAccessibleDescription("You need the owner or admin role.");
  await button(page, "Edit").press("Enter");
  await expect(page.getByRole("tooltip")).toBeVisible();
  await expect(dialog(page)).toHaveCount(0);
  await visit(link(page, "Open in the editor"));
  await expect(button(page, "Review and publish")).toHaveAccessibleDescription("You need the owner or admin role.");
});
