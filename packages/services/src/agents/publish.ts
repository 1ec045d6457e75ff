import { randomUUID } from "node:crypto";
import { type AgentDocument, type AppliedResource, type Origin, RemitError, routes } from "@remit/contracts";
import { createRedactor, hashJson } from "@remit/core";
import { agents, agentVersions } from "@remit/db";
import { eq } from "drizzle-orm";
import { authorise } from "../access/scope.ts";
import { openCredential, secretsOf } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { freezeDependencies } from "../dependencies/freeze.ts";
import { freezeSurface } from "../mcp/freeze.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { policyNamed } from "../policies/read.ts";
import { applied, owningTeam } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { chooseConnections } from "../runs/choose-connections.ts";
import { freezeSkills } from "../skills/freeze.ts";
import { findAgent } from "./read.ts";

/** A version can be read by the whole team, and can never be changed. */
async function refuseOwnKey(context: Context, document: AgentDocument, connection: ConnectionRow): Promise<void> {
  const text = JSON.stringify(document);
  if (createRedactor(secretsOf(await openCredential(context, connection))).exact(text) === text) return;
  throw new RemitError(
    "invalid_document",
    `The agent holds the secret of ${connection.name}. Take it out; an agent never needs it.`,
  );
}

/** Adds a version, unless the document is that of the newest. */
export async function publishAgent(
  context: Context,
  document: AgentDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { db, caller, audit } = context;
  const { name } = document;
  const existing = await findAgent(db, name);
  const teamId = await owningTeam(context, "agents:write", document, existing && { teamId: existing.team_id });
  if (document.harness === "custom") authorise(caller, "agents:custom", teamId);
  const { model, servers, registries } = await chooseConnections(db, { teamId, memberId: caller.member.id }, document);
  freezeSurface(document, model, servers);
  freezeDependencies(document, registries, context.platform.settings);
  await freezeSkills(db, teamId, document);
  for (const connection of [model, ...servers, ...registries]) await refuseOwnKey(context, document, connection);
  await policyNamed(db, document.policy);
  const document_hash = hashJson(document);
  if (existing && hashJson(existing.document) === document_hash)
    return applied(document, existing, false, existing.version);

  const id = existing?.id ?? randomUUID();
  const version = (existing?.version ?? 0) + 1;
  if (existing) await db.update(agents).set({ teamId, version }).where(eq(agents.id, id));
  else await db.insert(agents).values({ id, name, teamId, version, ownedBy: caller.ownerId });
  await db.insert(agentVersions).values({ agentId: id, version, document, publishedBy: caller.member.id, origin });
  audit({ type: "agent.published", payload: { id, name, version, document_hash, ...(origin && { origin }) } });
  return applied(document, existing, true, version);
}

export const saveAgent = defineOperation({
  ...routes.saveAgent,
  handle(context, { create_only, ...members }) {
    const document = { kind: "Agent", ...members } as const;
    return saveResource(context, document, { createOnly: create_only }, () => publishAgent(context, document));
  },
});
