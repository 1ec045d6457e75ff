import { z } from "zod";
import { Id, Sha256, text, Timestamp } from "./primitives.ts";

/** With no double underscore, so that `mcp__NAME__*` in a policy can match no other server's tools. */
export const ServerName = z
  .string()
  .regex(
    /^(?=.{1,30}$)[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$/,
    "must be at most 30 letters, digits or dashes, with single underscores between them",
  );

/** A tool as its server describes it. */
export const McpTool = z.object({
  name: z.string(),
  description: z.string(),
  input_schema: z.record(z.string(), z.unknown()),
});
export type McpTool = z.infer<typeof McpTool>;

export const OfferedTool = McpTool.extend({
  /** Its name to the model and in a policy. */
  offered_as: z.string(),
  /** Why no run is given it, or null. */
  problem: z.string().nullable(),
});
export type OfferedTool = z.infer<typeof OfferedTool>;

export const LocalServerDocument = z.strictObject({
  name: ServerName,
  /** It speaks MCP on its standard input and output, and starts in the workspace. */
  command: z.array(text(10_000)).min(1).max(100),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of a variable"), text(10_000)).optional(),
  tools: z
    .array(z.strictObject({ ...McpTool.shape, name: text(128).min(1), description: text(20_000).default("") }))
    .min(1)
    .max(128),
});
export type LocalServerDocument = z.infer<typeof LocalServerDocument>;

export const LocalServer = LocalServerDocument.omit({ tools: true });
export type LocalServer = z.infer<typeof LocalServer>;

/** Where a call goes. With no connection, the server is one in the sandbox, unless it is Remit's `own`. */
export const McpRoute = z.object({
  server: z.string(),
  tool: z.string(),
  connection_id: Id.optional(),
  own: z.literal(true).optional(),
  /** Its connection lists it under `read_only_tools`. */
  read_only: z.literal(true).optional(),
});
export type McpRoute = z.infer<typeof McpRoute>;

/** All that a server listed at one time, by name. */
export const ToolSnapshot = z.object({ tools: z.array(OfferedTool), digest: Sha256, taken_at: Timestamp });
export type ToolSnapshot = z.infer<typeof ToolSnapshot>;

/**
 * What became of a call that Remit made for the agent. It was not sent after `not_sent`, and it may or may not have run
 * after `unknown`. A `repeated` call was answered with the result of the same call in an earlier try at its request.
 */
export const CallOutcome = z.enum(["answered", "not_sent", "unknown", "repeated"]);
export type CallOutcome = z.infer<typeof CallOutcome>;

/** A call that the gate has released to a server in the sandbox. */
export interface LocalCall {
  id: string;
  server: string;
  tool: string;
  input: unknown;
}

/** The runner's report on one: the server's own result, or else what went wrong. */
export const LocalAnswer = z.object({
  id: Id,
  outcome: CallOutcome.exclude(["repeated"]),
  result: z.unknown().optional(),
  error: z.string().optional(),
});
export type LocalAnswer = z.infer<typeof LocalAnswer>;
