import { isRecord } from "../json.ts";
import type { McpTool, OfferedTool } from "@remit/contracts";
import { compilePattern } from "../gate/schema.ts";
import { declaredSchemaFault } from "../harness/declared-schema.ts";
import type { Schema } from "../harness/schemas.ts";
import { hashJson } from "../ledger/hash.ts";

// These three limits are the model providers'. One tool that broke them would fail every request of a run.
const MAX_NAME = 64;
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;
const NOT_AT_THE_TOP = ["anyOf", "oneOf", "allOf", "not", "enum"];

const MAX_DESCRIPTION = 20_000;

function offeredName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool.replace(/[^\w-]/g, "_")}`;
  return name.length <= MAX_NAME ? name : `${name.slice(0, MAX_NAME - 7)}_${hashJson(tool).slice(0, 6)}`;
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(compilePattern(pattern));
  } catch {
    return false;
  }
}

/** Schema generators spell out formats, such as a mail address, with look-around, which cannot be matched in linear time. */
function withoutFormatPattern(_key: string, part: unknown): unknown {
  if (!isRecord(part) || typeof part.format !== "string" || typeof part.pattern !== "string") return part;
  return compiles(part.pattern) ? part : { ...part, pattern: undefined };
}

/** What the model is shown, and what its calls are checked against. */
export function offeredSchema({ $schema: _dialect, $id: _id, ...schema }: Schema): Schema {
  return JSON.parse(JSON.stringify({ properties: {}, ...schema }, withoutFormatPattern)) as Schema;
}

function faultOf({ description, input_schema }: McpTool): string | null {
  if (description.length > MAX_DESCRIPTION) return `its description is over ${MAX_DESCRIPTION} characters long`;
  if (input_schema.type !== "object") return "input_schema needs `type: object`";
  const combining = NOT_AT_THE_TOP.find((word) => word in input_schema);
  if (combining) return `input_schema has \`${combining}\` at its top, which model providers refuse`;
  const odd = Object.keys(input_schema.properties ?? {}).find((name) => !ARGUMENT_NAME.test(name));
  if (odd !== undefined) return `model providers refuse the argument name ${JSON.stringify(odd.slice(0, 100))}`;
  return declaredSchemaFault(offeredSchema(input_schema), true);
}

/** A server's tools under the names that a run knows them by. One that cannot be offered says why. */
export function offerTools(server: string, tools: readonly McpTool[]): OfferedTool[] {
  const holders = new Map<string, McpTool>();
  for (const tool of tools) {
    const name = offeredName(server, tool.name);
    const holder = holders.get(name);
    // A rule that names a tool must not pass to another whose name only looks like it.
    if (!holder || (name === `mcp__${server}__${tool.name}` && holder.name !== tool.name)) holders.set(name, tool);
  }
  return tools.map((tool) => {
    const offered_as = offeredName(server, tool.name);
    const problem = holders.get(offered_as) === tool ? faultOf(tool) : `another tool is called ${offered_as} too`;
    return { ...tool, offered_as, problem };
  });
}
