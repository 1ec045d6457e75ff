import {
  type AppliedResource,
  type PruneScope,
  RemitError,
  type ResourceDocument,
  ResourceKind,
} from "@remit/contracts";
import { can, isReadFromFolder } from "@remit/core";
import { agents, agentVersions, repositories } from "@remit/db";
import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { bearsOnProduction, requireSecondFactor } from "../access/production.ts";
import { authorise } from "../access/scope.ts";
import { namesConnection, namesPolicy, namesSkill, NEWEST_OF_AGENT } from "../agents/versions.ts";
import type { Context } from "../operation/define.ts";
import { readOrganisation } from "../organisations/read.ts";
import { triggerNaming } from "../triggers/rows.ts";
import { findHeads, type Head, KINDS, readableOf, updateHead } from "./kinds.ts";
import { lockResources } from "./ownership.ts";

/** A file that applying the folder would not have read, such as a JSON one, is not missing from it. */
function cameFrom({ managedBy }: Head, { source, path }: PruneScope): boolean {
  if (managedBy?.source !== source) return false;
  const folder = path === "" ? "" : path.replace(/\/?$/, "/");
  return (
    managedBy.path === path ||
    (managedBy.path.startsWith(folder) && isReadFromFolder(managedBy.path.slice(folder.length)))
  );
}

/** What was last applied from these places and is no longer there. Each comes before those that it uses. */
export async function findGone(
  { db, caller }: Context,
  scopes: readonly PruneScope[],
  kept: readonly ResourceDocument[],
): Promise<Head[]> {
  if (scopes.length === 0) return [];
  await lockResources(db);
  const gone: Head[] = [];
  for (const kind of ResourceKind.options.toReversed()) {
    const { table } = KINDS[kind];
    const sources = inArray(
      sql`${table.managedBy} ->> 'source'`,
      scopes.map(({ source }) => source),
    );
    const names = new Set(kept.filter((document) => document.kind === kind).map(({ name }) => name));
    const heads = await findHeads(db, kind, and(readableOf(caller, kind), isNull(table.archivedAt), sources));
    gone.push(...heads.filter((head) => !names.has(head.name) && scopes.some((scope) => cameFrom(head, scope))));
  }
  return gone;
}

async function whyInUse({ db, caller }: Context, { kind, id, name }: Head): Promise<string | null> {
  const trigger = await triggerNaming(db, kind, name);
  if (trigger) {
    const user = can(caller.grants, "triggers:read", trigger.teamId)
      ? `the trigger ${trigger.name}`
      : "another team's trigger";
    return `${user} uses it. Change or remove that trigger first`;
  }
  if (kind !== "Policy" && kind !== "Connection" && kind !== "Skill") return null;
  if (kind === "Policy" && (await readOrganisation(db)).baseline_policy === name) {
    return "it is the organisation's baseline. Choose another baseline first";
  }
  const naming = {
    Policy: namesPolicy(name),
    Connection: namesConnection(name),
    Skill: namesSkill(name),
  }[kind];
  const [user] = await db
    .select({ name: agents.name, teamId: agents.teamId })
    .from(agents)
    .innerJoin(agentVersions, NEWEST_OF_AGENT)
    .where(and(isNull(agents.archivedAt), naming))
    .limit(1);
  if (!user) {
    const fetched = and(eq(repositories.connectionId, id), isNull(repositories.archivedAt));
    const [repository] = await db.select({ id: repositories.id }).from(repositories).where(fetched).limit(1);
    return repository ? "a repository names it. Change or remove that first" : null;
  }
  return `${can(caller.grants, "agents:read", user.teamId) ? `the agent ${user.name}` : "another team's agent"} uses it. Change or remove that agent first`;
}

/** Its history and its live runs stay as they are. No new run can use it until it is applied again. */
export async function archive(context: Context, head: Head): Promise<AppliedResource> {
  const { db, caller, audit } = context;
  const { kind, id, name, teamId, version } = head;
  authorise(caller, KINDS[kind].write, teamId ?? undefined);
  const use = await whyInUse(context, head);
  if (use) throw new RemitError("conflict", `Nothing was applied. ${kind} ${name} cannot be archived: ${use}.`);
  if (await bearsOnProduction(db, kind, name))
    requireSecondFactor(caller, `Archiving the production ${kind.toLowerCase()} ${name}`);
  await updateHead(db, head, { archivedAt: new Date() });
  audit({ type: "resource.archived", payload: { kind, id, name } });
  return { kind, name, change: "archived", version };
}
