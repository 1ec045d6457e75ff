import { type Organisation, routes } from "@remit/contracts";
import { organisations, policies, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { policyNamed } from "../policies/read.ts";
import { lockResources } from "../resources/ownership.ts";
import { visibleTeams } from "./teams.ts";

export async function readOrganisation(db: TenantDb): Promise<Organisation> {
  const { id, slug, name, allowNewRepositories } = organisations;
  const columns = { id, slug, name, allow_new_repositories: allowNewRepositories, baseline_policy: policies.name };
  return only(await db.select(columns).from(organisations).leftJoin(policies, eq(policies.baseline, true)));
}

export const getViewer = defineOperation({
  ...routes.getViewer,
  handle: async (context) => ({
    organisation: await readOrganisation(context.db),
    member: context.caller.member,
    teams: await visibleTeams(context),
    sample_available: context.platform.settings.sampleDir !== undefined,
  }),
});

export const changeSettings = defineOperation({
  ...routes.changeSettings,
  async handle({ db, audit }, changes) {
    await lockResources(db);
    if (changes.allow_new_repositories !== undefined) {
      await db.update(organisations).set({ allowNewRepositories: changes.allow_new_repositories });
    }
    if (changes.baseline_policy !== undefined) {
      await db.update(policies).set({ baseline: false }).where(eq(policies.baseline, true));
    }
    if (changes.baseline_policy) {
      const { id } = await policyNamed(db, changes.baseline_policy);
      await db.update(policies).set({ baseline: true }).where(eq(policies.id, id));
    }
    const organisation = await readOrganisation(db);
    const { allow_new_repositories, baseline_policy } = organisation;
    audit({ type: "org.settings_changed", payload: { allow_new_repositories, baseline_policy } });
    return organisation;
  },
});
