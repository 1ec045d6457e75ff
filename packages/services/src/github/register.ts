import { randomBytes } from "node:crypto";
import { RemitError, routes } from "@remit/contracts";
import { githubSetups } from "@remit/db";
import { and, eq, gt, lte } from "drizzle-orm";
import { z } from "zod";
import { requirePerson } from "../access/scope.ts";
import { readableConnection } from "../connections/access.ts";
import { storeConnection } from "../connections/save.ts";
import { withEgress } from "../connections/visit.ts";
import { countRows } from "../operation/count.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { transact } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { github } from "../repositories/github.ts";
import { findHead } from "../resources/kinds.ts";
import { owningTeam } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { hashToken } from "../secrets/bearer.ts";
import { viewApp } from "./app.ts";
import { apiOf, manifestOf, registerUrlOf } from "./manifest.ts";
import { noteApp } from "./rows.ts";
import { AppIdentity } from "./shapes.ts";

/** As long as GitHub allows. */
const SETUP_MINUTES = 60;
const MOST_SETUPS = 20;

const Converted = AppIdentity.extend({ pem: z.string().max(8000), webhook_secret: z.string().max(4096) });

type Wanted = (typeof githubSetups.$inferSelect)["wanted"];

/** GitHub gives an App's key once, so whatever could refuse its connection is asked beforehand. */
async function requireAddable(context: Context, { name, team }: Wanted): Promise<void> {
  requirePerson(context.caller, "register a GitHub App");
  await owningTeam(context, "connections:write", { kind: "Connection", name, team }, undefined);
  if (await findHead(context.db, "Connection", name)) {
    throw new RemitError("conflict", `The connection name ${name} is taken. Choose another.`);
  }
}

export const beginGitHubApp = defineOperation({
  ...routes.beginGitHubApp,
  async handle(context, request) {
    const { db, caller, platform } = context;
    const wanted = { name: request.name, team: request.team, base_url: apiOf(request.host) };
    await requireAddable(context, wanted);
    await db.delete(githubSetups).where(lte(githubSetups.expiresAt, new Date()));
    if ((await countRows(db, githubSetups, eq(githubSetups.memberId, caller.member.id))) >= MOST_SETUPS) {
      throw new RemitError("conflict", `You have begun ${MOST_SETUPS} Apps within an hour. Finish one, or wait.`);
    }
    const [state, expiresAt] = [randomBytes(32).toString("hex"), new Date(Date.now() + SETUP_MINUTES * 60_000)];
    await db
      .insert(githubSetups)
      .values({ stateHash: hashToken(state), memberId: caller.member.id, wanted, expiresAt });
    const manifest = JSON.stringify(manifestOf(platform.settings.publicUrl, caller.organisation.slug, request));
    return { url: registerUrlOf(request, state), manifest, expires_at: expiresAt.toISOString() };
  },
});

/** Or else a link could have an admin add a stranger's App as the team's own. */
async function setupOf(context: Context, state: string): Promise<Wanted> {
  const own = and(
    eq(githubSetups.stateHash, hashToken(state)),
    eq(githubSetups.memberId, context.caller.member.id),
    gt(githubSetups.expiresAt, new Date()),
  );
  const [setup] = await context.db.select().from(githubSetups).where(own);
  if (!setup) {
    const why = "Someone else began it, it is finished already, or it is over an hour old";
    throw new RemitError("forbidden", `This is no registration of yours. ${why}.`);
  }
  await requireAddable(context, setup.wanted);
  return setup.wanted;
}

function convert(platform: Platform, { base_url }: Wanted, code: string): Promise<z.infer<typeof Converted>> {
  return withEgress(platform, (line) =>
    github(line, base_url, "")("POST /app-manifests/{code}/conversions", { code }, Converted),
  ).catch((error: unknown) => {
    if (!(error instanceof Error) || !["HostError", "EgressError", "McpProblem"].includes(error.name)) throw error;
    const fix = "Reload to try again. If that fails, delete the App at GitHub and begin again.";
    throw new RemitError("provider_failed", `The App's key could not be fetched. ${error.message} ${fix}`);
  });
}

export const finishGitHubApp = defineOperation({
  ...routes.finishGitHubApp,
  async prepare(platform, caller, { state, code }) {
    const wanted = await transact(platform, caller, (work) => setupOf({ ...work, caller }, state));
    return { wanted, app: await convert(platform, wanted, code) };
  },
  async handle(context, { state }, { wanted, app }) {
    const document = {
      kind: "Connection",
      version: 1,
      type: "github",
      ...wanted,
      app_id: app.id,
      secret: { value: app.pem },
      webhook_secret: { value: app.webhook_secret },
    } as const;
    await saveResource(context, document, { createOnly: true }, () => storeConnection(context, document));
    await context.db.delete(githubSetups).where(eq(githubSetups.stateHash, hashToken(state)));
    const row = await readableConnection(context, wanted.name);
    await noteApp(context.db, row.id, { slug: app.slug });
    return viewApp(context, row);
  },
});
