import { type Actor, triggerIdOf } from "@remit/contracts";
import { agents, invitations, members, repositories, teams, type TenantDb, tokens, triggers } from "@remit/db";
import { type AnyColumn, type SQL, sql } from "drizzle-orm";

/** Today's names for the ids in some events. */
export interface Names {
  /** A member, team, agent, repository, trigger or token, or whom an invitation was for. */
  of(this: void, id: string): string;
  actor(actor: Actor): string;
}

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

const SYSTEM = new Map([
  ["operator", "The operator"],
  ["clock", "Remit's clock"],
  ["gateway", "Remit's gateway"],
  ["worker", "Remit's worker"],
  ["responder", "Remit's incident response"],
  ["outsider", "Someone who is not a member"],
  ["provider", "The identity provider"],
]);

function personName({ name, email, account }: { name: string; email: string; account: string }): string {
  if (account === "service") return `${name} (service token)`;
  // Two people can have one name, and anyone can choose theirs.
  return name === email ? email : `${name} (${email})`;
}

export async function readNames(db: TenantDb, events: { actor: Actor; payload: unknown }[]): Promise<Names> {
  const ids = new Set(JSON.stringify(events.map(({ actor, payload }) => [actor, payload])).match(UUID));
  // One parameter, however many ids there are.
  const mentioned = (id: AnyColumn): SQL => sql`${id} = any(${`{${[...ids].join(",")}}`}::uuid[])`;
  const people = await db.select().from(members).where(mentioned(members.id));
  const used = await db.select().from(tokens).where(mentioned(tokens.id));
  const named = [
    ...people.map((row) => ({ id: row.id, name: personName(row) })),
    ...used,
    ...(await db.select({ id: triggers.id, name: triggers.name }).from(triggers).where(mentioned(triggers.id))),
    ...(await db.select({ id: teams.id, name: teams.slug }).from(teams).where(mentioned(teams.id))),
    ...(await db.select({ id: agents.id, name: agents.name }).from(agents).where(mentioned(agents.id))),
    ...(await db
      .select({ id: repositories.id, name: repositories.name })
      .from(repositories)
      .where(mentioned(repositories.id))),
    ...(await db
      .select({ id: invitations.id, name: invitations.email })
      .from(invitations)
      .where(mentioned(invitations.id))),
  ];
  const names = new Map(named.map(({ id, name }) => [id, name]));
  const kinds = new Map(used.map(({ id, kind }) => [id, kind]));
  const of = (id: string): string => names.get(id) ?? id;

  return {
    of,
    actor(actor) {
      const { kind, id, on_behalf_of: member } = actor;
      const trigger = triggerIdOf(actor);
      if (trigger && member) return `The trigger ${of(trigger)}, for ${of(member)}`;
      if (kind === "system") return SYSTEM.get(id) ?? `Remit (${id})`;
      if (kind === "member") return of(id);
      if (kind === "run") return `Run ${id}`;
      if (kinds.get(id) === "scim") return `${of(id)} (SCIM token)`;
      if (kinds.get(id) === "service" || !member) return `${of(id)} (service token)`;
      return `${of(member)}, with the token ${of(id)}`;
    },
  };
}
