import { type Cap, CapScope, RemitError, routes } from "@remit/contracts";
import { usdToNano } from "@remit/core";
import { agents, caps, teams, type TenantDb } from "@remit/db";
import { and, eq, isNull, or, sql } from "drizzle-orm";
import { found, visible } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { readOrganisation } from "../organisations/read.ts";
import { monthStart } from "./month.ts";
import { isWarning, readStanding, recordWarnings } from "./standing.ts";

export async function viewCaps({ db, caller }: Context): Promise<{ items: Cap[] }> {
  const ofTeam = visible(caller, "runs:read", sql`coalesce(${teams.id}, ${agents.teamId})`);
  const seen = and(isNull(agents.archivedAt), ofTeam && or(eq(caps.scope, "organisation"), ofTeam));
  const { slug } = await readOrganisation(db);
  const items = (await readStanding(db, seen)).map((cap): Cap => ({
    scope: cap.scope,
    name: cap.name ?? slug,
    limit_nano_usd: cap.limit,
    spent_nano_usd: cap.spent,
    state: cap.spent >= cap.limit ? "reached" : isWarning(cap) ? "warning" : "ok",
    resets_at: monthStart(1).toISOString(),
  }));
  const rank = ({ scope }: Cap): number => CapScope.options.indexOf(scope);
  return { items: items.sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name)) };
}

async function subjectOf(db: TenantDb, team?: string, agent?: string): Promise<{ scope: CapScope; id: string }> {
  if (team && agent) throw new RemitError("invalid_input", "A cap is on a team or on an agent. Name only one.");
  if (team)
    return { scope: "team", id: found(await db.select().from(teams).where(eq(teams.slug, team)), `team ${team}`).id };
  if (!agent) return { scope: "organisation", id: db.orgId };
  return {
    scope: "agent",
    id: found(await db.select().from(agents).where(eq(agents.name, agent)), `agent ${agent}`).id,
  };
}

export const listCaps = defineOperation({ ...routes.listCaps, handle: viewCaps });

export const setCap = defineOperation({
  ...routes.setCap,
  async handle(context, { team, agent, monthly_usd }) {
    const { db, audit } = context;
    const { scope, id } = await subjectOf(db, team, agent);
    const limit = monthly_usd === null ? null : usdToNano(monthly_usd);
    const theCap = eq(caps.subjectId, id);
    const [before] = await db.select().from(caps).where(theCap).for("update");
    if ((before?.limitNanoUsd ?? null) === limit) return viewCaps(context);

    if (limit === null) await db.delete(caps).where(theCap);
    else {
      const set = { limitNanoUsd: limit, warnedIn: null };
      await db
        .insert(caps)
        .values({ subjectId: id, scope, ...set })
        .onConflictDoUpdate({ target: [caps.orgId, caps.subjectId], set });
    }
    audit({ type: "cap.set", payload: { scope, id, limit_nano_usd: limit } });
    await recordWarnings(context, theCap);
    return viewCaps(context);
  },
});
