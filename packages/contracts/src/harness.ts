import { z } from "zod";
import { McpRoute } from "./mcp.ts";
import { text } from "./primitives.ts";

export const Harness = z.enum(["claude-code", "codex", "custom"]);
export type Harness = z.infer<typeof Harness>;

const Field = text(100).min(1).optional();

/** Names the members of a tool's input that hold a command, its directory, or a path. */
export const ActionMapping = z.strictObject({ shell: Field, cwd: Field, read: Field, write: Field });
export type ActionMapping = z.infer<typeof ActionMapping>;

/** A tool that a run may call, with the JSON Schema that its input must meet. */
export const ToolDefinition = z.object({
  name: z.string(),
  input_schema: z.record(z.string(), z.unknown()),
  /** Set for each tool of a custom harness. Remit knows the others by name. */
  actions: ActionMapping.optional(),
  /** These two are set for a tool of an MCP server, which Remit offers to the model and calls itself. */
  description: z.string().optional(),
  mcp: McpRoute.optional(),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

const CustomTool = z.strictObject({
  /** In one of OpenAI's namespaces, `namespace.name`. */
  name: z.string().regex(/^([\w-]{1,64}\.)?[\w-]{1,64}$/, "must be 1 to 64 letters, digits, dashes or underscores"),
  input_schema: ToolDefinition.shape.input_schema,
  actions: ActionMapping.default({}),
});

export const HarnessFolder = z.string().regex(/^\w[\w.-]{0,99}$/, "must be the name of one folder, not a path");

export const CustomHarness = z.strictObject({
  command: z.array(text(10_000)).min(1).max(100),
  /** One of the operator's harness folders, which the sandbox sees read-only at /opt/agent. */
  folder: HarnessFolder.optional(),
  tools: z.array(CustomTool).max(128).default([]),
});
export type CustomHarness = z.infer<typeof CustomHarness>;
