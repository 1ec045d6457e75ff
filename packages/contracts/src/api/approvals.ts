import { z } from "zod";
import { Approval, GrantRequest } from "../approvals.ts";
import { Id, text } from "../primitives.ts";
import { page, PageQuery, route } from "./route.ts";

const OneApproval = z.strictObject({ approval_id: Id });
const Ballot = OneApproval.extend({ note: text(2000).trim().optional() });

export const approvalRoutes = {
  listApprovals: route({
    method: "GET",
    path: "/approvals",
    summary: "List approvals, newest first",
    permission: "runs:read",
    input: z.strictObject({
      ...PageQuery,
      status: z.enum(["pending", "decided", "all"]).default("pending"),
      run_id: Id.optional(),
      whose: z
        .enum(["mine", "all"])
        .default("all")
        .describe("`mine` is those that wait for the caller, and those on which the caller has voted."),
    }),
    output: page(Approval),
  }),
  countApprovals: route({
    method: "GET",
    path: "/inbox",
    summary: "Count the pending approvals, and those that the caller can decide, each up to 1,000",
    permission: "runs:read",
    input: z.strictObject({}),
    output: z.object({ mine: z.int(), all: z.int() }),
  }),
  getApproval: route({
    method: "GET",
    path: "/approvals/{approval_id}",
    summary: "Read an approval",
    permission: "runs:read",
    input: OneApproval,
    output: Approval,
  }),
  approve: route({
    method: "POST",
    path: "/approvals/{approval_id}/approve",
    summary: "Approve a held call: once, or with a grant for commands like it",
    permission: "approvals:decide",
    input: Ballot.extend({ grant: GrantRequest.optional() }),
    output: Approval,
  }),
  deny: route({
    method: "POST",
    path: "/approvals/{approval_id}/deny",
    summary: "Deny a held call. The agent reads the note",
    permission: "approvals:decide",
    input: Ballot,
    output: Approval,
  }),
};
