import { RemitError, type ResourceKind, triggerIdOf } from "@remit/contracts";
import { agents, agentVersions, connections, policies, repositories, type TenantDb, triggers } from "@remit/db";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { inDocument, namesConnection, namesPolicy, namesSkill, NEWEST_OF_AGENT } from "../agents/versions.ts";
import { STEP_UP_MINUTES } from "../auth/sessions.ts";
import { connectionWithId } from "../connections/rows.ts";
import { connectionToFetch } from "../repositories/connection.ts";
import type { TriggerRow } from "../triggers/rows.ts";
import type { Caller } from "./caller.ts";

/** `what` begins a sentence, as in "Starting the production agent fixer". */
export function requireSecondFactor({ steppedUp, actor, member }: Caller, what: string): void {
  if (steppedUp) return;
  if (triggerIdOf(actor)) {
    const fix =
      "It, or a connection that it uses, became production after the trigger was saved. Pause and resume the trigger with one.";
    throw new RemitError("forbidden", `${what} needs a second factor. ${fix}`);
  }
  if (actor.kind === "member") {
    throw new RemitError(
      "second_factor_required",
      `${what} needs a second factor from the last ${STEP_UP_MINUTES} minutes.`,
    );
  }
  const token =
    member.account === "service" ? "This service token was not granted production" : "A personal token has none";
  const fix = "Use the dashboard, or a service token that was granted production.";
  throw new RemitError("forbidden", `${what} needs a second factor. ${token}. ${fix}`);
}

/** An agent is production if it is marked so, or if one of its connections is. */
async function anyProductionAgent(db: TenantDb, where?: SQL): Promise<boolean> {
  const rows = await db
    .select({ id: agents.id })
    .from(agents)
    .innerJoin(agentVersions, NEWEST_OF_AGENT)
    .leftJoin(connections, namesConnection(connections.name))
    .where(and(where, sql`(${inDocument("production")} = 'true' or ${connections.production})`))
    .limit(1);
  return rows.length > 0;
}

export function isProductionAgent(db: TenantDb, id: string): Promise<boolean> {
  return anyProductionAgent(db, eq(agents.id, id));
}

export function hasProduction(db: TenantDb): Promise<boolean> {
  return anyProductionAgent(db, isNull(agents.archivedAt));
}

/** A run is production too if the connection that fetches its repository is, though its agent may not name that. */
async function fetchesWithProduction(db: TenantDb, { connectionId, teamId, settings }: TriggerRow): Promise<boolean> {
  if (connectionId) return (await connectionWithId(db, connectionId)).production;
  const [repository] = await db
    .select()
    .from(repositories)
    .where(eq(repositories.name, settings.repository ?? ""));
  if (!repository?.url) return false;
  // A connection that cannot be used starts no run.
  const fetching = await connectionToFetch(db, teamId, repository, repository.url, []).catch((error: unknown) =>
    error instanceof RemitError ? undefined : Promise.reject(error),
  );
  return fetching?.production ?? false;
}

/** Whether changing this resource, as it stands, changes what production does. */
export async function bearsOnProduction(db: TenantDb, kind: ResourceKind, name: string): Promise<boolean> {
  const usedBy = (naming: SQL): Promise<boolean> => anyProductionAgent(db, and(isNull(agents.archivedAt), naming));
  if (kind === "Agent") return anyProductionAgent(db, eq(agents.name, name));
  if (kind === "Connection") {
    const [row] = await db
      .select({ production: connections.production })
      .from(connections)
      .where(eq(connections.name, name));
    return row?.production || usedBy(namesConnection(name));
  }
  if (kind === "Trigger") {
    const [row] = await db.select().from(triggers).where(eq(triggers.name, name));
    if (!row) return false;
    return (await anyProductionAgent(db, eq(agents.name, row.settings.agent))) || fetchesWithProduction(db, row);
  }
  if (kind === "Skill") return usedBy(namesSkill(name));
  if (kind === "Repository" || kind === "Webhook") return false;
  const [policy] = await db.select({ baseline: policies.baseline }).from(policies).where(eq(policies.name, name));
  return policy?.baseline ? hasProduction(db) : usedBy(namesPolicy(name));
}
