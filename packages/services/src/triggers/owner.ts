import { type Member, type Permission, RemitError, triggerActor } from "@remit/contracts";
import { can, withNeeds } from "@remit/core";
import { type TenantDb, triggers } from "@remit/db";
import { eq } from "drizzle-orm";
import type { Proved } from "../access/caller.ts";
import { requireSecondFactor } from "../access/production.ts";
import { authorise, only } from "../access/scope.ts";
import { tenantOfSweep } from "../access/tenants.ts";
import { holdOwner } from "../members/locks.ts";
import { memberWithId } from "../members/read.ts";
import type { Context } from "../operation/define.ts";
import { organisationRow } from "../organisations/read.ts";
import type { TriggerRow } from "./rows.ts";

/** A github trigger registers the repositories that it meets. */
function borrowedBy({ type }: TriggerRow): Permission[] {
  return withNeeds(["runs:create", "runs:cancel", ...(type === "github" ? (["repositories:write"] as const) : [])]);
}

/** A trigger has the little that it needs of what its owner may do today, and only on its own team. */
export async function asTrigger(db: TenantDb, row: TriggerRow): Promise<Proved> {
  const member = await memberWithId(db, row.ownedBy);
  const permissions = borrowedBy(row).filter((one) => member.active && can(member.grants, one, row.teamId));
  return {
    tenant: tenantOfSweep({ org_id: db.orgId }),
    actor: triggerActor(row.id, member.id),
    triggerId: row.id,
    member,
    grants: [{ role: "trigger", team_id: row.teamId, permissions }],
    organisation: await organisationRow(db),
    personId: member.id,
    ownerId: member.id,
    steppedUp: row.production,
    throughProvider: false,
  };
}

export function whyCannotOwn({ name, active, grants }: Member, teamId: string): string | null {
  if (!active) return `${name} has been removed.`;
  return can(grants, "runs:create", teamId) ? null : `${name} may not start runs on the trigger's team.`;
}

/**
 * Whoever decides what a trigger does, or who can call it, answers for its runs. Otherwise they could start runs in
 * another's name, and then approve them.
 */
export async function takeOwnership(context: Context, teamId: string): Promise<{ ownedBy: string }> {
  const { db, caller } = context;
  authorise(caller, "triggers:write", teamId);
  authorise(caller, "runs:create", teamId);
  await holdOwner(context);
  const why = whyCannotOwn(await memberWithId(db, caller.ownerId), teamId);
  if (why) throw new RemitError("forbidden", `The trigger would belong to the owner of this token. ${why}`);
  return { ownedBy: caller.ownerId };
}

export async function requireMayOwn({ db, caller }: Context, id: string, heir: Member): Promise<void> {
  const { name, teamId, production } = only(await db.select().from(triggers).where(eq(triggers.id, id)));
  authorise(caller, "triggers:write", teamId);
  if (production) requireSecondFactor(caller, `Reassigning ${name}, which starts a production agent,`);
  const why = whyCannotOwn(heir, teamId);
  if (why) throw new RemitError("conflict", `The trigger ${name} cannot be reassigned. ${why}`);
}
