import type { Approval, ApprovalOutcome, Vote } from "@remit/contracts";
import { Check, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import type { Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { TextArea } from "../../components/fields.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { Ago, TimeLeft } from "../../components/time.tsx";
import { useChange, useClient } from "../../lib/queries.ts";

type Answer = "approve" | "deny";

const OUTCOMES: Record<ApprovalOutcome, [Tone, string]> = {
  approved: ["good", "Approved, for this one call."],
  denied: ["plain", "Denied. The call did not run."],
  expired: ["plain", "Nobody decided in time, so the call did not run."],
  withdrawn: ["plain", "The run stopped waiting, so the call did not run."],
};

function CastVote({ vote: { by, approve, note, at } }: { vote: Vote }): ReactNode {
  return (
    <li className="wrap-anywhere">
      <span className="font-medium">{by.name}</span> {approve ? "approved" : "denied"}{" "}
      <span className="text-muted">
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

function ignoreHeldKey(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter") event.preventDefault();
}

function Ballot({
  refusal,
  busy,
  send,
}: {
  refusal: string | null;
  busy: boolean;
  send: (answer: Answer, note: string) => void;
}): ReactNode {
  const [note, setNote] = useState("");
  const id = useId();
  const button = { inactive: busy || refusal !== null, "aria-describedby": id, onKeyDown: ignoreHeldKey };
  return (
    <>
      {!refusal && (
        <TextArea
          label="Note"
          rows={2}
          maxLength={2000}
          placeholder="Optional"
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
      )}
      <p id={id} className={refusal ? "text-wait" : "text-xs text-muted"}>
        {refusal ?? "An approval covers this one call. If you deny it, the agent reads your note."}
      </p>
      <div className="grid grid-cols-2 gap-2">
        <Button look="danger" {...button} onClick={() => send("deny", note)}>
          <X aria-hidden /> Deny
        </Button>
        <Button look="primary" {...button} onClick={() => send("approve", note)}>
          <Check aria-hidden /> Approve
        </Button>
      </div>
    </>
  );
}

/** Give it the approval's id as its key, so that neither the focus nor a note passes to another approval. */
export function Decision({ approval }: { approval: Approval }): ReactNode {
  const { id, status, terms, votes, expires_at, cannot_decide } = approval;
  const client = useClient();
  const frame = useRef<HTMLDivElement>(null);
  const vote = useChange(({ answer, note }: { answer: Answer; note: string }) =>
    client.call(answer, { approval_id: id, note: note.trim() || undefined }),
  );
  // The pressed button goes, and would take the keyboard's place in the page with it.
  const send = (answer: Answer, note: string): void =>
    vote.mutate({ answer, note }, { onSuccess: () => frame.current?.focus() });
  const approvals = votes.filter(({ approve }) => approve).length;
  const terse = (
    <>
      {approvals} of {terms.quorum} approved · <TimeLeft until={expires_at} />
    </>
  );
  return (
    <div ref={frame} tabIndex={-1} className="outline-none">
      <Section title="Decision" aside={status === "pending" && terse}>
        <ErrorNotice error={vote.error} />
        {status !== "pending" && <Notice tone={OUTCOMES[status][0]}>{OUTCOMES[status][1]}</Notice>}
        {votes.length > 0 && (
          <ul className="space-y-2">
            {votes.map((cast) => (
              <CastVote key={cast.by.id} vote={cast} />
            ))}
          </ul>
        )}
        {status === "pending" && <Ballot refusal={cannot_decide} busy={vote.isPending} send={send} />}
      </Section>
    </div>
  );
}
