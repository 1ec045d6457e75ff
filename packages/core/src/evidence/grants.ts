import { type CommandGrant, durationMs, type RunPayload } from "@remit/contracts";
import { canonicalJson } from "../ledger/hash.ts";
import { type Asked, CLOCK_SLACK_MS } from "./approvals.ts";
import { payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

const reach = ({ patterns, answers, expires_at }: CommandGrant): string =>
  canonicalJson([patterns, answers, expires_at]);
const endOf = ({ expires_at }: CommandGrant): number => (expires_at === null ? Infinity : Date.parse(expires_at));

/** The grants that a run's approvals have given, and what is left of each. */
export class Grants {
  readonly #given = new Map<string, { grant: CommandGrant; left: number }>();

  /** A grant may hold only what every approver asked for. */
  give(event: Proved, asked: Asked): void {
    const grant = payloadOf(event, "approval.granted");
    const left = grant.uses_left ?? Infinity;
    const lasts = endOf(grant) - Date.parse(event.at) - CLOCK_SLACK_MS;
    const wanted = [...asked.votes.values()].map((vote) => vote.grant);
    const fits = wanted.every(
      (request) =>
        request &&
        grant.patterns.every((pattern) => request.patterns.includes(pattern)) &&
        left <= (request.uses ?? Infinity) &&
        lasts <= (request.expires_in ? durationMs(request.expires_in) : Infinity),
    );
    if (
      !fits ||
      asked.outcome !== "approved" ||
      grant.approval_id !== asked.approvalId ||
      this.#given.has(grant.approval_id)
    ) {
      throw flawIn(event, "wrong_approval", "grants more than its approvers did");
    }
    this.#given.set(grant.approval_id, { grant, left });
  }

  end(approvalId: string): void {
    const given = this.#given.get(approvalId);
    if (given) given.left = 0;
  }

  /** Checks the grants that a decision claims to have had, and takes off what it used. */
  spend(event: Proved, { facts, grants_used = [] }: RunPayload<"tool.decision">): void {
    const claimed = facts.grants ?? [];
    for (const grant of claimed) {
      const given = this.#given.get(grant.approval_id);
      const live = given && Date.parse(event.at) <= endOf(given.grant) + CLOCK_SLACK_MS;
      if (!live || reach(grant) !== reach(given.grant) || (grant.uses_left ?? Infinity) > given.left) {
        throw flawIn(event, "wrong_facts", "rests on a grant that nobody gave, or that had ended");
      }
    }
    for (const { approval_id, uses } of grants_used) {
      const given = claimed.some((grant) => grant.approval_id === approval_id) && this.#given.get(approval_id);
      if (!given || uses < 1 || uses > given.left)
        throw flawIn(event, "wrong_facts", "uses more of a grant than was left");
      given.left -= uses;
    }
  }
}
