import type { DraftCheck, Judgement } from "@remit/contracts";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ChangeEvent, ComponentProps, ReactNode } from "react";
import { ActionList } from "../../components/action-list.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { Choice } from "../../components/choice.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { Reason } from "../../components/reason.tsx";
import { describeTerms } from "../../lib/approval-terms.ts";
import { useClient, useOrg } from "../../lib/queries.ts";
import { useDebounced } from "../../lib/use-debounced.ts";
import { useViewer } from "../../lib/viewer.ts";
import type { EditorHandle } from "./editor.tsx";
import { callOf, NO_TRIAL, type Trial, withTest } from "./trial.ts";
import { PAUSE_MS } from "./use-findings.ts";

const KINDS = { command: "Command", read: "Read", write: "Write", tool: "Other tool" };

export interface Tried {
  check: DraftCheck | undefined;
  error: Error | null;
  /** The answer is about what was there before the last key press. */
  stale: boolean;
}

export function useTried(source: string, trial: Trial): Tried {
  const client = useClient();
  const call = callOf(trial);
  const typed =
    call && call !== "malformed" ? JSON.stringify({ source, call: { ...call, tainted: trial.tainted } }) : "";
  const request = useDebounced(typed, PAUSE_MS);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [useOrg(), "tried", request],
    queryFn: ({ signal }) => (request ? client.call("checkPolicy", JSON.parse(request), { signal }) : null),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { check: (typed && data) || undefined, error, stale: isPlaceholderData || request !== typed };
}

function Answer({ judgement, goTo }: { judgement: Judgement } & EditorHandle): ReactNode {
  const { verdict, reason, actions, approval } = judgement;
  return (
    <div className="divide-y rounded-md border bg-paper *:px-3 *:py-2">
      <div className="flex gap-2">
        <StateBadge state={verdict} />
        <div className="min-w-0">
          <Reason>{reason}</Reason>
          {approval && <p className="text-xs text-muted">{describeTerms(approval)}</p>}
        </div>
      </div>
      {actions.length > 0 && <ActionList actions={actions} goTo={goTo} />}
    </div>
  );
}

interface TryProps extends EditorHandle {
  name: string;
  trial: Trial;
  setTrial: (trial: Trial) => void;
  tried: Tried;
  text: string;
  edit: (text: string) => void;
}

export function TryCall({
  name,
  trial,
  setTrial,
  tried: { check, error, stale },
  text,
  edit,
  goTo,
}: TryProps): ReactNode {
  const baseline = useViewer().organisation.baseline_policy;
  const bind = (key: Exclude<keyof Trial, "tainted">): ComponentProps<"input"> & ComponentProps<"textarea"> => ({
    value: trial[key],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => setTrial({ ...trial, [key]: target.value }),
    className: "control block font-mono field-sizing-content resize-none sm:text-xs/5",
    spellCheck: false,
    autoComplete: "off",
    autoCapitalize: "none",
  });
  const { kind } = trial;
  const call = callOf(trial);
  const verdict = check?.judgement?.verdict;
  const tested =
    call && call !== "malformed" && verdict && withTest(text, { ...call, tainted: trial.tainted, expect: verdict });
  // A test is of this policy alone, so a verdict that a baseline had a part in would not hold.
  const alone = !baseline || baseline === name;
  return (
    <Section title="Try a call" aside={!alone && `With the baseline, ${baseline}`}>
      <Choice
        label="Kind of call"
        options={KINDS}
        current={kind}
        onChange={(next) => setTrial({ ...trial, kind: next })}
      />
      {kind === "command" && (
        <textarea aria-label="Command to try" rows={1} placeholder="e.g. cd api && git push" {...bind("command")} />
      )}
      {(kind === "read" || kind === "write") && (
        <input aria-label="Path to try" placeholder="e.g. config/.env" {...bind("path")} />
      )}
      {kind === "tool" && (
        <>
          <input aria-label="Tool to try" maxLength={200} placeholder="e.g. mcp__billing__refund" {...bind("tool")} />
          <textarea aria-label="Input as JSON" rows={2} placeholder='e.g. { "amount": 250 }' {...bind("json")} />
        </>
      )}
      {text.includes("tainted") && (
        <Checkbox
          label="In a tainted run"
          checked={trial.tainted === true}
          onChange={({ target }) => setTrial({ ...trial, tainted: target.checked })}
        />
      )}
      <ErrorNotice error={error} />
      <div role="status" aria-label="Verdict" aria-busy={stale} className="aria-busy:opacity-50">
        {call === "malformed" && <p className="text-muted">The input is not valid JSON yet.</p>}
        {check?.judgement && <Answer judgement={check.judgement} goTo={goTo} />}
        {check && !check.judgement && <p className="text-muted">There is a verdict once the problems are fixed.</p>}
      </div>
      {alone && tested && (
        <Button
          inactive={stale}
          onClick={() => {
            edit(tested);
            setTrial({ ...NO_TRIAL, kind });
          }}
        >
          Keep as a test
        </Button>
      )}
    </Section>
  );
}
