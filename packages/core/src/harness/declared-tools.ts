import { isRecord } from "../json.ts";
import type { ToolDefinition } from "@remit/contracts";
import { declaredSchemaFault } from "./declared-schema.ts";
import { STUB_TOOL } from "./stub.ts";

/** Names that mean something else to the facade or to a policy. */
function isReserved(name: string): boolean {
  return (
    [STUB_TOOL, "host", "publish"].includes(name.slice(name.indexOf(".") + 1)) || /^(mcp__|functions\.)/.test(name)
  );
}

function mappingFault({ input_schema: { properties, required }, actions = {} }: ToolDefinition): string | null {
  if (actions.cwd !== undefined && Object.keys(actions).length === 1) return "actions.cwd needs shell, read or write";
  for (const [action, name] of Object.entries(actions)) {
    const lead = `actions.${action} names ${JSON.stringify(name)}`;
    const member = isRecord(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!isRecord(member)) return `${lead}, which is not one of the properties of input_schema`;
    const isPath = action === "read" || action === "write";
    const { type } = isPath && member.type === "array" && isRecord(member.items) ? member.items : member;
    if (type !== "string") return `${lead}, which must have \`type: string\`${isPath ? " or be a list of those" : ""}`;
    // Left out, it would take a default that only the program knows.
    if (action !== "cwd" && !(Array.isArray(required) && required.includes(name))) {
      return `${lead}, which must be listed under \`required\``;
    }
  }
  return null;
}

/** What is wrong with the tools that an agent declares, or null. */
export function declaredToolsFault(tools: readonly ToolDefinition[]): string | null {
  for (const [index, tool] of tools.entries()) {
    const { name } = tool;
    if (isReserved(name)) return `The tool name ${name} is reserved. Choose another.`;
    if (tools.findIndex((other) => other.name === name) < index) return `The tool ${name} is declared twice.`;
    const fault = declaredSchemaFault(tool.input_schema) ?? mappingFault(tool);
    if (fault) return `In the tool ${name}, ${fault}.`;
  }
  return null;
}
