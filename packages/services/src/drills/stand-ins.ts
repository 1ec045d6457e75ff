import { type AgentDocument, DRILL_STAND_IN, type RunSource } from "@remit/contracts";
import { agents, agentVersions, members, repositories, teams, uploads } from "@remit/db";
import { eq } from "drizzle-orm";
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

export function isDrill({ agentId }: { agentId: string }): boolean {
  return agentId === id;
}

/** Gives the team of a drill's runs, which is the organisation's oldest, and what they start from. */
export async function prepareStandIns({ db, platform }: Work): Promise<{ teamId: string; source: RunSource }> {
  const [agent] = await db.select().from(agents).where(eq(agents.id, id));
  const teamId = agent?.teamId ?? only(await db.select().from(teams).orderBy(teams.createdAt).limit(1)).id;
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
