import type { ApprovalTerms, GrantRequest, RunPayload, RunSpec } from "@remit/contracts";
import { canonicalJson } from "../ledger/hash.ts";
import { memberOf, payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

/** An event's time is the database's, and is taken a moment after a server has read its own clock. */
export const CLOCK_SLACK_MS = 60_000;

/** A call whose verdict was `ask`, and what people have said of it so far. */
export class Asked {
  approvalId: string | null = null;
  outcome: RunPayload<"approval.decided">["outcome"] | null = null;
  /** The votes that count, by member. */
  readonly votes = new Map<string, { approve: boolean; grant: GrantRequest | undefined }>();
  readonly #terms: ApprovalTerms;
  readonly #digest: string;
  #askedAt = 0;

  constructor(terms: ApprovalTerms, digest: string) {
    this.#terms = terms;
    this.#digest = digest;
  }

  request(event: Proved): void {
    const { approval_id, terms } = payloadOf(event, "approval.requested");
    if (this.approvalId || canonicalJson(terms) !== canonicalJson(this.#terms)) {
      throw flawIn(event, "wrong_approval", "asks on other terms than the gate set");
    }
    [this.approvalId, this.#askedAt] = [approval_id, Date.parse(event.at)];
  }

  vote(event: Proved): void {
    const { approval_id, approve, grant } = payloadOf(event, "approval.voted");
    this.#requirePending(event, approval_id);
    if (event.actor.kind !== "member" && event.actor.kind !== "token") {
      throw flawIn(event, "wrong_approval", "is a vote that no member cast");
    }
    if (this.votes.has(memberOf(event.actor))) throw flawIn(event, "wrong_approval", "is one member's second vote");
    this.votes.set(memberOf(event.actor), { approve, grant });
  }

  decide(event: Proved, spec: RunSpec): void {
    const { approval_id, outcome, input_digest } = payloadOf(event, "approval.decided");
    this.#requirePending(event, approval_id);
    const against = outcome === "approved" && this.#objection(event, input_digest, spec);
    if (against) throw flawIn(event, "wrong_approval", `approves a call ${against}`);
    this.outcome = outcome;
  }

  #requirePending(event: Proved, approvalId: string): void {
    if (approvalId === this.approvalId && !this.outcome) return;
    throw flawIn(event, "wrong_approval", "answers an approval that is not pending");
  }

  #objection({ at }: Proved, digest: string, { initiator }: RunSpec): string | null {
    const { quorum, allow_self, expires_in_ms } = this.#terms;
    if (digest !== this.#digest) return "with another input than the one that was asked about";
    if ([...this.votes.values()].some(({ approve }) => !approve)) return "that a member denied";
    if (this.votes.size < Math.max(1, quorum)) return `with ${this.votes.size} of the ${quorum} votes that it needs`;
    if (!allow_self && this.votes.has(memberOf(initiator))) return "with the vote of whoever started the run";
    return Date.parse(at) - this.#askedAt > expires_in_ms + CLOCK_SLACK_MS ? "after its approval had expired" : null;
  }
}
