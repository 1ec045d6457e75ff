import { type RunSpec, triggerIdOf, type Unreplayable } from "@remit/contracts";
import { summariseDiff } from "./changes.ts";
import { isErased, memberOf, payloadOf } from "./event.ts";
import type { Proved, RecordOf } from "./format.ts";
import { isOfPublishing } from "./publications.ts";
import { isOfReach, tellReach } from "./reach.ts";
import type { CallStory, PublicationStory, RunStory } from "./story.ts";

/** A story keeps this many calls, and as many again of those that were not simply allowed. */
const MOST_CALLS = 2000;

/** Builds a run's story from events that have passed their checks. */
export class Teller {
  readonly story: RunStory;
  readonly #people: Map<string, string>;
  readonly #calls = new Map<string, CallStory & { voters: string[] }>();
  readonly #publications = new Map<string, PublicationStory & { voters: string[] }>();
  readonly #approvers = new Map<string, string[]>();
  readonly #releasers = new Map<number, string>();
  /** Allowed calls wait while another of their reply is held. */
  readonly #heldRequests = new Set<string>();

  constructor({ people, repository, task }: RecordOf<"run">, spec: RunSpec) {
    this.#people = new Map(Object.entries(people));
    this.story = {
      spec,
      repository,
      task: typeof task?.text === "string" ? task.text : null,
      startedBy: this.#name(spec.initiator),
      startedAt: "",
      commit: null,
      finishedAt: null,
      finish: null,
      erasure: null,
      calls: [],
      callsLeftOut: 0,
      artifacts: [],
      publications: [],
    };
  }

  aside(event: Proved): void {
    const by = this.#name(event.actor);
    const { reason } = event.payload as { reason?: unknown };
    if (event.type === "artifact.released") this.#releasers.set(payloadOf(event, event.type).seq, by);
    else if (isOfPublishing(event.type)) this.#ofPublication(event);
    else {
      const { cause } = payloadOf(event, "run.erased");
      this.story.erasure = { at: event.at, by, cause, reason: typeof reason === "string" ? reason : null };
    }
  }

  /** The checked content of the latest artifact. */
  diff(patch: string): void {
    Object.assign(this.story.artifacts.at(-1) ?? {}, { changes: summariseDiff(patch) });
  }

  decision(event: Proved, unreplayable: Unreplayable | null): void {
    const decision = payloadOf(event, "tool.decision");
    const { story } = this;
    if (decision.verdict === "ask") this.#heldRequests.add(decision.request_id);
    const plain = decision.verdict === "allow" && !decision.grants_used;
    if (story.calls.length >= (plain ? MOST_CALLS : 2 * MOST_CALLS)) {
      story.callsLeftOut++;
      return;
    }
    const grantedBy = (decision.grants_used ?? []).flatMap(({ approval_id }) => this.#approvers.get(approval_id) ?? []);
    const call = { seq: event.seq, at: event.at, decision, unreplayable, grantedBy: [...new Set(grantedBy)] };
    const number = story.calls.length + story.callsLeftOut + 1;
    const told = { ...call, number, votes: [], voters: [], outcome: null, released: false, failed: null };
    story.calls.push(told);
    this.#calls.set(decision.call_id, told);
  }

  event(event: Proved): void {
    const { story } = this;
    const { type, at } = event;
    if (event.seq === 1) story.startedAt = at;
    if (type === "run.finished") story.finishedAt = at;
    if (isErased(event)) return;
    if (type === "run.finished") story.finish = payloadOf(event, type);
    else if (type === "run.source_resolved") story.commit = payloadOf(event, type).commit;
    else if (type === "workspace.captured") story.workspace = payloadOf(event, type);
    else if (type === "run.tainted") story.tainted = payloadOf(event, type);
    else if (isOfReach(event)) tellReach((story.reach ??= { setup: null, hosts: [], leftOut: 0 }), event);
    else if (type === "artifact.stored") {
      story.artifacts.push({ artifact: payloadOf(event, type), releasedBy: this.#releasers.get(event.seq) ?? null });
    } else if (type === "tool.released") {
      for (const id of payloadOf(event, type).call_ids) Object.assign(this.#calls.get(id) ?? {}, { released: true });
    } else if (type === "tool.withheld") {
      for (const id of payloadOf(event, type).call_ids) {
        this.#heldRequests.add(this.#calls.get(id)?.decision.request_id ?? "");
      }
    } else this.#ofCall(event);
  }

  end(): RunStory {
    for (const call of this.story.calls) {
      const { verdict, request_id } = call.decision;
      if (verdict === "allow" && !this.#heldRequests.has(request_id)) call.released = true;
    }
    return this.story;
  }

  #ofCall(event: Proved): void {
    const { type, at, actor } = event;
    const call = this.#calls.get(String((event.payload as { call_id?: unknown } | null)?.call_id));
    if (!call) return;
    if (type === "tool.result") call.failed = payloadOf(event, type).is_error;
    else if (type === "approval.voted") {
      const { approve, note } = payloadOf(event, type);
      call.votes.push({ by: this.#name(actor), at, approve, note, voided: false });
      call.voters.push(memberOf(actor));
    } else if (type === "approval.vote_voided" && !call.outcome) {
      Object.assign(call.votes[call.voters.indexOf(payloadOf(event, type).member_id)] ?? {}, { voided: true });
    } else if (type === "approval.decided") {
      const { outcome, approval_id } = payloadOf(event, type);
      call.outcome = outcome;
      this.#approvers.set(
        approval_id,
        call.votes.flatMap(({ by, voided }) => (voided ? [] : by)),
      );
    }
  }

  #ofPublication(event: Proved): void {
    const { type, at, actor } = event;
    if (type === "publish.decision") {
      const { publication_id, requested_by: id, input, verdict, reason } = payloadOf(event, type);
      const by = this.#name({ kind: "member", id });
      const told = { at, by, input, verdict, reason, votes: [], voters: [], commit: null, end: null };
      this.story.publications.push(told);
      this.#publications.set(publication_id, told);
    }
    const told = this.#publications.get((event.payload as { publication_id: string }).publication_id);
    if (!told) return;
    if (type === "publish.pushed") told.commit = payloadOf(event, type).commit;
    else if (type === "publish.finished") told.end = payloadOf(event, type);
    else if (type === "publish.approval_voted") {
      const { approve, note } = payloadOf(event, type);
      told.votes.push({ by: this.#name(actor), at, approve, note, voided: false });
      told.voters.push(memberOf(actor));
    } else if (type === "publish.approval_vote_voided") {
      Object.assign(told.votes[told.voters.indexOf(payloadOf(event, type).member_id)] ?? {}, { voided: true });
    }
  }

  #name(actor: Proved["actor"]): string {
    const person = this.#people.get(memberOf(actor)) ?? memberOf(actor);
    if (actor.kind !== "system") return person;
    return triggerIdOf(actor) ? `a trigger, for ${person}` : "Remit";
  }
}
