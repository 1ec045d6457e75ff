import type { Approval, Vote } from "@remit/contracts";
import { type ReactNode, useRef } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Meter } from "../../components/meter.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Ago, TimeLeft, useNow } from "../../components/time.tsx";
import {
  describeApprovers,
  describeLimits,
  isForHost,
  whatExpiryDoes,
  whoMayApprove,
} from "../../lib/approval-terms.ts";
import { formatDuration } from "../../lib/format.ts";
import { useChange, useClient } from "../../lib/queries.ts";
import { type Answer, Ballot } from "./ballot.tsx";
import { Grant, Patterns } from "./grant.tsx";

const PUBLISHING: Record<Approval["status"], string> = {
  pending: "",
  approved: "Approved, for this one diff.",
  denied: "Denied. Nothing was pushed.",
  expired: "Expired. It was not decided in time, so nothing was pushed.",
  withdrawn: "The request was withdrawn, so nothing was pushed.",
};

function outcomeOf(approval: Approval): string {
  const { status, grant, votes, terms, erased, publication } = approval;
  if (publication) return PUBLISHING[status];
  if (status === "denied") return "Denied. The call did not run.";
  if (status === "withdrawn") return "The run stopped waiting, so the call did not run.";
  if (status === "expired") {
    const stopped = terms.on_expiry === "stop" ? " The run was stopped, with its work kept." : "";
    return `Expired. It was not decided in time, so the call did not run.${stopped}`;
  }
  if (erased) return "Approved.";
  if (isForHost(approval)) return "Approved, for this host and port until the run ends.";
  if (grant) return "Approved, with a grant for commands like it in this run.";
  const split = votes.some((vote) => vote.grant) ? " The approvers did not all name the same patterns." : "";
  return `Approved, for this one call.${split}`;
}

function CastVote({ vote: { by, approve, note, grant, at } }: { vote: Vote }): ReactNode {
  return (
    <li className="wrap-anywhere">
      <span className="font-medium">{by.name}</span> {approve ? "approved" : "denied"}{" "}
      {grant && <Patterns patterns={grant.patterns} />}
      <span className="text-muted">
        {grant && `(${describeLimits(grant)}) `}
        <Ago at={at} />
      </span>
      {note && (
        <blockquote className="mt-1 border-l-2 border-edge pl-3 whitespace-pre-wrap">
          <AgentText>{note}</AgentText>
        </blockquote>
      )}
    </li>
  );
}

function Terms({ approval: { terms, created_at, production, publication } }: { approval: Approval }): ReactNode {
  const waited = useNow(1000) - Date.parse(created_at);
  const added = terms.escalations?.map(({ after_ms, to }, index) => (
    <p key={index}>
      Also {describeApprovers(to)},{" "}
      {waited < after_ms
        ? `in ${formatDuration(after_ms - waited)}`
        : `since it has waited ${formatDuration(after_ms)}`}
    </p>
  ));
  return (
    <div className="pt-2 text-xs">
      <Facts
        facts={{
          "Who may approve": whoMayApprove(terms),
          Production: production && "Approving needs a recent second factor",
          "After a wait": added?.length && added,
          "On expiry": publication ? "Nothing is pushed" : whatExpiryDoes(terms),
        }}
      />
    </div>
  );
}

/** Give it the approval's id as its key, so that neither the focus nor a note passes to another approval. */
export function Decision({ approval }: { approval: Approval }): ReactNode {
  const { id, run_id, status, terms, votes, grant, expires_at } = approval;
  const client = useClient();
  const frame = useRef<HTMLDivElement>(null);
  const vote = useChange(({ approve, note, grant: wanted }: Answer) =>
    approve
      ? client.call("approve", { approval_id: id, note, grant: wanted })
      : client.call("deny", { approval_id: id, note }),
  );
  // The pressed button goes, and would take the keyboard's place in the page with it.
  const send = (answer: Answer): void => vote.mutate(answer, { onSuccess: () => frame.current?.focus() });
  const pending = status === "pending";
  const approvals = votes.filter(({ approve }) => approve).length;
  const terse = (
    <>
      {approvals} of {terms.quorum} approved · <TimeLeft until={expires_at} />
    </>
  );
  return (
    <div ref={frame} tabIndex={-1} className="outline-none">
      <Section title="Decision" aside={pending && terse}>
        {pending && terms.quorum > 1 && <Meter share={approvals / terms.quorum} tone="good" />}
        <ErrorNotice error={vote.error} />
        {!pending && <Notice tone={status === "approved" ? "good" : "plain"}>{outcomeOf(approval)}</Notice>}
        {grant && <Grant grant={grant} runId={run_id} />}
        {votes.length > 0 && (
          <ul className="space-y-2">
            {votes.map((cast) => (
              <CastVote key={cast.by.id} vote={cast} />
            ))}
          </ul>
        )}
        {pending && <Ballot approval={approval} busy={vote.isPending} send={send} />}
        {pending && <Terms approval={approval} />}
      </Section>
    </div>
  );
}
