import { type Permission, RemitError, routes } from "@remit/contracts";
import { connections, repositories, runs, teams } from "@remit/db";
import { and, eq, inArray, isNull } from "drizzle-orm";
import { bearsOnProduction, requireSecondFactor } from "../access/production.ts";
import { authorise, found } from "../access/scope.ts";
import { readableConnection } from "../connections/access.ts";
import { lockDigest } from "../digest/cursor.ts";
import { keyRuns } from "../digest/runs.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { lockRun, readable } from "../runs/rows.ts";
import { readableOf } from "./kinds.ts";
import { lockResources } from "./ownership.ts";

const TABLES = { Run: runs, Connection: connections, Repository: repositories };

interface Shareable {
  kind: keyof typeof TABLES;
  id: string;
  name: string;
  teamId: string;
}

/** Only the owning team shares. A team that was shared with cannot pass it on. */
async function share(
  { db, caller, audit }: Context,
  right: Permission,
  { kind, id, name, teamId }: Shareable,
  wanted: string[],
): Promise<{ shared_with: string[] }> {
  authorise(caller, right, teamId);
  const team_ids = [...new Set(wanted)].filter((one) => one !== teamId).sort();
  const known = await db.select({ id: teams.id }).from(teams).where(inArray(teams.id, team_ids));
  if (known.length < team_ids.length) throw new RemitError("unknown_reference", "There is no such team.");
  if (kind === "Connection" && (await bearsOnProduction(db, kind, name))) {
    requireSecondFactor(caller, `Sharing ${name}, which production uses,`);
  }
  await db.update(TABLES[kind]).set({ sharedWith: team_ids }).where(eq(TABLES[kind].id, id));
  audit({ type: "resource.shared", payload: { kind, id, name, team_ids } });
  return { shared_with: team_ids };
}

async function named({ db, caller }: Context, kind: "Connection" | "Repository", name: string): Promise<Shareable> {
  const table = TABLES[kind];
  await lockResources(db);
  const where = and(eq(table.name, name), isNull(table.archivedAt), readableOf(caller, kind));
  const row = found(
    await db.select({ id: table.id, teamId: table.teamId }).from(table).where(where),
    `${kind.toLowerCase()} ${name}`,
  );
  return { kind, name, ...row };
}

export const shareRun = defineOperation({
  ...routes.shareRun,
  async handle(context, { run_id, team_ids }) {
    const { db } = context;
    const { id, teamId, finishedAt } = await lockRun(db, run_id, readable(context));
    const shared = await share(context, "runs:create", { kind: "Run", id, name: id, teamId }, team_ids);
    if (finishedAt) {
      await lockDigest(db);
      await keyRuns(db, [id]);
    }
    return shared;
  },
});

export const shareConnection = defineOperation({
  ...routes.shareConnection,
  async handle(context, { name, team_ids }) {
    const connection = await named(context, "Connection", name);
    if ((await readableConnection(context, name)).memberId) {
      throw new RemitError("conflict", `The connection ${name} is a person's own, so it cannot be shared.`);
    }
    return share(context, "connections:write", connection, team_ids);
  },
});

export const shareRepository = defineOperation({
  ...routes.shareRepository,
  handle: async (context, { name, team_ids }) =>
    share(context, "repositories:write", await named(context, "Repository", name), team_ids),
});
