import { randomUUID } from "node:crypto";
import { RemitError, Slug } from "@remit/contracts";
import { parseDocuments, STARTER_POLICIES } from "@remit/core";
import { assumeTenant, organisations } from "@remit/db";
import { systemActor, transact } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { publishPolicy } from "../policies/publish.ts";
import { addMember, type User } from "./members.ts";
import { addTeam, FIRST_TEAM } from "./teams.ts";

/** An organisation's pages are at `/<slug>`, beside these. */
const RESERVED = ["account", "api", "docs", "invite", "metrics", "setup", "sign-in", "static"];

export const NewSlug = Slug.refine((slug) => !RESERVED.includes(slug), { error: "is a name that Remit's pages use" });

export async function createOrganisation(platform: Platform, slug: string, owner: User): Promise<string> {
  const id = randomUUID();
  await transact(platform, { tenant: assumeTenant(id), actor: systemActor("operator") }, async (work) => {
    const { db, audit } = work;
    const created = await db.insert(organisations).values({ id, slug, name: slug }).onConflictDoNothing().returning();
    if (created.length === 0) throw new RemitError("conflict", `There is already an organisation ${slug}.`);
    audit({ type: "org.created", payload: { slug } });
    await platform.vault.createKey(db);
    await addTeam(work, FIRST_TEAM);
    await addMember(work, owner, [{ role: "owner", team_id: null }]);
    for (const [name, source] of Object.entries(STARTER_POLICIES)) {
      for (const policy of parseDocuments(source, name).documents) await publishPolicy(work, policy, null);
    }
  });
  return id;
}
