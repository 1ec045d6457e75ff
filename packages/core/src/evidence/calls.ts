import type { RunSpec, Unreplayable } from "@remit/contracts";
import { totalTokens } from "../budget/cost.ts";
import { Asked } from "./approvals.ts";
import { payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";
import { Grants } from "./grants.ts";
import { replay } from "./replay.ts";

/** Follows a run's calls from decision to result, and holds each step to the RunSpec and to the events before it. */
export class Calls {
  approved = 0;
  readonly #spec: RunSpec;
  readonly #calls = new Map<string, "allow" | "deny" | Asked>();
  readonly #sent = new Set<string>();
  readonly #grants = new Grants();
  /** At least this much had been spent. A reply with no usage was charged for tokens that no event counts. */
  readonly #spent = { tokens: 0, cost: 0 };
  #stopped = false;

  constructor(spec: RunSpec) {
    this.#spec = spec;
  }

  /** Null if the verdict was derived again. */
  decide(event: Proved): Unreplayable | null {
    const decision = payloadOf(event, "tool.decision");
    const { call_id, verdict, approval, facts } = decision;
    const { tool_calls, tokens, cost_nano_usd } = facts.counters;
    if (facts.tier !== this.#spec.tier || facts.autonomous !== this.#spec.autonomous) {
      throw flawIn(event, "wrong_facts", "was decided for another trust tier or oversight than the RunSpec has");
    }
    if (this.#calls.has(call_id)) throw flawIn(event, "wrong_facts", "decides a call for the second time");
    if (tool_calls !== this.#calls.size || tokens < this.#spent.tokens || cost_nano_usd < this.#spent.cost) {
      throw flawIn(event, "wrong_facts", "was decided on other figures than the events before it add up to");
    }
    this.#grants.spend(event, decision);
    const unreplayable = replay(event, decision, this.#spec);
    if (verdict === "allow") this.#requireRunning(event);
    const asked = approval && new Asked(approval, decision.input_digest);
    this.#calls.set(call_id, verdict === "ask" ? (asked ?? "deny") : verdict);
    return unreplayable;
  }

  /** Any event but a decision. */
  follow(event: Proved): void {
    const { type } = event;
    if (type === "model.replied" || type === "model.failed") {
      const { usage, cost_nano_usd } = payloadOf(event, type);
      this.#spent.tokens += usage ? totalTokens(usage) : 0;
      this.#spent.cost += cost_nano_usd;
    } else if (type === "run.stop_requested") this.#stopped = true;
    else if (type === "tool.result") this.#requireLeave(event, payloadOf(event, type).call_id);
    else if (type === "tool.sent") this.#send(event);
    else if (type === "tool.released") {
      this.#requireRunning(event);
      for (const id of payloadOf(event, type).call_ids) this.#requireLeave(event, id);
    } else if (type === "approval.requested") this.#asked(event, payloadOf(event, type)).request(event);
    else if (type === "approval.voted") this.#asked(event, payloadOf(event, type)).vote(event);
    else if (type === "approval.granted") this.#grants.give(event, this.#asked(event, payloadOf(event, type)));
    else if (type === "approval.vote_voided") {
      const voided = payloadOf(event, type);
      const asked = this.#asked(event, voided);
      if (asked.outcome) this.#grants.end(voided.approval_id);
      else asked.votes.delete(voided.member_id);
    } else if (type === "approval.decided") {
      const asked = this.#asked(event, payloadOf(event, type));
      asked.decide(event, this.#spec);
      if (asked.outcome === "approved") this.approved++;
    } else if (type === "run.finished" && payloadOf(event, type).usage.tool_calls !== this.#calls.size) {
      throw flawIn(event, "wrong_facts", `counts other calls than the ${this.#calls.size} that have a decision`);
    }
  }

  #send(event: Proved): void {
    const { call_id } = payloadOf(event, "tool.sent");
    this.#requireRunning(event);
    this.#requireLeave(event, call_id);
    if (this.#sent.has(call_id)) throw flawIn(event, "unapproved_release", `sends the call ${call_id} a second time`);
    this.#sent.add(call_id);
  }

  #asked(event: Proved, { call_id }: { call_id: string }): Asked {
    const call = this.#calls.get(call_id);
    if (call instanceof Asked) return call;
    throw flawIn(event, "wrong_approval", "is about a call that the gate did not ask about");
  }

  #requireLeave(event: Proved, id: string): void {
    const call = this.#calls.get(id);
    if (call === "allow" || (call instanceof Asked && call.outcome === "approved")) return;
    throw flawIn(
      event,
      "unapproved_release",
      `shows that the call ${id} was released with neither an allow nor an approval`,
    );
  }

  #requireRunning(event: Proved): void {
    if (this.#stopped) throw flawIn(event, "unapproved_release", "releases a call after the run was told to stop");
  }
}
