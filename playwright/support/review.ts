import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";
import { PHONE } from "./fixtures.ts";

type Results = Awaited<ReturnType<AxeBuilder["analyze"]>>;

/** Axe is large, so it is put into a document once, and only its violations are carried back. */
async function violations(page: Page, only?: string[]) {
  if (!(await page.evaluate(() => "axe" in window))) {
    await new AxeBuilder({ page }).setLegacyMode().withRules("html-has-lang").analyze();
  }
  return page.evaluate(async (runOnly) => {
    const results: Results = await (window as any).axe.run({ runOnly, resultTypes: ["violations"], selectors: false });
    return results.violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  }, only);
}

function overflowing() {
  const scrolls = (element: Element) => getComputedStyle(element).overflowX === "auto";
  return [document.documentElement, ...[...document.querySelectorAll("body *")].filter(scrolls)]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
    .map(({ outerHTML }) => outerHTML.slice(0, 200));
}

/** A page that is still taking in an answer or a new width is not judged until it has had time to settle. */
async function expectNone(find: () => Promise<string[]>, message: string) {
  await expect.configure({ soft: true }).poll(find, { message, timeout: 10_000 }).toEqual([]);
}

/**
 * Holds the page to axe in light and dark, and to a phone's width. With REMIT_PICTURES=1 it also leaves a picture of
 * each in the results.
 */
export async function review(page: Page, name: string) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  async function picture(kind: string) {
    if (process.env.REMIT_PICTURES) await page.screenshot({ path: test.info().outputPath(`${name}-${kind}.png`) });
  }
  await picture("light");
  await expectNone(() => violations(page), `${name}, light`);
  // Only colours differ in the dark.
  await page.emulateMedia({ colorScheme: "dark" });
  await picture("dark");
  await expectNone(() => violations(page, ["color-contrast", "link-in-text-block"]), `${name}, dark`);
  await page.emulateMedia({ colorScheme: "light" });

  const size = page.viewportSize() ?? PHONE;
  await page.setViewportSize(PHONE);
  await picture("phone");
  await expectNone(() => page.evaluate(overflowing), `${name}, on a phone`);
  await page.setViewportSize(size);
}
