import { z } from "zod";
import { OrgEvent } from "../events.ts";
import { Id, Name, Slug, text } from "../primitives.ts";
import { Member, Organisation, Team, Token } from "../resources.ts";
import { EventQuery, page, PageQuery, route } from "./route.ts";

export const Viewer = z.object({
  organisation: Organisation,
  member: Member,
  /** The teams that the caller can see. */
  teams: z.array(Team),
  /** Whether this install can run the sample. */
  sample_available: z.boolean(),
});
export type Viewer = z.infer<typeof Viewer>;

/** The reply of `GET /api/v1/me`. A token sees only its own organisation. */
export const Me = z.object({
  name: z.string(),
  email: z.string(),
  /** False for someone who has only ever signed in by link. Null for a token. */
  has_password: z.boolean().nullable(),
  organisations: z.array(z.object({ slug: z.string(), name: z.string() })),
});
export type Me = z.infer<typeof Me>;

const Label = text(100).trim().min(1);

export const organisationRoutes = {
  getViewer: route({
    method: "GET",
    path: "/viewer",
    summary: "Read the organisation, and the caller's place in it",
    permission: "org:read",
    input: z.strictObject({}),
    output: Viewer,
  }),
  changeSettings: route({
    method: "PATCH",
    path: "/settings",
    summary: "Change the organisation's settings",
    permission: "org:manage",
    input: z.strictObject({
      allow_new_repositories: z.boolean().optional(),
      baseline_policy: Name.nullable().optional(),
    }),
    output: Organisation,
  }),
  createTeam: route({
    method: "POST",
    path: "/teams",
    summary: "Create a team",
    permission: "org:manage",
    input: z.strictObject({ slug: Slug, name: Label }),
    output: Team,
    creates: true,
  }),
  listMembers: route({
    method: "GET",
    path: "/members",
    summary: "List members by e-mail address",
    permission: "org:read",
    input: z.strictObject(PageQuery),
    output: page(Member),
  }),
  listOrgEvents: route({
    method: "GET",
    path: "/trail",
    summary: "List the organisation's own events in order: sign-ins, changes and refusals",
    permission: "ledger:read",
    input: z.strictObject(EventQuery),
    output: page(OrgEvent),
  }),
  listTokens: route({
    method: "GET",
    path: "/tokens",
    summary: "List the caller's API tokens, newest first",
    permission: "tokens:own",
    input: z.strictObject(PageQuery),
    output: page(Token),
  }),
  createToken: route({
    method: "POST",
    path: "/tokens",
    summary: "Create an API token that acts as the caller. Only a signed-in person can, and it is shown once",
    permission: "tokens:own",
    input: z.strictObject({ name: Label, expires_in_days: z.int().min(1).max(365).default(90) }),
    output: Token.extend({ token: z.string() }),
    creates: true,
  }),
  revokeToken: route({
    method: "DELETE",
    path: "/tokens/{token_id}",
    summary: "Revoke one of the caller's API tokens",
    permission: "tokens:own",
    input: z.strictObject({ token_id: Id }),
    output: Token,
  }),
};
