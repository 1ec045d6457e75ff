import { expect, type Locator, type Page } from "@playwright/test";

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const link = (page: Page, name: string) => page.getByRole("link", { name });
export const radio = (page: Page, name: string) => page.getByRole("radio", { name });
export const dialog = (page: Page) => page.getByRole("dialog");
export const tab = (page: Page, name: string) => page.getByRole("tab", { name });
export const runStatus = (page: Page) => page.getByRole("status", { name: "Run status" });
export const inspector = (page: Page) => page.getByRole("region", { name: "Inspector" });
export const timeline = (page: Page) => page.getByRole("region", { name: "Timeline" });
export const call = (page: Page, text: string) => timeline(page).getByRole("button").filter({ hasText: text });
export const alert = (page: Page) => page.locator("main, [role=dialog]").getByRole("alert");

export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const row = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });
export const heading = (page: Page, name: string) => page.getByRole("heading", { name, exact: true });
export const checkbox = (page: Page, name: string) => page.getByRole("checkbox", { name, exact: true });
export const shown = (page: Page, name: string) =>
  page.getByRole("group", { name, exact: true }).locator("pre").innerText();

export async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

export async function confirm(page: Page, verb: string) {
  await button(page, verb).click();
  await expect(dialog(page)).toHaveCount(0);
}

/** Follows a link, and waits to arrive, or the next locator could match something on the page being left. */
export async function visit(target: Locator) {
  const page = target.page();
  const href = await target.getAttribute("href");
  const from = new URL(page.url());
  const part = new URL(href ?? "", from).pathname === from.pathname ? "search" : "pathname";
  await target.click();
  await expect(page).toHaveURL((url) => url[part] !== from[part]);
}

export async function openFromInbox(page: Page, orgUrl: string, text: string) {
  await page.goto(`${orgUrl}/approvals?whose=all`);
  await visit(page.getByRole("link").filter({ hasText: text }));
  await button(page, "Approve").waitFor();
}
