import type { RunSpec, ToolDefinition } from "@remit/contracts";
import type { Fields } from "./json.ts";

/**
 * Puts the tools of the run's MCP servers, and Remit's, after a request's own. They come from the RunSpec, so they are
 * the same in every request. A built-in harness asks with no tools only for chores, such as a title.
 */
export function addTools(
  body: Fields,
  { tools, tier, harness }: RunSpec,
  write: (tool: ToolDefinition) => Fields,
): void {
  const added = tools.filter(({ mcp }) => mcp && (tier === "trusted" || mcp.own));
  const own = (body.tools ?? []) as Fields[];
  if (added.length === 0 || (own.length === 0 && harness !== "custom")) return;
  // The sandbox must not get to describe one of them its own way.
  body.tools = [...own.filter(({ name }) => !added.some((tool) => tool.name === name)), ...added.map(write)];
}
