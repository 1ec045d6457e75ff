import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  type AppliedResource,
  type ConnectionDocument,
  ConnectionSettings,
  type Origin,
  RemitError,
  routes,
} from "@remit/contracts";
import { can, connectionFault, USUAL_ADDRESS } from "@remit/core";
import { connections } from "@remit/db";
import { eq } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { listFirstTools } from "../mcp/first-tools.ts";
import { holdMembership } from "../members/locks.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { applied, owningTeam } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { authoriseChange } from "./access.ts";
import { destinationOf, openCredential, sealCredential } from "./credential.ts";
import { nextCredential } from "./next-credential.ts";
import type { ConnectionRow } from "./read.ts";

/** An MCP server's address is used as it is. Paths are added to the others. */
function addressOf({ type, base_url }: ConnectionDocument): string {
  const { href } = new URL(base_url ?? USUAL_ADDRESS[type] ?? "");
  return href.replace(type === "mcp" ? /[?#]+$/ : /[/?#]+$/, "");
}

function settingsOf(document: ConnectionDocument): ConnectionSettings {
  const given = ConnectionSettings.keyof().options.filter((key) => document[key] !== undefined);
  return Object.fromEntries(given.map((key) => [key, document[key]]));
}

async function holderOf(
  context: Context,
  document: ConnectionDocument,
  existing: ConnectionRow | undefined,
): Promise<Pick<ConnectionRow, "teamId" | "memberId">> {
  const { caller } = context;
  if (existing) authoriseChange(caller, existing);
  const personal = existing ? existing.memberId !== null : document.personal === true;
  if ((document.personal ?? personal) !== personal) {
    const whose = personal ? "a person's own" : "a team's";
    throw new RemitError(
      "conflict",
      `The connection ${document.name} is ${whose}, and stays so. Add one with another name.`,
    );
  }
  if (!personal && !existing && !can(caller.grants, "connections:write") && can(caller.grants, "runs:create")) {
    const fix = "Ask an admin, or give it `personal: true` to use it in your own runs.";
    throw new RemitError("forbidden", `Adding a team's connection needs connections:write. ${fix}`);
  }
  if (!personal) return { teamId: await owningTeam(context, "connections:write", document, existing), memberId: null };
  if (caller.member.account === "service") {
    throw new RemitError("forbidden", "A service token is no person, so it has no personal connections. Use a team's.");
  }
  await holdMembership(context);
  return { teamId: await owningTeam(context, "runs:create", document, existing), memberId: caller.member.id };
}

export async function storeConnection(
  context: Context,
  document: ConnectionDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { db, audit } = context;
  const {
    name,
    type,
    models = {},
    production = false,
    untrusted = false,
    read_only_tools: readOnlyTools = [],
  } = document;
  // Locked, because a token may be being refreshed.
  const [existing] = await db.select().from(connections).where(eq(connections.name, name)).for("no key update");
  const holder = await holderOf(context, document, existing);
  const fault = connectionFault(document);
  if (fault) throw new RemitError("invalid_document", `Connection ${name}: ${fault}.`);

  const place = {
    id: existing?.id ?? randomUUID(),
    type,
    baseUrl: addressOf(document),
    settings: settingsOf(document),
  };
  const kept = existing && (await openCredential(context, existing));
  const moved = existing !== undefined && destinationOf(existing) !== destinationOf(place);
  const credential = nextCredential(document, kept, moved);
  const headerNames = Object.keys(credential.headers).sort();
  if (type === "mcp") place.settings.auth ??= credential.secret || headerNames.length > 0 ? "key" : "none";

  const plain = { ...place, ...holder, models, production, untrusted, readOnlyTools, headerNames };
  const secretChanged = !isDeepStrictEqual(kept, credential);
  if (!secretChanged && isDeepStrictEqual(existing, { ...existing, ...plain }))
    return applied(document, existing, false, null);

  const isNewKey = kept?.secret !== credential.secret || (!credential.secret && secretChanged);
  const values = {
    ...plain,
    sealed: await sealCredential(context, place, credential),
    lastTest: null,
    ...(isNewKey && { secretSetAt: new Date() }),
    ...(!credential.oauth && { authorisedAt: null }),
    ...(moved && { tools: null, pendingTools: null }),
  };
  if (existing) await db.update(connections).set(values).where(eq(connections.id, place.id));
  else await db.insert(connections).values({ name, ownedBy: context.caller.ownerId, ...values });
  audit({
    type: "connection.saved",
    payload: {
      id: place.id,
      name,
      base_url: place.baseUrl,
      secret_changed: secretChanged,
      ...(production && { production }),
      ...(untrusted && { untrusted }),
      ...(readOnlyTools.length > 0 && { read_only_tools: readOnlyTools }),
      ...(holder.memberId && { personal: true }),
      ...(origin && { origin }),
    },
  });
  return applied(document, existing, true, null);
}

function save(
  context: Context,
  members: Omit<ConnectionDocument, "kind">,
  createOnly?: boolean,
): Promise<AppliedResource> {
  const document = { kind: "Connection", ...members } as const;
  return saveResource(context, document, { createOnly }, () => storeConnection(context, document));
}

async function conclude(platform: Platform, caller: Caller, saved: AppliedResource): Promise<AppliedResource> {
  await listFirstTools(platform, caller, [saved.name]);
  return saved;
}

export const saveConnection = defineOperation({
  ...routes.saveConnection,
  handle: (context, { create_only, ...members }) => save(context, members, create_only),
  conclude,
});

export const savePersonalConnection = defineOperation({
  ...routes.savePersonalConnection,
  handle: (context, { create_only, ...members }) => save(context, { ...members, personal: true }, create_only),
  conclude,
});
