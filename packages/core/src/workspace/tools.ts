import type { ToolDefinition } from "@remit/contracts";
import { object, string } from "../harness/schemas.ts";

/**
 * A RunSpec is frozen before the repository is fetched, and a server lists its tools only once it runs. So a run reaches
 * all of its repository's servers through these two.
 */
export const REPOSITORY_TOOLS: readonly ToolDefinition[] = [
  {
    name: "mcp__repository__list_tools",
    description: "Lists the tools of one of the repository's own MCP servers. Your instructions name those that run.",
    input_schema: object({ server: string }),
    mcp: { server: "repository", tool: "list_tools", read_only: true },
  },
  {
    name: "mcp__repository__call_tool",
    description: "Calls a tool of one of the repository's own MCP servers.",
    input_schema: object({ server: string, tool: string }, { arguments: { type: "object", additionalProperties: {} } }),
    mcp: { server: "repository", tool: "call_tool" },
  },
];
