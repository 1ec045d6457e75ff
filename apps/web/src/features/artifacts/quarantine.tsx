import type { Artifact, ArtifactDetail, Finding, Run } from "@remit/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Input } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { formatDay, plural } from "../../lib/format.ts";
import { useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export interface OfArtifact {
  run: Run;
  artifact: ArtifactDetail;
}

export function useArtifacts(run: Run): UseQueryResult<{ items: ArtifactDetail[] }> {
  // Asked before the run has any, the answer would be an empty list that nothing reads again.
  return useRead("listArtifacts", { run_id: run.id }, { enabled: run.artifacts.length > 0 });
}

function titleOf({ kind, path }: Artifact): string {
  return path ?? `the ${kind}`;
}

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <ul aria-label="Findings" className="space-y-1 text-xs/5 wrap-anywhere">
      {findings.map(({ path, line, detail }, index) => (
        <li key={index}>
          <code className="mr-2 empty:hidden">
            <AgentText>{line ? `${path}:${line}` : path}</AgentText>
          </code>{" "}
          <AgentText>{detail}</AgentText>
        </li>
      ))}
    </ul>
  );
}

export function ReleasedBy({ released }: Pick<ArtifactDetail, "released">): ReactNode {
  return released && <AgentText>{`Released by ${released.by.name} on ${formatDay(released.at)}`}</AgentText>;
}

export function Release({ run, artifact }: OfArtifact): ReactNode {
  const [client, { kind, path }] = [useClient(), artifact];
  return (
    <FormDialog
      opener={
        <Button aria-label={`Release ${titleOf(artifact)}`} refusal={useRefusal("artifacts:release", run.team_id)}>
          Release
        </Button>
      }
      title={`Release this ${kind}?`}
      about="Whoever may read the run can then take it as it is, with what was found in it. That cannot be undone."
      verb={`Release ${kind}`}
      look="danger"
      submit={(values) => client.call("releaseArtifact", { run_id: run.id, kind, path, reason: values.text("reason") })}
    >
      <Findings findings={artifact.findings} />
      <Input
        label="Why it is safe"
        name="reason"
        maxLength={500}
        autoCapitalize="sentences"
        hint="It is kept in the audit trail."
        required
      />
    </FormDialog>
  );
}

/** Tells whoever opens the run that some of its work is held, and leads there. */
export function QuarantineNotice({
  run,
  tab,
  open,
}: {
  run: Run;
  tab: string;
  open: (tab: "diff" | "files") => unknown;
}): ReactNode {
  const held = run.artifacts.filter(({ quarantined }) => quarantined);
  const files = held.filter(({ kind }) => kind === "file").length;
  const diff = held.length > files;
  if (held.length === 0 || tab === (diff ? "diff" : "files") || (files > 0 && tab === "files")) return null;
  const parts = [...(diff ? ["the diff"] : []), ...(files > 0 ? [plural(files, "file")] : [])];
  return (
    <Notice tone="wait">
      <div className="flex items-center justify-between gap-3">
        <span>Quarantined: {parts.join(" and ")}.</span>
        <Button className="text-ink" onClick={() => open(diff ? "diff" : "files")}>
          See why
        </Button>
      </div>
    </Notice>
  );
}
