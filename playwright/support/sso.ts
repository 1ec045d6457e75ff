import type { Page } from "@playwright/test";
import { createClient } from "@remit/contracts";
import type { IdentityProvider } from "@remit/testkit/identity";
import { button, field } from "./parts.ts";
import { asBrowser, authAs } from "./people.ts";

export const SSO = "Continue with single sign-on";

export function person(email: string, name: string, groups: string[] = []) {
  return { email, email_verified: true, name, groups };
}

export async function atProvider(page: Page, provider: IdentityProvider, login: string) {
  await page.waitForURL(`${provider.issuer}/**`);
  await field(page, "Login").fill(login);
  await button(page, "Sign in").click();
  await page.waitForURL((url) => url.origin !== provider.issuer);
}

/** Through the API, for the tests that are about what comes after. */
export async function activate(
  page: Page,
  url: string,
  org: { slug: string; email: string },
  start: (uri: string) => Promise<IdentityProvider>,
) {
  const owner = createClient({ ...asBrowser(page, url), org: org.slug });
  const provider = await start((await owner.call("getSso", {})).redirect_uri);
  provider.people.set("owner", person(org.email, "Owner"));
  await owner.call("saveSsoDraft", provider.settings);
  const { location } = await authAs(page, url, "startSso", { org: org.slug, intent: "test" });
  await page.request.get(await provider.signIn(location, "owner"), { maxRedirects: 0 });
  await owner.call("activateSso", {});
  return { provider, owner };
}
