import { RemitError } from "@remit/contracts";
import type { Claims } from "@remit/core";
import type { Tenant } from "@remit/db";
import { tenantNamed } from "../../access/tenants.ts";
import { watchSignIns } from "../../incidents/detectors/sign-ins.ts";
import { isFirstLately } from "../../operation/refusals.ts";
import { type Principal, systemActor, transact } from "../../operation/transact.ts";
import { hashToken } from "../../secrets/bearer.ts";
import { admitPerson } from "../../sso/admit.ts";
import { findProvider, openSecret, type ProviderRow } from "../../sso/providers.ts";
import { storeTest } from "../../sso/test.ts";
import type { OpenHandler, Visit } from "../define.ts";
import { createLinkToken, readLinkToken, useLinkToken } from "../links.ts";
import { recordForPerson } from "../record.ts";
import type { Session } from "../sessions.ts";
import { beginSession, changeSession } from "../sign-in.ts";
import { createProviderUser, userWithId } from "../users.ts";
import { claimsFrom } from "./exchange.ts";
import { browserOf, type Flow, testerOf } from "./start.ts";

const PROBLEM_MINUTES = 10;

function asProvider(tenant: Tenant): Principal {
  return { tenant, actor: systemActor("provider") };
}

function vouch(visit: Visit, session: Session, { orgId }: Tenant, issuer: string): Promise<void> {
  const issuers = [...new Set([...(session.vouched[orgId] ?? []), issuer])];
  return changeSession(visit, session, { vouched: { ...session.vouched, [orgId]: issuers } });
}

async function hear(
  { platform, url }: Visit,
  tenant: Tenant,
  flow: Flow,
): Promise<{ provider: ProviderRow; claims: Claims }> {
  const { provider, secret } = await transact(platform, asProvider(tenant), async (work) => {
    const provider = await findProvider(work.db, flow.intent === "test" ? "draft" : "active");
    if (provider?.id !== flow.providerId)
      throw new RemitError("conflict", "The provider's settings changed meanwhile. Try again.");
    return { provider, secret: await openSecret(work, provider) };
  });
  return { provider, claims: await claimsFrom(platform, provider, secret, flow, url) };
}

async function finishTest(visit: Visit, session: Session, flow: Flow): Promise<string> {
  const caller = await testerOf(visit, flow.org);
  const heard = await hear(visit, caller.tenant, flow).catch((error: unknown) =>
    error instanceof RemitError ? error : Promise.reject(error),
  );
  const outcome = heard instanceof RemitError ? heard : heard.claims;
  const own = await transact(visit.platform, caller, (work) =>
    storeTest({ ...work, caller }, flow.providerId, outcome),
  );
  // Putting the draft into effect ties the tester to this identity, so their session must not be cut off by it.
  if (own && !(heard instanceof RemitError)) await vouch(visit, session, caller.tenant, heard.provider.issuer);
  return `/${flow.org}/settings/sso`;
}

async function finishSignIn(visit: Visit, session: Session | null, tenant: Tenant, flow: Flow): Promise<string> {
  const { platform } = visit;
  const { provider, claims } = await hear(visit, tenant, flow);
  const userId = await transact(platform, asProvider(tenant), (work) =>
    admitPerson(work, provider, claims, {
      linking: flow.intent === "link" ? session : null,
      invitationHash: flow.invitationHash,
      createUser: async () => (await createProviderUser(visit, tenant.orgId)).id,
    }),
  );
  const user = await userWithId(visit, userId);
  if (!user) throw new Error("A member's account is missing.");
  if (session?.user.id === user.id && !session.boundTo) {
    // They have shown both who they are to Remit and who to the provider, so they keep their other organisations.
    await recordForPerson(
      platform,
      { user, boundTo: tenant.orgId },
      { type: "member.signed_in", payload: { method: "sso" } },
    );
    await vouch(visit, session, tenant, provider.issuer);
  } else
    await beginSession(visit, user, {
      method: "sso",
      boundTo: tenant.orgId,
      vouched: { [tenant.orgId]: [provider.issuer] },
    });
  return flow.next;
}

/** The page asks for the message by an id, so that no link can put words of its own on it. */
async function turnBack(visit: Visit, org: string, message: string): Promise<{ location: string }> {
  return {
    location: `/sign-in?problem=${await createLinkToken(visit, "sso-problem", { message }, PROBLEM_MINUTES)}&org=${org}`,
  };
}

export const finishSso: OpenHandler<"finishSso"> = async (visit, { org, state = "" }) => {
  const { platform } = visit;
  const flow = await useLinkToken<Flow>(visit, "sso", state);
  const tenant = await tenantNamed(platform, org);
  // Each organisation has its own address to come back to, so one provider cannot be made to answer for another.
  if (!flow || !tenant || flow.org !== org || flow.browser !== hashToken(browserOf(visit) ?? "")) {
    return turnBack(visit, org, "This sign-in has expired, or was begun in another browser. Begin it again here.");
  }
  const session =
    visit.session && !visit.session.awaitingFactor && visit.session.id === flow.sessionId ? visit.session : null;
  try {
    if (flow.intent === "sign_in") return { location: await finishSignIn(visit, session, tenant, flow) };
    if (!session || (session.boundTo ?? tenant.orgId) !== tenant.orgId)
      throw new RemitError("unauthenticated", "Your session has ended. Sign in again.");
    return {
      location: await (flow.intent === "test"
        ? finishTest(visit, session, flow)
        : finishSignIn(visit, session, tenant, flow)),
    };
  } catch (error) {
    if (!(error instanceof RemitError)) throw error;
    // Anyone can come back with a made-up code, so those failures are recorded once a minute.
    if (error.code !== "provider_failed" || isFirstLately(`${tenant.orgId}/sso`)) {
      await transact(platform, asProvider(tenant), async (work) => {
        work.audit({ type: "member.sign_in_refused", payload: { method: "sso", reason: error.message } });
        await watchSignIns(work);
      });
    }
    return turnBack(visit, org, error.message);
  }
};

export const getSsoProblem: OpenHandler<"getSsoProblem"> = async (visit, { id }) =>
  (await readLinkToken<{ message: string }>(visit, "sso-problem", id)) ?? {
    message: "Signing in through the provider failed. Try again.",
  };
