import type { McpTool, ToolChange } from "@remit/contracts";
import { unifiedDiff } from "../documents/diff.ts";
import { canonicalJson } from "../ledger/hash.ts";

function textOf(tool: McpTool | undefined): string {
  if (!tool) return "";
  return `${tool.description}\n\n${JSON.stringify(JSON.parse(canonicalJson(tool.input_schema)), null, 2)}\n`;
}

/** How one list of a server's tools differs from another, in all that a model would read. */
export function toolChanges(before: readonly McpTool[], after: readonly McpTool[]): ToolChange[] {
  const names = [...new Set([...before, ...after].map(({ name }) => name))].sort();
  return names.flatMap((name): ToolChange[] => {
    const [old, now] = [before, after].map((tools) => tools.find((tool) => tool.name === name));
    const [oldText, newText] = [textOf(old), textOf(now)];
    if (oldText === newText) return [];
    return [
      { name, change: old ? (now ? "changed" : "removed") : "added", diff: unifiedDiff(oldText, newText, "tool") },
    ];
  });
}
