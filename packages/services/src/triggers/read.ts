import { routes, type Trigger } from "@remit/contracts";
import { describeSchedule } from "@remit/core";
import { members, receipts, triggers } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";
import { findReceipts } from "./receipts.ts";
import { readableTrigger, readableTriggers, settingOf, type TriggerRow } from "./rows.ts";

function urlOf({ platform, caller }: Context, { type, name }: TriggerRow): string | null {
  const { slug } = caller.organisation;
  const api = `${platform.settings.publicUrl}/api`;
  if (type === "api") return `${api}/v1/orgs/${slug}/triggers/${name}/runs`;
  return type === "webhook" ? `${api}/hooks/${slug}/triggers/${name}` : null;
}

export async function viewTrigger(context: Context, row: TriggerRow): Promise<Trigger> {
  const { db } = context;
  const { id, name, pausedAt, pauseCause, credentialSetAt, tokenExpiresAt } = row;
  return {
    id,
    name,
    ...row.settings,
    team_id: row.teamId,
    owner: only(
      await db
        .select({ ...PERSON, active: members.active })
        .from(members)
        .where(eq(members.id, row.ownedBy)),
    ),
    created_at: row.createdAt.toISOString(),
    paused: pausedAt && { at: pausedAt.toISOString(), cause: pauseCause ?? "person" },
    url: urlOf(context, row),
    credential: credentialSetAt && {
      set_at: credentialSetAt.toISOString(),
      expires_at: tokenExpiresAt?.toISOString() ?? null,
    },
    schedule: row.type === "schedule" ? describeSchedule(row.settings, new Date()) : null,
    last_receipt: (await findReceipts(db, eq(receipts.triggerId, id)))[0] ?? null,
    managed_by: row.managedBy,
  };
}

export const getTrigger = defineOperation({
  ...routes.getTrigger,
  handle: async (context, { name }) => viewTrigger(context, await readableTrigger(context, name)),
});

export const listTriggers = defineOperation({
  ...routes.listTriggers,
  async handle(context, { agent, ...query }) {
    const paging = alphabetical(query, triggers.name);
    const rows = await context.db
      .select()
      .from(triggers)
      .where(and(readableTriggers(context), agent ? eq(settingOf("agent"), agent) : undefined, paging.after))
      .orderBy(...paging.order)
      .limit(paging.limit);
    const page = paging.page(rows, ({ name }) => name);
    return { ...page, items: await Promise.all(page.items.map((row) => viewTrigger(context, row))) };
  },
});
