import type { Connection, ConnectionTest } from "@remit/contracts";
import { Check, CircleHelp, type LucideIcon, X } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { useChange, useClient } from "../../lib/queries.ts";
import { useTryRefusal } from "./refusal.ts";

/** The button, and what its last press came to. */
export function useTest(connection: Connection): { button: ReactNode; result?: ConnectionTest; error: Error | null } {
  const [client, refusal, { name }] = [useClient(), useTryRefusal(connection), connection];
  const test = useChange(() => client.call("testConnection", { name }));
  const button = (
    <Button aria-label={`Test ${name}`} refusal={refusal} inactive={test.isPending} onClick={() => test.mutate()}>
      {test.isPending ? "Testing…" : "Test"}
    </Button>
  );
  return { button, result: test.data, error: test.error };
}

function Findings({
  title,
  icon: Icon,
  colour,
  lines,
}: {
  title: string;
  icon: LucideIcon;
  colour: string;
  lines: string[];
}): ReactNode {
  if (lines.length === 0) return null;
  return (
    <div className="grid gap-x-3 gap-y-1 sm:grid-cols-[8rem_minmax(0,1fr)]">
      <dt className="text-muted">{title}</dt>
      <dd className="space-y-1">
        {lines.map((line) => (
          <p key={line} className="flex gap-1.5">
            <Icon aria-hidden className={`mt-0.5 size-4 shrink-0 ${colour}`} />
            <span className="min-w-0 wrap-anywhere">
              <AgentText>{line}</AgentText>
            </span>
          </p>
        ))}
      </dd>
    </div>
  );
}

export function TestResult({ of }: { of: ConnectionTest | null | undefined }): ReactNode {
  if (!of) return null;
  return (
    <div role="status">
      <dl className="space-y-2">
        <Findings title="Failed" icon={X} colour="text-bad" lines={of.problem ? [of.problem] : []} />
        <Findings title="Established" icon={Check} colour="text-good" lines={of.established} />
        <Findings title="Not established" icon={CircleHelp} colour="text-muted" lines={of.not_established} />
      </dl>
    </div>
  );
}
