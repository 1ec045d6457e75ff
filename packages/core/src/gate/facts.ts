import type { RunSpec } from "@remit/contracts";

/** What a condition sees as `read_only`. */
export function isReadOnly({ tools }: Pick<RunSpec, "tools">, tool: string): boolean {
  return tools.find(({ name }) => name === tool)?.mcp?.read_only === true;
}
