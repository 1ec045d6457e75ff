import { ResourceKind, routes } from "@remit/contracts";
import { can, writeDocument } from "@remit/core";
import { agentVersions, policyVersions, repositories, teams, type TenantDb, triggers } from "@remit/db";
import { and, eq, isNotNull, isNull, or, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { connectionWithId } from "../connections/rows.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical, type Paging } from "../operation/paging.ts";
import { FIRST_TEAM } from "../organisations/teams.ts";
import { filesOfSkill } from "../skills/read.ts";
import { webhookText } from "../webhooks/text.ts";
import { findHeads, type Head, KINDS, readableOf } from "./kinds.ts";

async function heading(db: TenantDb, { kind, name, teamId }: Head): Promise<object> {
  const { slug } = only(
    await db
      .select()
      .from(teams)
      .where(eq(teams.id, teamId ?? "")),
  );
  return { kind, name, ...(slug !== FIRST_TEAM.slug && { team: slug }) };
}

const WRITERS: Record<ResourceKind, (db: TenantDb, head: Head) => Promise<string>> = {
  async Connection(db, head) {
    const { type, baseUrl, models, headerNames, production, settings, memberId, untrusted, readOnlyTools } =
      await connectionWithId(db, head.id);
    const document = {
      ...(await heading(db, head)),
      ...(memberId && { personal: true }),
      ...(production && { production }),
      type,
      base_url: baseUrl,
      ...settings,
      ...(untrusted && { untrusted }),
      ...(readOnlyTools.length > 0 && { read_only_tools: readOnlyTools }),
      ...(Object.keys(models).length > 0 && { models }),
    };
    const also = settings.app_id ? "webhook_secret" : headerNames.length > 0 && `headers (${headerNames.join(", ")})`;
    const sealed = also ? `secret and ${also}` : "secret";
    return `${writeDocument(document)}# Sealed, and kept when left out: ${sealed}\n`;
  },
  async Policy(db, { id, version }) {
    const newest = and(eq(policyVersions.policyId, id), eq(policyVersions.version, version ?? 0));
    return only(await db.select().from(policyVersions).where(newest)).source;
  },
  async Repository(db, head) {
    const { url, connectionId } = only(await db.select().from(repositories).where(eq(repositories.id, head.id)));
    const named = connectionId ? await connectionWithId(db, connectionId) : undefined;
    return writeDocument({ ...(await heading(db, head)), url, ...(named && { connection: named.name }) });
  },
  async Skill(db, head) {
    return writeDocument({ ...(await heading(db, head)), files: await filesOfSkill(db, head) });
  },
  async Agent(db, { id, version }) {
    const newest = and(eq(agentVersions.agentId, id), eq(agentVersions.version, version ?? 0));
    const { version: _, ...document } = only(await db.select().from(agentVersions).where(newest)).document;
    return writeDocument(document);
  },
  async Trigger(db, head) {
    const { settings, sealed } = only(await db.select().from(triggers).where(eq(triggers.id, head.id)));
    const text = writeDocument({ ...(await heading(db, head)), ...settings });
    return sealed ? `${text}# Sealed, and kept when left out: secret\n` : text;
  },
  Webhook: webhookText,
};

/** The YAML that would leave the resource as it is. */
export function resourceText(db: TenantDb, head: Head): Promise<string> {
  return WRITERS[head.kind](db, head);
}

export const listResources = defineOperation({
  ...routes.listResources,
  async handle({ db, caller }, { kind: wanted, name, state, ...query }) {
    const keyOf = (kind: ResourceKind): string => `${ResourceKind.options.indexOf(kind)}/`;
    const pagingOf = (kind: ResourceKind): Paging<string> =>
      alphabetical(query, sql`${keyOf(kind)}::text || ${KINDS[kind].table.name}`);
    const heads: Head[] = [];
    for (const kind of wanted ? [wanted] : ResourceKind.options) {
      const { table, read } = KINDS[kind];
      if (!can(caller.grants, read)) continue;
      const paging = pagingOf(kind);
      const where = and(
        readableOf(caller, kind),
        // Nobody could apply another person's own connection.
        "memberId" in table ? or(isNull(table.memberId), eq(table.memberId, caller.member.id)) : undefined,
        (state === "active" ? isNull : isNotNull)(table.archivedAt),
        name ? eq(table.name, name) : undefined,
        // One that is uploaded each time has no document.
        "url" in table ? isNotNull(table.url) : undefined,
        paging.after,
      );
      heads.push(...(await findHeads(db, kind, where, paging)));
    }
    const { items: page, next_cursor } = pagingOf("Agent").page(heads, (head) => keyOf(head.kind) + head.name);
    const items = [];
    for (const head of page) {
      const { kind, version, managedBy } = head;
      items.push({ kind, name: head.name, version, yaml: await resourceText(db, head), managed_by: managedBy });
    }
    return { items, next_cursor };
  },
});
