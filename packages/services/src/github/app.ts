import { type GitHubApp, RemitError, routes } from "@remit/contracts";
import { githubApps, githubEvents } from "@remit/db";
import { eq } from "drizzle-orm";
import { readableConnection } from "../connections/access.ts";
import { openCredential } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { countRows } from "../operation/count.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { gitPrefixOf } from "../repositories/address.ts";
import { placeOf } from "../repositories/connection.ts";
import { installUrlOf, webhookUrlOf } from "./manifest.ts";

export async function viewApp(context: Context, row: ConnectionRow): Promise<GitHubApp> {
  const { db, platform, caller } = context;
  const [app] = await db.select().from(githubApps).where(eq(githubApps.connectionId, row.id));
  const limit = app?.leaseId ? null : app?.busyUntil;
  return {
    name: row.name,
    webhook_url: webhookUrlOf(platform.settings.publicUrl, caller.organisation.slug, row.name),
    has_webhook_secret: (await openCredential(context, row)).webhook_secret !== undefined,
    mention: app?.slug ? `@${app.slug}` : null,
    install_url: app?.slug ? installUrlOf(gitPrefixOf(placeOf(row)), app.slug) : null,
    last_event_at: app?.lastEventAt?.toISOString() ?? null,
    waiting_events: await countRows(db, githubEvents, eq(githubEvents.connectionId, row.id)),
    rate_limited_until: limit && limit > new Date() ? limit.toISOString() : null,
  };
}

export const getGitHubApp = defineOperation({
  ...routes.getGitHubApp,
  async handle(context, { name }) {
    const row = await readableConnection(context, name);
    if (row.settings.app_id !== undefined) return viewApp(context, row);
    throw new RemitError("conflict", `The connection ${name} is not a GitHub App.`);
  },
});
