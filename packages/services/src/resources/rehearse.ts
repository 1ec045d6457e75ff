import type { AppliedResource, ResourceKind } from "@remit/contracts";
import { unifiedDiff } from "@remit/core";
import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import type { Context } from "../operation/define.ts";
import { findHead } from "./kinds.ts";
import { lockResources } from "./ownership.ts";
import { resourceText } from "./text.ts";

export interface Applied {
  resources: AppliedResource[];
  warnings: string[];
}

async function textOf(db: TenantDb, { kind, name, change }: AppliedResource): Promise<string> {
  const head = change === "unchanged" ? undefined : await findHead(db, kind as ResourceKind, name);
  return head && !head.archivedAt ? resourceText(db, head) : "";
}

/** Really applies, so that its checks are the real ones, and then takes it all back. */
export async function rehearse(context: Context, apply: (context: Context) => Promise<Applied>): Promise<Applied> {
  const { db } = context;
  await lockResources(db);
  await db.execute(sql`savepoint rehearsal`);
  const resealed = new Set<string>();
  const { resources, warnings } = await apply({
    ...context,
    // Nothing is kept, so a preview of a change to production needs no second factor.
    caller: { ...context.caller, steppedUp: true },
    audit({ type, payload }) {
      if (type === "connection.saved" && payload.secret_changed) resealed.add(`Connection/${payload.name}`);
      if (type === "trigger.saved" && payload.secret_changed) resealed.add(`Trigger/${payload.name}`);
      if (type === "webhook.saved" && payload.secret_changed) resealed.add(`Webhook/${payload.name}`);
    },
  });
  const after: string[] = [];
  for (const resource of resources) after.push(await textOf(db, resource));
  await db.execute(sql`rollback to savepoint rehearsal`);

  const described: AppliedResource[] = [];
  // A secret that was generated here was never kept.
  for (const [index, { secret: _, ...resource }] of resources.entries()) {
    const title = `${resource.kind}/${resource.name}`;
    const before = await textOf(db, resource);
    const sealed = before && resealed.has(title) ? "# The secret or a header gets a new value.\n" : "";
    described.push({ ...resource, diff: unifiedDiff(before, `${after[index]}${sealed}`, title) });
  }
  return { resources: described, warnings };
}
