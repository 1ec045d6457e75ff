import { z } from "zod";
import { DraftCheck, Replay, Suggestions } from "../drafts.ts";
import { TrustTier } from "../gate.ts";
import { Name, text } from "../primitives.ts";
import { AppliedResource, Policy } from "../resources.ts";
import { count, Moment, page, PageQuery, route } from "./route.ts";

const Named = z.strictObject({ name: Name });

/** The YAML text of one policy. */
const Source = { source: z.string() };

export const policyRoutes = {
  listPolicies: route({
    method: "GET",
    path: "/policies",
    summary: "List policies by name",
    permission: "policies:read",
    input: z.strictObject(PageQuery),
    output: page(Policy),
  }),
  listPolicyVersions: route({
    method: "GET",
    path: "/policies/{name}/versions",
    summary: "List a policy's versions, newest first",
    permission: "policies:read",
    input: Named.extend(PageQuery),
    output: page(Policy),
  }),
  savePolicy: route({
    method: "PUT",
    path: "/policies/{name}",
    summary:
      "Publish a policy's next version. It is a conflict unless base_version is the newest, or 0 for a new policy",
    permission: "policies:write",
    input: Named.extend({ ...Source, base_version: z.int32().nonnegative() }),
    output: AppliedResource.extend({ warnings: z.array(z.string()) }),
  }),
  checkPolicy: route({
    method: "POST",
    path: "/policy-drafts/check",
    summary: "Find a draft's faults, run its tests, and try a call on it. Nothing is stored",
    permission: "policies:read",
    input: z.strictObject({
      ...Source,
      call: z
        .strictObject({
          tool: text(200).min(1),
          input: z.unknown(),
          tier: TrustTier.optional(),
          tainted: z.boolean().optional(),
        })
        .optional(),
    }),
    output: DraftCheck,
  }),
  replayPolicy: route({
    method: "POST",
    path: "/policy-drafts/replay",
    summary: "Run a draft over recorded calls, newest first, and list the verdicts that would change",
    permission: "runs:read",
    input: z.strictObject({
      ...Source,
      /** Take this agent's runs, with the draft as its policy. Otherwise take the runs under the draft's name. */
      agent: Name.optional(),
      since: Moment.optional(),
      limit: count(1, 10_000).default(2000),
    }),
    output: Replay,
  }),
  suggestRules: route({
    method: "GET",
    path: "/policies/{name}/suggestions",
    summary: "Offer allow rules for what people keep approving under a policy, as a draft",
    permission: "runs:read",
    input: Named.extend({ min_approvals: count(1, 1000).default(3), since: Moment.optional() }),
    output: Suggestions,
  }),
};
