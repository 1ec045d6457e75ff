import { type AgentDocument, DRILL_STAND_IN, type RunSource } from "@remit/contracts";
import { agents, agentVersions, members, repositories, runs, type TenantDb, uploads } from "@remit/db";
import { eq, isNull, ne } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";
import { emptyBundle } from "./bundle.ts";

const { id, name } = DRILL_STAND_IN;

const DOCUMENT: AgentDocument = {
  kind: "Agent",
  version: 1,
  name,
  harness: "custom",
  model: "scripted",
  connection: name,
  policy: name,
};

/** A condition on `runs`. No list or figure has a drill's runs. */
export const NOT_A_DRILL = ne(runs.agentId, id);

export function isDrill({ agentId }: { agentId: string }): boolean {
  return agentId === id;
}

/** A team with runs can never be deleted, so one that has some is best, and an unused one is never taken. */
async function teamInUse(db: TenantDb): Promise<string> {
  const [run] = await db.select({ teamId: runs.teamId }).from(runs).orderBy(runs.createdAt).limit(1);
  if (run) return run.teamId;
  return only(await db.select().from(agents).where(isNull(agents.archivedAt)).orderBy(agents.createdAt).limit(1))
    .teamId;
}

/** Gives the team of a drill's runs, and what they start from. There must be an active agent. */
export async function prepareStandIns({ db, platform }: Work): Promise<{ teamId: string; source: RunSource }> {
  const [agent] = await db.select().from(agents).where(eq(agents.id, id));
  const teamId = agent?.teamId ?? (await teamInUse(db));
  if (!agent) {
    const archived = { id, name, teamId, archivedAt: new Date() };
    await db.insert(members).values({ id, name, email: "", account: "service", active: false });
    await db.insert(repositories).values(archived);
    await db.insert(agents).values({ ...archived, version: 1 });
    await db.insert(agentVersions).values({ agentId: id, version: 1, document: DOCUMENT });
  }
  await takeTurn(db, "storage");
  const blob = await platform.blobs.put(db, [emptyBundle()]);
  const upload = only(
    await db
      .insert(uploads)
      .values({ memberId: id, ...blob })
      .returning(),
  );
  return {
    teamId,
    source: { kind: "upload", repository_id: id, upload_id: upload.id, sha256: blob.sha256, ref: null },
  };
}
