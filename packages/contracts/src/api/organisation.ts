import { z } from "zod";
import { Id, Label, Name, Slug } from "../primitives.ts";
import { Member, Organisation, Team } from "../resources.ts";
import { route } from "./route.ts";

export const Viewer = z.object({
  organisation: Organisation,
  member: Member,
  /** The teams that the caller can see. */
  teams: z.array(Team),
  /** Whether this install can run the sample. */
  sample_available: z.boolean(),
  /** The names that an agent may give as its `image`. */
  images: z.array(z.string()),
  /** Null unless the organisation has an identity provider. `signed_in` is whether this session came through it. */
  sso: z.object({ required: z.boolean(), signed_in: z.boolean() }).nullable(),
});
export type Viewer = z.infer<typeof Viewer>;

/** The reply of `GET /api/v1/me`. A token, or a session from an identity provider, sees only its own organisation. */
export const Me = z.object({
  name: z.string(),
  email: z.string(),
  /** False for someone who has only ever signed in by link. Null for a token. */
  has_password: z.boolean().nullable(),
  organisations: z.array(z.object({ slug: z.string(), name: z.string() })),
  can_create_organisation: z.boolean(),
});
export type Me = z.infer<typeof Me>;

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
      name: Label.optional(),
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
  listTeams: route({
    method: "GET",
    path: "/teams",
    summary: "List every team by its slug. What a team owns is not shown",
    permission: "org:read",
    input: z.strictObject({}),
    output: z.object({ items: z.array(Team.extend({ members: z.int() })) }),
  }),
  renameTeam: route({
    method: "PATCH",
    path: "/teams/{team_id}",
    summary: "Rename a team. Its slug, which policies use, stays",
    permission: "org:manage",
    input: z.strictObject({ team_id: Id, name: Label }),
    output: Team,
  }),
  deleteTeam: route({
    method: "DELETE",
    path: "/teams/{team_id}",
    summary: "Delete a team that owns nothing, and on which nobody has a role",
    permission: "org:manage",
    input: z.strictObject({ team_id: Id }),
    output: Team,
  }),
};
