import type { FrozenPolicy, RuleRef } from "@remit/contracts";
import type { ReactNode } from "react";
import { useRead } from "../lib/queries.ts";
import { ruleExtent } from "../lib/rule-extent.ts";
import { AgentText } from "./agent-text.tsx";
import { Loaded } from "./states.tsx";

const CONTEXT_LINES = 1;

/** A whole policy, or only the rule that starts on `line` with a little of what surrounds it. */
export function PolicySource({ policy, line }: { policy: FrozenPolicy; line?: number }): ReactNode {
  const lines = policy.source.trimEnd().split("\n");
  const last = line === undefined ? 0 : ruleExtent(lines, line);
  const from = line === undefined ? 1 : Math.max(1, line - CONTEXT_LINES);
  const to = line === undefined ? lines.length : last + CONTEXT_LINES;
  // On a phone, the lines around a rule would push the decision out of sight.
  const aside = `border-transparent ${line === undefined ? "" : "max-sm:hidden"}`;
  return (
    <figure className="overflow-hidden rounded-md border bg-paper font-mono text-xs/5">
      <figcaption className="border-b bg-sunken px-3 py-1 font-sans text-muted">
        Policy <span className="font-medium text-ink">{policy.name}</span>, version {policy.version}
        {line !== undefined && `, line ${line}`}
      </figcaption>
      {lines.slice(from - 1, to).map((text, index) => {
        const number = from + index;
        const inRule = line !== undefined && number >= line && number <= last;
        const Text = inRule ? "mark" : "span";
        return (
          <div key={number} className={`flex gap-3 border-l-2 pr-3 ${inRule ? "border-accent bg-accent-soft" : aside}`}>
            <span className="w-7 shrink-0 text-right text-muted select-none">{number}</span>
            <Text className="min-w-0 bg-transparent pl-[6ch] -indent-[6ch] wrap-anywhere whitespace-pre-wrap text-ink">
              <AgentText>{text}</AgentText>
            </Text>
          </div>
        );
      })}
    </figure>
  );
}

/** A rule as the run froze it, whatever has been published since. */
export function FrozenRule({ runId, rule }: { runId: string; rule: RuleRef }): ReactNode {
  const frozen = useRead("getRunSpec", { run_id: runId }, { staleTime: "static" });
  return (
    <Loaded query={frozen}>
      {({ spec }) => {
        const policy = spec.policies.find(({ name }) => name === rule.policy);
        return policy && <PolicySource policy={policy} line={rule.line ?? undefined} />;
      }}
    </Loaded>
  );
}
