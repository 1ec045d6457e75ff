import { randomUUID } from "node:crypto";
import { type AppliedResource, type Origin, RemitError, routes, type TriggerDocument } from "@remit/contracts";
import { hashJson, nextTime, triggerFaults } from "@remit/core";
import { receipts, triggers } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { bearsOnProduction } from "../access/production.ts";
import { authorise } from "../access/scope.ts";
import { countRows } from "../operation/count.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { applied } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { takeOwnership } from "./owner.ts";
import { agentOf, checkReferences } from "./references.ts";
import type { TriggerRow } from "./rows.ts";
import { chooseSecret, openTriggerSecret, sealTriggerSecret } from "./secret.ts";

const MOST_TRIGGERS = 1000;
const NO_CREDENTIAL = {
  sealed: null,
  tokenHash: null,
  tokenExpiresAt: null,
  credentialSetAt: null,
  credentialSetBy: null,
};

/** A time that has come and not yet been acted on survives a change to anything but the schedule. */
function dueAfterSaving({ type, cron, timezone }: TriggerDocument, before: TriggerRow | undefined): Date | null {
  if (type !== "schedule" || before?.pausedAt) return null;
  const same = before?.archivedAt === null && before.settings.cron === cron && before.settings.timezone === timezone;
  return (same && before.dueAt) || nextTime({ cron, timezone }, new Date());
}

export async function storeTrigger(
  context: Context,
  document: TriggerDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { db, caller, audit } = context;
  const { kind: _kind, version: _version, team: _team, secret: given, name, ...settings } = document;
  const [existing] = await db.select().from(triggers).where(eq(triggers.name, name));
  authorise(caller, "triggers:write", existing?.teamId);
  const agent = await agentOf(context, document);
  const teamId = agent.team_id;
  authorise(caller, "triggers:write", teamId);
  const connectionId = await checkReferences(context, agent, document);

  // A credential lasts only while its trigger stays in use, as the same type, on the same team.
  const kept =
    existing?.type === settings.type && existing.teamId === teamId && !existing.archivedAt ? existing : undefined;
  const before = kept ? await openTriggerSecret(context, kept) : "";
  const secret = settings.type === "webhook" ? chooseSecret(document, before) : "";
  const settings_hash = hashJson(settings);
  const secret_changed = secret !== before;
  if (kept && !secret_changed && hashJson(kept.settings) === settings_hash) return applied(document, kept, false, null);
  if (existing?.archivedAt !== null && (await countRows(db, triggers, isNull(triggers.archivedAt))) >= MOST_TRIGGERS) {
    throw new RemitError("too_large", `An organisation has at most ${MOST_TRIGGERS} triggers. Archive one first.`);
  }

  const id = existing?.id ?? randomUUID();
  const { ownedBy } = await takeOwnership(context, teamId);
  const values = {
    teamId,
    ownedBy,
    type: settings.type,
    settings,
    connectionId,
    production: false,
    dueAt: dueAfterSaving(document, existing),
    ...(!kept && NO_CREDENTIAL),
    ...(secret_changed && {
      sealed: await sealTriggerSecret(context, id, secret),
      credentialSetAt: new Date(),
      credentialSetBy: ownedBy,
    }),
  };
  if (existing) await db.update(triggers).set(values).where(eq(triggers.id, id));
  else await db.insert(triggers).values({ id, name, ...values });
  // It is judged as it now stands. `saveResource` asks for the second factor.
  if (await bearsOnProduction(db, "Trigger", name))
    await db.update(triggers).set({ production: true }).where(eq(triggers.id, id));
  // The others go with their runs, which stay with the old team.
  if (existing && existing.teamId !== teamId)
    await db.delete(receipts).where(and(eq(receipts.triggerId, id), isNull(receipts.runId)));
  const saved = { id, name, type: settings.type, agent: agent.name, owner: ownedBy, settings_hash, secret_changed };
  audit({ type: "trigger.saved", payload: { ...saved, ...(origin && { origin }) } });
  return { ...applied(document, existing, true, null), ...(secret_changed && !given && { secret }) };
}

export const saveTrigger = defineOperation({
  ...routes.saveTrigger,
  handle(context, { create_only: createOnly, ...members }) {
    const document = { kind: "Trigger", ...members } as const;
    const [fault] = triggerFaults(document);
    if (fault) throw new RemitError("invalid_document", `The trigger's ${fault.message}.`);
    return saveResource(context, document, { createOnly }, () => storeTrigger(context, document));
  },
});
