import { type Grant, RemitError } from "@remit/contracts";
import { isBuiltIn } from "@remit/core";
import { customRoles, teams, type TenantDb } from "@remit/db";

/** Checks that each grant's role and team exist, and fills in what a custom role gives. */
export async function resolveGrants(db: TenantDb, grants: readonly Grant[]): Promise<Grant[]> {
  const roles = await db.select().from(customRoles);
  const teamIds = new Set((await db.select({ id: teams.id }).from(teams)).map(({ id }) => id));
  return grants.map(({ role, team_id }) => {
    if (team_id !== null && !teamIds.has(team_id)) throw new RemitError("unknown_reference", "There is no such team.");
    if (role === "owner" && team_id !== null) {
      throw new RemitError("invalid_input", "An owner owns the whole organisation. On a team, grant admin.");
    }
    if (isBuiltIn(role)) return { role, team_id };
    const custom = roles.find(({ name }) => name === role);
    if (!custom)
      throw new RemitError("unknown_reference", `There is no role ${role}. \`remit roles list\` shows them.`);
    return { role, team_id, permissions: custom.permissions };
  });
}
