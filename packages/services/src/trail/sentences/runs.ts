import { count } from "@remit/core/report";
import { list, type Sentences } from "./parts.ts";

const VERDICTS = { allow: "allowed that", ask: "asked for a person", deny: "denied that" };

export const RUN_SENTENCES = {
  "approval.answered": (p) => `${p.approve ? "Approved" : "Denied"} a call of the run ${p.run_id}`,
  "publish.decision": (p, of) =>
    `Asked the gate to publish the run ${p.run_id} to ${p.input.repository} for ${of(p.requested_by)}, and it ${VERDICTS[p.verdict]}`,
  "publish.approval_requested": (p) => `Asked for approval to publish the run ${p.run_id}`,
  "publish.approval_voted": (p) => `${p.approve ? "Approved" : "Denied"} publishing the run ${p.run_id}`,
  "publish.approval_vote_voided": (p, of) => `Voided the vote of ${of(p.member_id)} on publishing the run ${p.run_id}`,
  "publish.approval_escalated": (p) => `Opened the approval to publish the run ${p.run_id} to ${list(p.to)}`,
  "publish.approval_decided": (p) => `Closed the approval to publish the run ${p.run_id} as ${p.outcome}`,
  "github.replied": (p) => `${p.written ? "Told" : "Could not tell"} its pull request how the run ${p.run_id} ended`,
  "publish.pushed": (p) => `Pushed the commit ${p.commit.slice(0, 12)} to the new branch ${p.branch}`,
  "publish.finished": (p) =>
    p.status === "published"
      ? `Published the run ${p.run_id}${p.pull_request ? ` as ${p.pull_request.url}` : ""}`
      : `Ended the publishing of the run ${p.run_id} as ${p.status}`,
  "artifact.released": (p) => `Released a quarantined ${p.kind} of the run ${p.run_id}`,
  "upload.stored": (p) => `Uploaded ${count(p.size, "byte")}`,
} satisfies Partial<Sentences>;
