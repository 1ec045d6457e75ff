import { RemitError, routes, type Team } from "@remit/contracts";
import { teams } from "@remit/db";
import { visible } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";

export const FIRST_TEAM = { slug: "default", name: "Default" };
const COLUMNS = { id: teams.id, slug: teams.slug, name: teams.name };

export async function addTeam({ db, audit }: Work, values: Omit<Team, "id">): Promise<Team> {
  const [team] = await db.insert(teams).values(values).onConflictDoNothing().returning(COLUMNS);
  if (!team) throw new RemitError("conflict", `There is already a team ${values.slug}.`);
  audit({ type: "team.created", payload: { id: team.id, slug: team.slug } });
  return team;
}

export function visibleTeams({ db, caller }: Context): Promise<Team[]> {
  return db
    .select(COLUMNS)
    .from(teams)
    .where(visible(caller, "org:read", teams.id))
    .orderBy(teams.slug);
}

export const createTeam = defineOperation({ ...routes.createTeam, handle: addTeam });
