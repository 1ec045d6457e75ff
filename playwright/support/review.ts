import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";
import { PHONE } from "./fixtures.ts";

async function violations(page: Page) {
  const found = (
    await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze()
  ).violations;
  return found.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

function overflowing() {
  const scrolls = (element: Element) => getComputedStyle(element).overflowX === "auto";
  return [document.documentElement, ...[...document.querySelectorAll("body *")].filter(scrolls)]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
    .map(({ outerHTML }) => outerHTML.slice(0, 200));
}

/** Holds the page to axe in light and dark and to a phone's width, and leaves a picture of each in the results. */
export async function review(page: Page, name: string) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const picture = (kind: string) => page.screenshot({ path: test.info().outputPath(`${name}-${kind}.png`) });
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await picture(colorScheme);
    expect.soft(await violations(page), `${name}, ${colorScheme}`).toEqual([]);
  }
  const size = page.viewportSize() ?? PHONE;
  await page.setViewportSize(PHONE);
  await picture("phone");
  expect.soft(await page.evaluate(overflowing), `${name}, on a phone`).toEqual([]);
  await page.setViewportSize(size);
}
