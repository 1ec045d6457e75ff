import { steps } from "@remit/testkit";
import { expect, test } from "./support/fixtures.ts";
import { button, field, runStatus } from "./support/parts.ts";
import { review } from "./support/review.ts";

test.use({
  settings: {
    REMIT_SANDBOX: "docker",
    DOCKER_HOST: `unix://${import.meta.dirname}/absent.sock`,
    REMIT_SANDBOX_IMAGES: "python=example.com/python:3,rust=example.com/rust:1",
  },
});

test("an agent's image is picked from the operator's list, and a run says when Docker is away", async ({
  page,
  org,
  startRun,
}) => {
  const run = await startRun(steps([]), { agent: "image: python" });
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(runStatus(page)).toHaveText("Failed");
  await expect(page.getByRole("main")).toContainText(/Docker does not answer.*Start Docker/);
  await review(page, "no-engine");

  await page.goto(`${org.url}/agents/fixer`);
  await button(page, "Edit").click();
  await expect(field(page, "Image").getByRole("option")).toHaveText(["Remit’s own", "python", "rust"]);
  await expect(field(page, "Image")).toHaveValue("python");
  await field(page, "Image").selectOption("rust");
  await field(page, "Image").scrollIntoViewIfNeeded();
  await review(page, "image-picker");
  await button(page, "Publish version").click();
  await expect(page.getByRole("definition").filter({ hasText: "rust" })).toBeVisible();
  await review(page, "agent-image");

  await button(page, "Edit").click();
  await field(page, "Image").selectOption("Remit’s own");
  await button(page, "Publish version").click();
  await expect(page.getByRole("button", { name: "Version 3" })).toBeVisible();
  const { items } = await org.api.call("listAgentVersions", { name: "fixer" });
  expect(items.map(({ document }) => document.image)).toEqual([undefined, "rust", "python"]);
});
