import { type OwnedThing, RemitError, routes } from "@remit/contracts";
import {
  agents,
  connections,
  members,
  repositories,
  skills,
  type TenantDb,
  tokens,
  triggers,
  webhooks,
} from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { authorise, visible } from "../access/scope.ts";
import type { Caller } from "../access/caller.ts";
import { defineOperation } from "../operation/define.ts";
import { unrevoked } from "../tokens/list.ts";
import { requireMayOwn } from "../triggers/owner.ts";
import { requireMayOwnWebhook } from "../webhooks/owner.ts";
import { authoriseOnOrganisation } from "./grants.ts";
import { lockAccessAs } from "./locks.ts";
import { personWithId } from "./read.ts";

const RESOURCES = [
  { kind: "Agent", table: agents, read: "agents:read" },
  { kind: "Connection", table: connections, read: "connections:read" },
  { kind: "Repository", table: repositories, read: "repositories:read" },
  { kind: "Skill", table: skills, read: "agents:read" },
  { kind: "Trigger", table: triggers, read: "triggers:read" },
  { kind: "Webhook", table: webhooks, read: "webhooks:manage" },
] as const;

/** With a caller, only what that caller can see. */
export async function ownedBy(db: TenantDb, memberId: string, caller?: Caller): Promise<OwnedThing[]> {
  const owned: OwnedThing[] = [];
  for (const { kind, table, read } of RESOURCES) {
    const where = and(
      eq(table.ownedBy, memberId),
      isNull(table.archivedAt),
      // A personal connection is revoked with its person, and never handed on.
      "memberId" in table ? isNull(table.memberId) : undefined,
      caller && visible(caller, read, "teamId" in table ? table.teamId : table.orgId),
    );
    const rows = await db.select({ id: table.id, name: table.name }).from(table).where(where).orderBy(table.name);
    owned.push(...rows.map((row) => ({ kind, ...row })));
  }
  const services = await db
    .select({ id: members.id, name: members.name })
    .from(members)
    .where(and(eq(members.ownedBy, memberId), eq(members.active, true)))
    .orderBy(members.name);
  const scim = await db
    .select({ id: tokens.id, name: tokens.name })
    .from(tokens)
    .where(and(eq(tokens.memberId, memberId), unrevoked("scim")));
  return [
    ...owned,
    ...services.map((row) => ({ kind: "ServiceToken" as const, ...row })),
    ...scim.map((row) => ({ kind: "ScimToken" as const, ...row })),
  ];
}

export const listOwned = defineOperation({
  ...routes.listOwned,
  async handle({ db, caller }, { member_id }) {
    const { id } = await personWithId(db, member_id);
    authoriseOnOrganisation(caller);
    return { items: await ownedBy(db, id, caller) };
  },
});

export const reassignOwned = defineOperation({
  ...routes.reassignOwned,
  async handle(context, { member_id, to, ids }) {
    const { db, caller, audit } = context;
    await lockAccessAs(context);
    const from = await personWithId(db, member_id);
    authoriseOnOrganisation(caller);
    const heir = await personWithId(db, to);
    if (!heir.active) throw new RemitError("conflict", `${heir.name} has been removed. Choose someone else.`);
    const owned = await ownedBy(db, from.id, caller);
    const stray = ids?.find((id) => !owned.some((thing) => thing.id === id));
    if (stray) throw new RemitError("not_found", `${from.name} owns nothing with the id ${stray}.`);

    // Its maker has seen it, and what it may do follows them, so a SCIM token can only be replaced.
    const chosen = owned.filter(({ id, kind }) => (ids ? ids.includes(id) : kind !== "ScimToken"));
    if (chosen.some(({ kind }) => kind === "ScimToken")) {
      throw new RemitError(
        "conflict",
        "A SCIM token cannot be reassigned. Give the provider a new one, and revoke it.",
      );
    }
    for (const thing of chosen) {
      const table = RESOURCES.find(({ kind }) => kind === thing.kind)?.table ?? members;
      if (table === members) authorise(caller, "tokens:manage");
      if (table === triggers) await requireMayOwn(context, thing.id, heir);
      if (table === webhooks) await requireMayOwnWebhook(db, thing.name, heir);
      await db.update(table).set({ ownedBy: heir.id }).where(eq(table.id, thing.id));
      audit({ type: "resource.reassigned", payload: { ...thing, from: from.id, to: heir.id } });
    }
    return { items: await ownedBy(db, from.id, caller) };
  },
});
