import type { ConfigChange } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Notice } from "../../components/notice.tsx";
import { PatchFigure } from "../../components/text-diff.tsx";

const CHANGES: Record<ConfigChange["change"], [string, Tone]> = {
  added: ["New", "good"],
  changed: ["Changed", "wait"],
  removed: ["Removed", "bad"],
  unchanged: ["Unchanged", "plain"],
};

/** More than this is drawn only when it is opened. */
const OPEN_FILES = 20;
const OPEN_CHARACTERS = 30_000;

function Content({ file: { text, diff, size, sha256, change } }: { file: ConfigChange }): ReactNode {
  if (text === null) {
    return (
      <Notice tone="wait">
        It is not text, so it cannot be shown: {size} bytes with the SHA-256 <code className="text-xs">{sha256}</code>.
      </Notice>
    );
  }
  if (diff) return <PatchFigure label={`${size} bytes`} patch={diff} />;
  return (
    <>
      {change === "changed" && <Notice tone="wait">What differs is its mode, its encoding or a hidden secret.</Notice>}
      <AgentBlock>{text}</AgentBlock>
    </>
  );
}

function File({ file, index }: { file: ConfigChange; index: number }): ReactNode {
  const [open, setOpen] = useState(
    file.change !== "unchanged" && index < OPEN_FILES && file.diff.length < OPEN_CHARACTERS,
  );
  const [label, tone] = CHANGES[file.change];
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="cursor-pointer py-1 wrap-anywhere">
        <code className="mr-2 text-xs font-medium">
          <AgentText>{file.path}</AgentText>
        </code>
        <Badge tone={tone}>{label}</Badge> {file.executable && <Badge>Executable</Badge>}
      </summary>
      <div className="mt-1 space-y-2">{open && <Content file={file} />}</div>
    </details>
  );
}

export function Changes({ changes }: { changes: ConfigChange[] }): ReactNode {
  return changes.map((file, index) => <File key={file.path} {...{ file, index }} />);
}
