import type { Verdict } from "@remit/contracts";
import { asYaml } from "./as-yaml.ts";
import { withItems } from "./with-items.ts";

export type TrialKind = "command" | "read" | "write" | "tool";

/** What has been typed into the try-a-call box. Each kind keeps its own text, and a read shares a write's path. */
export interface Trial {
  kind: TrialKind;
  command: string;
  path: string;
  tool: string;
  json: string;
  tainted?: boolean;
}

export const NO_TRIAL: Trial = { kind: "command", command: "", path: "", tool: "", json: "" };

/** Null until there is enough to try, and "malformed" for input that is not JSON. */
export function callOf({
  kind,
  command,
  path,
  tool,
  json,
}: Trial): { tool: string; input: unknown } | "malformed" | null {
  if (kind === "command") return command.trim() ? { tool: "Bash", input: { command } } : null;
  if (kind === "read") return path.trim() ? { tool: "Read", input: { file_path: path.trim() } } : null;
  if (kind === "write") return path.trim() ? { tool: "Write", input: { file_path: path.trim(), content: "" } } : null;
  try {
    const input: unknown = JSON.parse(json.trim() || "{}");
    return tool.trim() ? { tool: tool.trim(), input } : null;
  } catch {
    return "malformed";
  }
}

/** The text with one more test at the end of its list, or null where a line cannot simply be added, as in JSON. */
export function withTest(
  source: string,
  test: { tool: string; input: unknown; tainted?: boolean | undefined; expect: Verdict },
): string | null {
  const item = `- { tool: ${asYaml(test.tool)}, input: ${asYaml(test.input)}, ${test.tainted ? "tainted: true, " : ""}expect: ${test.expect} }`;
  return withItems(source, "tests", [item]);
}
