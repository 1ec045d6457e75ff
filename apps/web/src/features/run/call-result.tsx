import type { CallOutcome, Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import type { ReactNode } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { Section } from "../../components/page.tsx";
import { type CallRow, stateOf } from "../../lib/timeline.ts";

const WHOSE_WORD = { sandbox: "The sandbox's own word, not verified", broker: "Remit's own word, not the sandbox's" };

const OUTCOMES: Record<CallOutcome, (server: string) => string> = {
  answered: (server) => `Answered: the call was sent to ${server} once, and this is its reply.`,
  not_sent: (server) => `Not sent: the call never reached ${server}, so it did not run.`,
  unknown: (server) => `Unknown: the call was sent to ${server}, and may or may not have run. It is not sent again.`,
  repeated: () => "Repeated: the same call had been made already, so this is its result, and nothing was sent again.",
};

function whyNoResult(run: Run, row: CallRow): string {
  const state = stateOf(row);
  const over = isFinished(run.status);
  if (state === "withheld") return "The gate allowed the call, but its reply stopped the run, so it did not run.";
  if (state === "pending") return "The call has not run.";
  if (state !== "allowed" && state !== "approved") return "The call did not run.";
  if (row.sentTo) {
    return `It was sent to ${row.sentTo}, ${over ? "and the run ended with no answer on record" : "which has not answered yet"}.`;
  }
  return over ? "The run ended before the sandbox reported one." : "The sandbox has not reported yet.";
}

export function CallResult({ run, row }: { run: Run; row: CallRow }): ReactNode {
  const { result, decision, sentTo = "its server" } = row;
  // A call of Remit's own is only a question.
  if (decision.facts.origin) return null;
  return (
    <Section title={result?.is_error ? "Result: an error" : "Result"} aside={result && WHOSE_WORD[result.reported_by]}>
      {result?.outcome && (
        <p className={result.outcome === "unknown" ? "text-wait" : "text-muted"}>{OUTCOMES[result.outcome](sentTo)}</p>
      )}
      {result?.output ? (
        <AgentBlock>{result.output}</AgentBlock>
      ) : (
        <p className="text-muted">{result ? "No output." : whyNoResult(run, row)}</p>
      )}
    </Section>
  );
}
