import { ApiError, type DocumentIssue, RemitError } from "@remit/contracts";
import { createRedactor, formatIssue } from "@remit/core";
import { messageOf } from "../../bootstrap/progress.js";
import { escapeText } from "./terminal.ts";

const NEXT_STEP: Partial<Record<string, string>> = {
  unauthenticated:
    "Check REMIT_TOKEN, or unset it and run `remit login`. On the host, `remit admin bootstrap --org SLUG --email ADDRESS` gives a new one.",
};

function linesOf(error: unknown): string[] {
  const listed = (issues: DocumentIssue[] = []) => issues.map(formatIssue);
  if (error instanceof RemitError) return [...listed(error.issues), error.message];
  if (!(error instanceof ApiError)) return [messageOf(error)];
  const { code, detail, issues, request_id: id } = error.problem;
  const next = code === "internal" ? `Look for request ${id} in the server's log.` : NEXT_STEP[code];
  // The detail ends with the first issue, for callers that show nothing else.
  const lines = listed(issues);
  return [...lines, (lines[0] && detail.split(lines[0])[0]?.trim()) || detail, ...(next ? [next] : [])];
}

export function describeFailure(error: unknown): string {
  const stack = process.env.REMIT_DEBUG && error instanceof Error ? [String(error.stack)] : [];
  return escapeText(createRedactor().text([...linesOf(error), ...stack].join("\n")));
}
