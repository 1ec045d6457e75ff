import type { Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { useQuery } from "@tanstack/react-query";
import { FileDiff, FileDown, ScrollText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { DiffRow } from "../../components/diff-row.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { type DiffLine, parsePatch } from "../../lib/diff.ts";
import { plural } from "../../lib/format.ts";
import { useClient } from "../../lib/queries.ts";
import { HeldDiff } from "../artifacts/held-diff.tsx";

const KINDS = {
  diff: { route: "getRunDiff", icon: FileDiff, suffix: "patch", blank: "The agent changed no files." },
  log: { route: "getRunLog", icon: ScrollText, suffix: "log", blank: "The harness printed nothing." },
} as const;

const MAX_SHOWN_BYTES = 8 * 1024 * 1024;

interface Shown {
  text: string;
  download: ReactNode;
  quarantined?: boolean | undefined;
}

function Artifact({
  run,
  kind,
  view: View,
}: {
  run: Run;
  kind: keyof typeof KINDS;
  view: (shown: Shown) => ReactNode;
}): ReactNode {
  const { route, icon, suffix, blank } = KINDS[kind];
  const client = useClient();
  const { size, quarantined } = run.artifacts.find((artifact) => artifact.kind === kind) ?? {};
  const input = { run_id: run.id, ...(quarantined && { review: true }) };
  const content = useQuery({
    queryKey: [route, run.id],
    queryFn: async () => new Response(await client.call(route, input)).text(),
    enabled: size !== undefined && size > 0 && size <= MAX_SHOWN_BYTES,
    staleTime: "static",
  });
  const download = (
    <a href={client.href(route, input)} download={`${run.id}.${suffix}`} className="link">
      Download
    </a>
  );
  if (size === undefined && !isFinished(run.status)) {
    return (
      <Empty icon={icon} title={`No ${kind} yet`}>
        It is collected when the run ends. Until then, follow the timeline.
      </Empty>
    );
  }
  if (!size) {
    return (
      <Empty icon={icon} title={`No ${kind}`}>
        {size === 0 ? blank : "This run left none. The timeline says why."}
      </Empty>
    );
  }
  if (size > MAX_SHOWN_BYTES) {
    return (
      <Empty icon={FileDown} title={`The ${kind} is too large to show`} action={download}>
        It has {plural(size, "byte")}.
      </Empty>
    );
  }
  return <Loaded query={content}>{(text) => <View {...{ text, download, quarantined }} />}</Loaded>;
}

function Bar({ download, children }: { download: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-between gap-3 border-b px-4 py-2 text-xs text-muted">
      <p>{children}</p>
      {download}
    </div>
  );
}

function Patch({ text, download, quarantined }: Shown): ReactNode {
  const lines = useMemo(() => parsePatch(text), [text]);
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return (
    <>
      <Bar download={download}>
        {plural(count("file"), "file")} changed <span className="text-good">+{count("added")}</span>{" "}
        <span className="text-bad">−{count("removed")}</span> ·{" "}
        {quarantined ? (
          "For review only"
        ) : (
          <>
            Apply it with <code>git apply</code>
          </>
        )}
      </Bar>
      <VirtualList label="Changes" items={lines} rowHeight={20}>
        {(line) => <DiffRow line={line} numbered />}
      </VirtualList>
    </>
  );
}

function Log({ text, download }: Shown): ReactNode {
  const lines = useMemo(() => text.replace(/\n$/, "").split("\n"), [text]);
  return (
    <>
      <Bar download={download}>The harness's own output, with secrets redacted. Open a line to read all of it.</Bar>
      <VirtualList label="Log lines" items={lines} rowHeight={24}>
        {(line, index) => (
          <details className="font-mono text-xs/6">
            <summary className="cursor-pointer truncate px-4 -outline-offset-2 hover:bg-paper">
              <span className="mr-3 inline-block min-w-6 text-right text-muted">{index + 1}</span>
              <AgentText>{line.slice(0, 300)}</AgentText>
            </summary>
            <div className="px-4 pb-2">
              <AgentBlock>{line}</AgentBlock>
            </div>
          </details>
        )}
      </VirtualList>
    </>
  );
}

export function DiffTab({ run }: { run: Run }): ReactNode {
  const diff = <Artifact run={run} kind="diff" view={Patch} />;
  const held = run.artifacts.some(({ kind, quarantined }) => kind === "diff" && quarantined);
  return held ? <HeldDiff run={run}>{diff}</HeldDiff> : diff;
}

export function LogTab({ run }: { run: Run }): ReactNode {
  return <Artifact run={run} kind="log" view={Log} />;
}
