import type { Approval, ApprovalTerms, CommandGrant, GrantRequest } from "@remit/contracts";
import { formatDuration, plural } from "./format.ts";

function describeApprover(entry: string): string {
  const [kind, name = ""] = entry.split(":");
  return kind === "team" ? `a member of the team ${name}` : `${/^[aeiou]/.test(name) ? "an" : "a"} ${name}`;
}

/** One list of a policy's `from`, any entry of which will do. */
export function describeApprovers(list: readonly string[]): string {
  return list.map(describeApprover).join(" or ");
}

export function whoMayApprove({ from, allow_self }: ApprovalTerms): string {
  const who = from.map(describeApprovers).join(", who is also ").replace(/^a/, "A") || "Any approver";
  return allow_self ? who : `${who}, but not whoever started the run`;
}

export function whatExpiryDoes({ on_expiry }: ApprovalTerms): string {
  return on_expiry === "stop"
    ? "The call is denied and the run stops, with its work kept"
    : "The call is denied and the run goes on";
}

export function describeTerms(terms: ApprovalTerms): string {
  return `${plural(terms.quorum, "approval")} within ${formatDuration(terms.expires_in_ms)}. ${whoMayApprove(terms)}.`;
}

export function describeLimits({ uses, expires_in }: GrantRequest): string {
  return [uses && plural(uses, "more use"), expires_in && `for ${expires_in}`].filter(Boolean).join(", ");
}

export function grantState({ uses_left, expires_at }: CommandGrant, now: number): "live" | "used up" | "expired" {
  if (uses_left === 0) return "used up";
  return expires_at !== null && Date.parse(expires_at) <= now ? "expired" : "live";
}

/** The gateway asked, for a program in the sandbox. No tool of a model's can have this name. */
export function isForHost({ tool }: Pick<Approval, "tool">): boolean {
  return tool === "host";
}
