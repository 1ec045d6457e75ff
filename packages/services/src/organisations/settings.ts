import { routes } from "@remit/contracts";
import { organisations, policies } from "@remit/db";
import { eq } from "drizzle-orm";
import { hasProduction, requireSecondFactor } from "../access/production.ts";
import { defineOperation } from "../operation/define.ts";
import { policyNamed } from "../policies/read.ts";
import { lockResources } from "../resources/ownership.ts";
import { findProvider } from "../sso/providers.ts";
import { readOrganisation } from "./read.ts";
import { visibleTeams } from "./teams.ts";

export const getViewer = defineOperation({
  ...routes.getViewer,
  handle: async (context) => ({
    organisation: await readOrganisation(context.db),
    member: context.caller.member,
    teams: await visibleTeams(context),
    sample_available: context.platform.settings.sampleDir !== undefined,
    images: [...context.platform.settings.images.keys()],
    sso: (await findProvider(context.db, "active"))
      ? { required: context.caller.organisation.ssoRequired, signed_in: context.caller.throughProvider }
      : null,
  }),
});

export const changeSettings = defineOperation({
  ...routes.changeSettings,
  async handle({ db, audit, caller }, changes) {
    await lockResources(db);
    const before = await readOrganisation(db);
    if (changes.name !== undefined) await db.update(organisations).set({ name: changes.name });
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
    if (baseline_policy !== before.baseline_policy && (await hasProduction(db))) {
      requireSecondFactor(caller, "Changing the baseline, which production runs under,");
    }
    audit({
      type: "org.settings_changed",
      payload: { allow_new_repositories, baseline_policy, ...(changes.name && { name: changes.name }) },
    });
    return organisation;
  },
});
