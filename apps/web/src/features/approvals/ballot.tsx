import type { Approval, GrantRequest } from "@remit/contracts";
import { Check, X } from "lucide-react";
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Choice } from "../../components/choice.tsx";
import { Input, Select, TextArea } from "../../components/fields.tsx";
import { Notice } from "../../components/notice.tsx";
import { isForHost } from "../../lib/approval-terms.ts";
import { dissenter, faultOf, type GrantForm, requestOf, startingGrant, whyNoGrant } from "./grant-form.ts";

export interface Answer {
  approve: boolean;
  note: string | undefined;
  grant?: GrantRequest;
}

const SCOPES = { once: "This call only", pattern: "Commands like it" };
const TIMES = ["5m", "15m", "1h", "4h", "1d"];

function ignoreHeldKey(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter") event.preventDefault();
}

function GrantFields({ form, setForm }: { form: GrantForm; setForm: (form: GrantForm) => void }): ReactNode {
  const [times] = useState([...new Set([...TIMES, form.expires_in || "1h"])]);
  const set = (key: keyof GrantForm) => (event: ChangeEvent<{ value: string }>) =>
    setForm({ ...form, [key]: event.target.value });
  return (
    <div className="grid grid-cols-2 gap-3 rounded-md border bg-paper p-3 *:first:col-span-2">
      <TextArea
        label="Patterns"
        hint="One a line. A pattern is a command's leading words, so any words may follow. * stands for one word."
        className="control font-mono field-sizing-content sm:text-xs/5"
        rows={form.patterns.split("\n").length}
        spellCheck={false}
        autoCapitalize="none"
        value={form.patterns}
        onChange={set("patterns")}
      />
      <Input
        label="More uses"
        type="number"
        min={1}
        max={1000}
        placeholder="No limit"
        value={form.uses}
        onChange={set("uses")}
      />
      <Select label="Time limit" value={form.expires_in} onChange={set("expires_in")}>
        {times.map((time) => (
          <option key={time}>{time}</option>
        ))}
        <option value="">No limit</option>
      </Select>
    </div>
  );
}

interface BallotProps {
  approval: Approval;
  busy: boolean;
  send: (answer: Answer) => void;
}

export function Ballot({ approval, busy, send }: BallotProps): ReactNode {
  const { cannot_decide: refusal, terms, publication } = approval;
  const [note, setNote] = useState("");
  // Only the viewer's own choice sets this, so a vote that comes in never widens what Approve does.
  const [typed, setTyped] = useState<GrantForm | null>(null);
  const id = useId();
  const isForMcp = approval.tool.startsWith("mcp__");
  const noGrant = whyNoGrant(approval);
  const form = refusal || noGrant ? null : typed;
  const grant = form ? requestOf(form) : undefined;
  const fault = grant && faultOf(grant);
  const other = noGrant ? undefined : dissenter(approval, grant?.patterns ?? []);
  const answer = (approve: boolean): void => send({ approve, note: note.trim() || undefined, grant });
  const button = { "aria-describedby": id, onKeyDown: ignoreHeldKey };
  const off = busy || refusal !== null;
  const covers = grant
    ? `This call runs, and so do matching commands in this run, until a limit is reached.${terms.quorum > 1 ? " Every approver must name the same patterns." : ""}`
    : publication
      ? "An approval covers this diff, and no other."
      : isForHost(approval)
        ? "An approval covers this host and port, for the rest of the run."
        : ((isForMcp ? null : noGrant) ?? "An approval covers this one call.");
  return (
    <>
      {!refusal && (
        <>
          {!publication && !isForHost(approval) && !isForMcp && (
            <Choice
              label="What to approve"
              options={SCOPES}
              current={form ? "pattern" : "once"}
              off={noGrant ? ["pattern"] : []}
              onChange={(scope) => setTyped(scope === "pattern" ? startingGrant(approval) : null)}
            />
          )}
          {form && <GrantFields form={form} setForm={setTyped} />}
          {other && (
            <Notice tone="wait">
              {other} named {grant ? "other patterns" : "patterns"}. Unless you name the same, only this call is
              approved.
            </Notice>
          )}
          <TextArea
            label="Note"
            rows={2}
            maxLength={2000}
            placeholder={
              publication
                ? "Optional. If you deny it, the run's page shows it."
                : "Optional. If you deny the call, the agent reads it."
            }
            value={note}
            onChange={({ target }) => setNote(target.value)}
          />
        </>
      )}
      {/* It sticks only within the decision, so it never comes into view before the whole call has. */}
      <div className="bottom-0 space-y-2 bg-surface max-sm:sticky max-sm:border-t max-sm:py-2">
        <p id={id} className={refusal || fault ? "text-wait" : "text-xs text-muted"}>
          {refusal ?? fault ?? covers}
        </p>
        <div className="grid grid-cols-[1fr_auto] gap-2 *:min-w-36 sm:grid-cols-2">
          <Button look="danger" {...button} inactive={off} onClick={() => answer(false)}>
            <X aria-hidden /> Deny
          </Button>
          <Button look="primary" {...button} inactive={off || !!fault} onClick={() => answer(true)}>
            <Check aria-hidden /> {grant ? "Approve pattern" : "Approve"}
          </Button>
        </div>
      </div>
    </>
  );
}
