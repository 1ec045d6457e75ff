import { z } from "zod";
import { Id, Slug } from "./primitives.ts";

/** A `team` permission can be held on one team. An `org` permission counts only when held on the organisation. */
export const PERMISSION_SCOPE = {
  "org:read": "team",
  "org:manage": "org",
  "org:own": "org",
  "sso:manage": "org",
  "members:manage": "team",
  "roles:manage": "org",
  "ledger:read": "org",
  "drills:run": "org",
  "reviews:sign": "org",
  "tokens:manage": "org",
  "tokens:own": "team",
  "runs:read": "team",
  "runs:create": "team",
  "runs:cancel": "team",
  "approvals:decide": "team",
  "artifacts:release": "team",
  "incidents:manage": "team",
  "notes:manage": "team",
  "holds:manage": "org",
  "agents:read": "team",
  "agents:write": "team",
  "agents:custom": "team",
  "caps:write": "org",
  "policies:read": "team",
  "policies:write": "org",
  "connections:read": "team",
  "connections:write": "team",
  "repositories:read": "team",
  "repositories:write": "team",
  "repositories:trust": "team",
  "triggers:read": "team",
  "triggers:write": "team",
  "webhooks:manage": "org",
} as const;
export type Permission = keyof typeof PERMISSION_SCOPE;

export const PERMISSIONS = Object.keys(PERMISSION_SCOPE) as Permission[];
export const Permission = z.enum(PERMISSIONS);

export const PERMISSION_MEANING: Record<Permission, string> = {
  "org:read": "See the organisation, its teams and its members",
  "org:manage": "Change settings, add and remove teams, and stop every agent",
  "org:own": "Appoint owners, erase runs, and close the organisation",
  "sso:manage": "Set up single sign-on and SCIM",
  "members:manage": "Invite people, grant roles and remove members",
  "roles:manage": "Write custom roles",
  "ledger:read": "Read, export and verify the audit trail",
  "drills:run": "Run drills, and be told when one gets through",
  "reviews:sign": "Open and sign off access reviews, and be reminded of them",
  "tokens:manage": "Create and revoke service tokens",
  "tokens:own": "Create personal tokens",
  "runs:read": "See runs, approvals and usage",
  "runs:create": "Start and share runs",
  "runs:cancel": "Cancel runs",
  "approvals:decide": "Approve and deny calls",
  "artifacts:release": "Read and release quarantined artifacts",
  "incidents:manage": "Resolve incidents, and resume stopped agents",
  "notes:manage": "Accept and forget agents' notes",
  "holds:manage": "Place and lift legal holds",
  "agents:read": "See agents",
  "agents:write": "Publish agents, and apply files",
  "agents:custom": "Publish agents with a custom harness",
  "caps:write": "Set monthly caps",
  "policies:read": "See policies",
  "policies:write": "Publish policies",
  "connections:read": "See connections",
  "connections:write": "Change and share connections",
  "repositories:read": "See repositories",
  "repositories:write": "Register and share repositories",
  "repositories:trust": "Approve a repository's own agent configuration",
  "triggers:read": "See triggers, and what they received",
  "triggers:write": "Change, pause and resume triggers",
  "webhooks:manage": "Send the organisation's events to webhook endpoints",
};

/** What a permission is of no use without. Custom roles and tokens' scopes are given these too, and `org:read`. */
export const PERMISSION_NEEDS: Partial<Record<Permission, readonly Permission[]>> = {
  "drills:run": ["ledger:read"],
  "reviews:sign": ["ledger:read"],
  "runs:create": ["runs:read", "agents:read", "repositories:read"],
  "runs:cancel": ["runs:read"],
  "approvals:decide": ["runs:read"],
  "artifacts:release": ["runs:read"],
  "incidents:manage": ["runs:read"],
  "notes:manage": ["runs:read", "repositories:read"],
  "holds:manage": ["runs:read", "repositories:read"],
  "agents:write": ["agents:read", "policies:read", "connections:read"],
  "agents:custom": ["agents:write", "agents:read", "policies:read", "connections:read"],
  "caps:write": ["runs:read"],
  "policies:write": ["policies:read"],
  "connections:write": ["connections:read"],
  "repositories:write": ["repositories:read"],
  "repositories:trust": ["repositories:read", "runs:read"],
  "triggers:read": ["runs:read"],
  "triggers:write": ["triggers:read", "runs:create", "runs:read", "agents:read", "repositories:read"],
  "webhooks:manage": ["runs:read", "ledger:read"],
};

/** No custom role has these. Whoever chooses the identity provider can sign in as its admins. */
export const BUILT_IN_ONLY: readonly Permission[] = ["org:own", "sso:manage"];

/** The built-in roles. */
export const Role = z.enum(["owner", "admin", "approver", "developer", "auditor", "viewer"]);
export type Role = z.infer<typeof Role>;

const READ: readonly Permission[] = [
  "org:read",
  "tokens:own",
  "runs:read",
  "agents:read",
  "policies:read",
  "connections:read",
  "repositories:read",
  "triggers:read",
];

export const ROLE_PERMISSIONS: Record<Role, readonly Permission[]> = {
  owner: PERMISSIONS,
  admin: PERMISSIONS.filter((permission) => permission !== "org:own"),
  approver: [...READ, "approvals:decide", "artifacts:release", "repositories:trust", "notes:manage", "runs:cancel"],
  developer: [
    ...READ,
    "runs:create",
    "runs:cancel",
    "agents:write",
    "repositories:write",
    "triggers:write",
    "notes:manage",
  ],
  auditor: [...READ, "ledger:read"],
  viewer: READ,
};

/** A built-in or custom role on one team, or on the whole organisation when `team_id` is null. */
export const GrantInput = z.strictObject({ role: Slug, team_id: Id.nullable().default(null) });

export const Grant = z.object({
  role: z.string(),
  team_id: Id.nullable(),
  /** What it gives, where that is not simply a built-in role's: a custom role's, or what a token's scopes leave. */
  permissions: z.array(Permission).optional(),
  /** The provider's group that gives it, or `*` for everyone who comes from the provider. Left out if a person did. */
  via: z.string().optional(),
});
export type Grant = z.infer<typeof Grant>;

export const RoleDefinition = z.object({
  name: z.string(),
  description: z.string(),
  built_in: z.boolean(),
  permissions: z.array(Permission),
  /** How many members and service tokens have it. */
  holders: z.int(),
});
export type RoleDefinition = z.infer<typeof RoleDefinition>;
