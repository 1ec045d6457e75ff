import { RemitError, routes } from "@remit/contracts";
import { oauthFlows } from "@remit/db";
import { and, eq, gt, lte, or } from "drizzle-orm";
import type { Caller } from "../../access/caller.ts";
import { changeableConnection } from "../../connections/access.ts";
import { type Credential, destinationOf, openCredential } from "../../connections/credential.ts";
import { type ConnectionRow, viewConnection } from "../../connections/read.ts";
import { replaceCredential } from "../../connections/rows.ts";
import { problemIn, refuseIfRevoked, visitAs } from "../../connections/visit.ts";
import { type Context, defineOperation } from "../../operation/define.ts";
import { transact } from "../../operation/transact.ts";
import type { Platform } from "../../platform/platform.ts";
import { hashToken } from "../../secrets/bearer.ts";
import type { Binding } from "../../secrets/binding.ts";
import { listFirstTools } from "../first-tools.ts";
import type { Visit } from "../reach.ts";
import type { Flow } from "./discover.ts";

const FLOW_MINUTES = 10;

type KeptFlow = Flow & { destination: string };

/** Each connection has its own, so that one server's code can never be taken to another. */
function redirectFor({ settings }: Platform, { organisation }: Caller, name: string): string {
  return `${settings.publicUrl}/${organisation.slug}/connections/${encodeURIComponent(name)}/authorised`;
}

const flowBinding = (stateHash: string): Binding => ({ purpose: "oauth_flow", row: stateHash });

function refusal(credential: Credential, error: unknown): never {
  throw new RemitError("provider_failed", problemIn({ credential }, error));
}

function requireUnmoved(row: ConnectionRow, destination: string): void {
  refuseIfRevoked(row);
  if (destinationOf(row) === destination) return;
  throw new RemitError("conflict", `The connection ${row.name} was given another address meanwhile. Begin again.`);
}

const lockToAuthorise = (context: Context, name: string): Promise<ConnectionRow> =>
  changeableConnection(context, name, "Authorising");

export const beginAuthorisation = defineOperation({
  ...routes.beginAuthorisation,
  prepare: (platform, caller, { name }) =>
    visitAs(platform, caller, name, async (visit) => {
      if (caller.member.account === "service") {
        throw new RemitError("forbidden", "Only a person can authorise a connection, since it takes a browser.");
      }
      if (visit.row.settings.auth !== "oauth") {
        throw new RemitError("conflict", `The connection ${name} does not use OAuth. Give it \`auth: oauth\` first.`);
      }
      const { beginFlow } = await import("./discover.ts");
      const begun = await beginFlow(visit, redirectFor(platform, caller, name)).catch((error: unknown) =>
        refusal(visit.credential, error),
      );
      return { ...begun, destination: destinationOf(visit.row) };
    }),
  async handle(context, { name }, { url, state, flow, destination }) {
    const { db, caller, platform } = context;
    const row = await lockToAuthorise(context, name);
    requireUnmoved(row, destination);
    const whose = { connectionId: row.id, memberId: caller.member.id };
    const earlier = and(eq(oauthFlows.connectionId, row.id), eq(oauthFlows.memberId, whose.memberId));
    await db.delete(oauthFlows).where(or(earlier, lte(oauthFlows.expiresAt, new Date())));
    const [stateHash, expiresAt] = [hashToken(state), new Date(Date.now() + FLOW_MINUTES * 60_000)];
    const sealed = await platform.vault.seal(db, flowBinding(stateHash), { ...flow, destination } satisfies KeptFlow);
    await db.insert(oauthFlows).values({ ...whose, stateHash, sealed, expiresAt });
    return { url, expires_at: expiresAt.toISOString() };
  },
});

/** A flow is good once, and only for whoever began it. */
function takeFlow({ platform, row }: Visit, caller: Caller, state: string): Promise<KeptFlow> {
  return transact(platform, caller, async (work) => {
    // Now, so that a missing second factor does not use the flow up.
    await lockToAuthorise({ ...work, caller }, row.name);
    const own = and(
      eq(oauthFlows.stateHash, hashToken(state)),
      eq(oauthFlows.connectionId, row.id),
      eq(oauthFlows.memberId, caller.member.id),
      gt(oauthFlows.expiresAt, new Date()),
    );
    const [kept] = await work.db.delete(oauthFlows).where(own).returning();
    if (kept) return platform.vault.open(work.db, flowBinding(kept.stateHash), kept.sealed);
    const why = `Someone else began it, it was used already, or it is over ${FLOW_MINUTES} minutes old`;
    throw new RemitError("forbidden", `This is no authorisation of yours. ${why}. Begin again.`);
  });
}

export const finishAuthorisation = defineOperation({
  ...routes.finishAuthorisation,
  prepare: (platform, caller, { name, state, code, iss, error }) =>
    visitAs(platform, caller, name, async (visit) => {
      const flow = await takeFlow(visit, caller, state);
      requireUnmoved(visit.row, flow.destination);
      if (!code) {
        const said = /^\w{1,60}$/.test(error ?? "") ? ` (${error})` : "";
        throw new RemitError("provider_failed", `The authorisation server granted nothing${said}. Begin again.`);
      }
      const { redeemCode } = await import("./tokens.ts");
      const redirectUri = redirectFor(platform, caller, name);
      const oauth = await redeemCode(visit, flow, { code, iss, redirectUri }).catch((failure: unknown) =>
        refusal({ ...visit.credential, secret: flow.client.client_secret ?? "" }, failure),
      );
      return { oauth, destination: flow.destination };
    }),
  async handle(context, { name }, { oauth, destination }) {
    const row = await lockToAuthorise(context, name);
    requireUnmoved(row, destination);
    const kept = await openCredential(context, row);
    const now = new Date();
    const changes = { authorisedAt: now, lastTest: null, ...(!kept.secret && { secretSetAt: now }) };
    await replaceCredential(context, row, { ...kept, oauth }, changes);
    context.audit({ type: "connection.authorised", payload: { id: row.id, name, issuer: oauth.issuer } });
    return viewConnection(context, name);
  },
  async conclude(platform, caller, { name }) {
    await listFirstTools(platform, caller, [name]);
    return transact(platform, caller, (work) => viewConnection({ ...work, caller }, name));
  },
});
