import { z } from "zod";
import { Grant, GrantInput, Permission } from "../permissions.ts";
import { Id, text } from "../primitives.ts";
import { Member } from "../resources.ts";
import { page, PageQuery, route } from "./route.ts";

export const OwnedThing = z.object({
  kind: z.enum(["Agent", "Connection", "Repository", "Skill", "Trigger", "Webhook", "ServiceToken", "ScimToken"]),
  id: Id,
  name: z.string(),
});
export type OwnedThing = z.infer<typeof OwnedThing>;

export const Removal = z.object({
  member: Member,
  revoked_tokens: z.int(),
  cancelled_runs: z.int(),
  voided_votes: z.int(),
  /** These want a new owner. Triggers and webhooks are paused, and the rest keep working. */
  owned: z.array(OwnedThing),
});
export type Removal = z.infer<typeof Removal>;

export const MemberAccess = z.object({
  member: Member,
  /** Every permission, with the grants that give it. None means that they lack it. */
  permissions: z.array(z.object({ permission: Permission, because: z.array(Grant) })),
  /** Their groups at the identity provider. */
  groups: z.array(z.string()),
});
export type MemberAccess = z.infer<typeof MemberAccess>;

const OneMember = z.strictObject({ member_id: Id });
const Owned = z.object({ items: z.array(OwnedThing) });

export const memberRoutes = {
  listMembers: route({
    method: "GET",
    path: "/members",
    summary: "List members by e-mail address",
    permission: "org:read",
    input: z.strictObject({
      ...PageQuery,
      state: z.enum(["active", "removed", "all"]).default("all"),
      /** Part of a name or an address. */
      search: text(200).optional(),
      /** Those who have a role on this team. */
      team_id: Id.optional(),
    }),
    output: page(Member),
  }),
  getMemberAccess: route({
    method: "GET",
    path: "/members/{member_id}/access",
    summary: "Explain what a member can do, and why",
    permission: "org:read",
    input: OneMember,
    output: MemberAccess,
  }),
  grantRole: route({
    method: "POST",
    path: "/members/{member_id}/grant",
    summary: "Give a member a role. The caller must hold all that it gives, where it is given",
    permission: "members:manage",
    input: OneMember.extend(GrantInput.shape),
    output: Member,
  }),
  revokeRole: route({
    method: "POST",
    path: "/members/{member_id}/revoke",
    summary: "Take a role from a member. The caller must hold all that it gives",
    permission: "members:manage",
    input: OneMember.extend(GrantInput.shape),
    output: Member,
  }),
  removeMember: route({
    method: "POST",
    path: "/members/{member_id}/remove",
    summary: "Remove a member, with their roles, tokens, live runs, pending votes and invitations",
    permission: "members:manage",
    input: OneMember,
    output: Removal,
  }),
  leaveOrganisation: route({
    method: "POST",
    path: "/leave",
    summary: "Remove oneself. The last owner cannot, and a token cannot",
    permission: "org:read",
    input: z.strictObject({}),
    output: Removal,
  }),
  restoreMember: route({
    method: "POST",
    path: "/members/{member_id}/restore",
    summary: "Let a removed member back in, with only the roles that their groups give",
    permission: "members:manage",
    input: OneMember,
    output: Member,
  }),
  resetMemberSignIn: route({
    method: "POST",
    path: "/members/{member_id}/reset-sign-in",
    summary:
      "Untie a member from their identity at the provider, and drop the sessions and second factors that came through it",
    permission: "sso:manage",
    input: OneMember,
    output: Member,
  }),
  listOwned: route({
    method: "GET",
    path: "/members/{member_id}/owned",
    summary: "List what a member owns",
    permission: "members:manage",
    input: OneMember,
    output: Owned,
  }),
  reassignOwned: route({
    method: "POST",
    path: "/members/{member_id}/reassign",
    summary: "Give what a member owns to another: those in `ids`, or all. Lists what is left",
    permission: "members:manage",
    input: OneMember.extend({ to: Id, ids: z.array(Id).min(1).max(1000).optional() }),
    output: Owned,
  }),
};
