import { randomUUID } from "node:crypto";
import type { Grant } from "@remit/contracts";
import { members, roleGrants, type Tenant } from "@remit/db";
import type { PeoplePlatform } from "@remit/services";

/** Follows a one-time sign-in link, and gives the headers that a browser would then send. */
export async function followSignInLink(
  { identity, settings }: PeoplePlatform,
  link: string,
): Promise<Record<string, string>> {
  const cookies = (await identity.handle(new Request(link))).headers.getSetCookie();
  return { cookie: cookies.map((cookie) => cookie.split(";")[0]).join("; "), origin: settings.publicUrl };
}

/** Adds a member with these roles, and signs them in. */
export async function addSignedInMember(
  platform: PeoplePlatform,
  tenant: Tenant,
  grants: readonly Grant[],
): Promise<{ id: string; headers: Record<string, string> }> {
  const id = randomUUID();
  const user = await platform.identity.createUser(`member-${id.slice(0, 8)}@example.com`);
  await platform.database.withTenant(tenant, async (db) => {
    await db.insert(members).values({ id, userId: user.id, name: user.name, email: user.email });
    for (const { role, team_id } of grants) await db.insert(roleGrants).values({ memberId: id, role, teamId: team_id });
  });
  return { id, headers: await followSignInLink(platform, await platform.identity.signInLink(user, "/")) };
}
