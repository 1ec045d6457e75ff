import { OUTPUT_FOLDER, type Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { formatBytes } from "@remit/core/report";
import { Files } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button, DownloadLink } from "../../components/button.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { useClient } from "../../lib/queries.ts";
import { Findings, type OfArtifact, Release, ReleasedBy, useArtifacts } from "./quarantine.tsx";

function FileRow({ run, artifact }: OfArtifact): ReactNode {
  const { path = "", size, sha256, quarantined, findings, released, cannot_read } = artifact;
  const href = useClient().href("getRunFile", { run_id: run.id, path, review: quarantined || undefined });
  const verb = quarantined ? "Download for review" : "Download";
  return (
    <Row
      title={<AgentText>{path}</AgentText>}
      badges={quarantined && <Badge tone="wait">Quarantined</Badge>}
      detail={
        <>
          {formatBytes(size)} · SHA-256 <code title={sha256}>{sha256.slice(0, 12)}</code>
          {released && " · "}
          <ReleasedBy released={released} />
        </>
      }
      actions={
        <>
          {cannot_read ? (
            <Button refusal={cannot_read}>{verb}</Button>
          ) : (
            <DownloadLink href={href} name={path.split("/").at(-1)}>
              {verb} <span className="sr-only">{path}</span>
            </DownloadLink>
          )}
          {quarantined && <Release run={run} artifact={artifact} />}
        </>
      }
    >
      {findings.length > 0 && <Findings findings={findings} />}
    </Row>
  );
}

export function FilesTab({ run }: { run: Run }): ReactNode {
  const query = useArtifacts(run);
  if (!run.artifacts.some(({ kind }) => kind === "file")) {
    return (
      <Empty icon={Files} title={isFinished(run.status) ? "No files" : "No files yet"}>
        What an agent leaves in <code>{OUTPUT_FOLDER}</code> is kept here when its run ends. Ask for that in the task.
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {({ items }) => (
        <ul aria-label="Files" className="relative divide-y">
          {items.map((artifact) => artifact.kind === "file" && <FileRow key={artifact.path} {...{ run, artifact }} />)}
        </ul>
      )}
    </Loaded>
  );
}
