import { unifiedDiff } from "@remit/core";
import { type ReactNode, useMemo } from "react";
import { parsePatch } from "../lib/diff.ts";
import { DiffRow } from "./diff-row.tsx";

export function TextDiff({ label, before, after }: { label: string; before: string; after: string }): ReactNode {
  return <PatchFigure label={label} patch={useMemo(() => unifiedDiff(before, after, "text"), [before, after])} />;
}

/** The diff of one text. */
export function PatchFigure({ label, patch }: { label: string; patch: string }): ReactNode {
  // The caption stands in for the file's name and the first hunk's header.
  const lines = useMemo(() => parsePatch(patch).slice(2), [patch]);
  const count = (kind: string): number => lines.filter((line) => line.kind === kind).length;
  return (
    <figure aria-label={label} className="overflow-hidden rounded-md border">
      <figcaption className="flex justify-between gap-3 border-b bg-sunken px-3 py-1 text-xs/5 text-muted">
        <span className="min-w-0 wrap-anywhere">{label}</span>
        <span className="shrink-0 tabular-nums">
          <span className="text-good">+{count("added")}</span> <span className="text-bad">−{count("removed")}</span>
        </span>
      </figcaption>
      {lines.length === 0 && <p className="px-3 py-2 text-muted">The text is the same.</p>}
      {lines.map((line, index) => (
        <DiffRow key={index} line={line} numbered />
      ))}
    </figure>
  );
}
