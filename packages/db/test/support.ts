import { randomBytes, randomUUID } from "node:crypto";
import postgres from "postgres";
import { afterAll } from "vitest";
import { assumeTenant, openDatabase, organisations, provisionDatabase, teams } from "../src/index.ts";

export async function createTestDatabase() {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const options = { adminUrl: process.env.REMIT_TEST_DATABASE_URL!, password: name, name };
  const urls = await provisionDatabase(options);
  const adminUrl = Object.assign(new URL(options.adminUrl), { pathname: `/${name}` }).href;
  const [admin, app, auth] = [adminUrl, urls.appUrl, urls.authUrl].map((url) =>
    postgres(url, { max: 1, onnotice: () => {} }),
  );
  const database = await openDatabase(urls.appUrl);
  afterAll(() => Promise.all([database.close(), admin!.end(), app!.end(), auth!.end()]));

  async function createTenant() {
    const tenant = assumeTenant(randomUUID());
    const teamId = randomUUID();
    await database.withTenant(tenant, async (db) => {
      await db.insert(organisations).values({ id: tenant.orgId, slug: tenant.orgId, name: "Example" });
      await db.insert(teams).values({ id: teamId, slug: "default", name: "Default" });
    });
    return { ...tenant, teamId };
  }

  return { ...urls, options, adminUrl, admin: admin!, app: app!, auth: auth!, database, createTenant };
}
