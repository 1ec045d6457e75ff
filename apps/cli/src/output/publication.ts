import type { Publication } from "@remit/contracts";
import { escapeLine } from "./terminal.ts";

const STANDINGS = {
  waiting: "once the run has completed",
  awaiting_approval: "waiting for a person",
  publishing: "under way",
  denied: "denied",
  withdrawn: "withdrawn",
  failed: "failed",
} as const;

/** One line on how a publication stands. */
export function describePublication({ status, pushed, pull_request, problem }: Publication): string {
  const branch = pushed && `the branch ${pushed.branch}`;
  if (status === "published") return pull_request ? `${pull_request.url}, from ${branch}` : `as ${branch}`;
  return [`${STANDINGS[status]}${branch ? `, after pushing ${branch}` : ""}`, problem && escapeLine(problem, 2000)]
    .filter(Boolean)
    .join(". ");
}
