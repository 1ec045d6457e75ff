import { PUBLISH_EVENTS, type PublishEventType, type RunSpec, type StoredArtifact } from "@remit/contracts";
import { Asked } from "./approvals.ts";
import { payloadOf } from "./event.ts";
import { flawIn, inTrail } from "./flaw.ts";
import type { Proved } from "./format.ts";
import { replay } from "./replay.ts";

/** What a run's own stream says that its work is. */
interface Work {
  spec?: RunSpec;
  commit?: string;
  tainted: boolean;
  diff?: StoredArtifact & { seq: number };
}

interface Decided {
  leave: "allow" | "deny" | Asked;
  branch: string;
  requestedBy: string;
  /** Whether whoever asked may approve it too. */
  allowSelf: boolean;
  finished: boolean;
}

export function isOfPublishing(type: string): type is PublishEventType {
  return PUBLISH_EVENTS.includes(type as PublishEventType);
}

/** `released` are the artifacts that had been released by then. */
function decide(event: Proved, { spec, commit, diff, tainted }: Work, released: Set<number>): Decided {
  const decision = payloadOf(event, "publish.decision");
  const { input, facts, verdict, approval, publication_id: id } = decision;
  if (
    !spec ||
    facts.tier !== spec.tier ||
    facts.autonomous !== spec.autonomous ||
    facts.tainted !== tainted ||
    facts.read_only ||
    facts.origin !== "control" ||
    facts.grants
  ) {
    throw flawIn(event, "wrong_facts", "was decided on other facts than the RunSpec has");
  }
  const elsewhere = decision.input_exact && (spec.source.kind !== "url" || input.url !== spec.source.url);
  if (elsewhere || input.commit !== commit || input.diff_sha256 !== diff?.sha256) {
    throw flawIn(event, "wrong_facts", "is about another diff, commit or repository than the run's");
  }
  if (diff.findings?.length && !released.has(diff.seq)) {
    throw flawIn(event, "unapproved_release", "is about a diff that was in quarantine");
  }
  replay(
    event,
    { ...decision, tool: "publish", call_id: id, request_id: id, model_call_id: "", sub_agent: null },
    spec,
  );
  const leave = verdict === "ask" ? (approval ? new Asked(approval, decision.input_digest) : "deny") : verdict;
  return {
    leave,
    branch: input.branch,
    requestedBy: decision.requested_by,
    allowSelf: approval?.allow_self ?? true,
    finished: false,
  };
}

function followApproval(event: Proved, { leave, requestedBy, allowSelf }: Decided, spec: RunSpec): void {
  if (!(leave instanceof Asked))
    throw flawIn(event, "wrong_approval", "is about a publication that the gate did not ask about");
  const step = { ...event, type: event.type.replace("publish.approval_", "approval.") };
  if (step.type === "approval.requested") leave.request(step);
  else if (step.type === "approval.voted") leave.vote(step);
  else if (step.type === "approval.vote_voided") leave.votes.delete(payloadOf(step, step.type).member_id);
  else if (step.type === "approval.decided") {
    leave.decide(step, spec);
    if (leave.outcome === "approved" && !allowSelf && leave.votes.has(requestedBy)) {
      throw flawIn(event, "wrong_approval", "approves a publication with the vote of whoever asked for it");
    }
  }
}

function requireLeave(event: Proved, decided: Decided | undefined, branch = decided?.branch): void {
  const leave = decided?.finished === false && decided.branch === branch && decided.leave;
  if (leave === "allow" || (leave instanceof Asked && leave.outcome === "approved")) return;
  throw flawIn(event, "unapproved_release", "shows that work was published with neither an allow nor an approval");
}

function follow(asides: readonly Proved[], work: Work): void {
  const all = new Map<string, Decided>();
  const released = new Set<number>();
  let last = 0;
  for (const event of asides) {
    const { type, seq } = event;
    if (type === "artifact.released") released.add(payloadOf(event, type).seq);
    if (!isOfPublishing(type)) continue;
    if (seq <= last) throw flawIn(event, "reordered_events", "is out of order, or repeated");
    last = seq;
    const id = payloadOf(event, type).publication_id;
    const decided = all.get(id);
    if (type === "publish.decision") {
      if (decided) throw flawIn(event, "wrong_facts", "decides a publication for the second time");
      all.set(id, decide(event, work, released));
    } else if (type === "publish.pushed") requireLeave(event, decided, payloadOf(event, type).branch);
    else if (type === "publish.finished") {
      if (payloadOf(event, type).status === "published") requireLeave(event, decided);
      if (decided) decided.finished = true;
    } else if (decided && work.spec) followApproval(event, decided, work.spec);
    else throw flawIn(event, "wrong_approval", "is about a publication that has no decision");
  }
}

/** Holds each publication among a run's asides to the run's own diff, to its frozen policies, and to its votes. */
export function checkPublications(asides: readonly Proved[], work: Work): void {
  inTrail(() => follow(asides, work));
}
