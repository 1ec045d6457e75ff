import type { ToolDefinition } from "@remit/contracts";

function takingText(name: string, member: string, others: Record<string, object>): ToolDefinition {
  const properties = { [member]: { type: "string" }, ...others };
  return { name, input_schema: { type: "object", properties, required: [member] } };
}

/** The surface for a call that Remit makes on a run's behalf. A model can make neither. */
export const CONTROL_TOOLS: readonly ToolDefinition[] = [
  takingText("host", "host", { port: { type: "integer" } }),
  takingText("publish", "repository", {
    url: { type: "string" },
    base: { type: "string" },
    branch: { type: "string" },
    diff_sha256: { type: "string" },
    files: { type: "integer" },
    connection: { type: "string" },
    commit: { type: "string" },
    title: { type: "string" },
    body: { type: ["string", "null"] },
    pull_request: { type: "boolean" },
    incomplete: { type: "boolean" },
  }),
];
