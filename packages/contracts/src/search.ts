import { z } from "zod";
import { Verdict } from "./policy.ts";
import { Email, Id, Name, text, Timestamp } from "./primitives.ts";
import { Run, RunStatus } from "./runs.ts";

const Part = text(200).min(1, "must not be empty");

/** `command`, `file`, `tool` and `verdict` must all hold for one call. */
export const RunFilter = z.strictObject({
  command: Part.optional().describe("Part of one simple command, in any letter case."),
  file: Part.optional().describe("Part of a path that was read or written, or that a command names."),
  tool: Part.optional().describe("A tool's whole name, in any letter case."),
  verdict: Verdict.optional().describe("The gate's answer to the call."),
  person: z
    .union([Id, Email], { error: "must be a member's e-mail address or id" })
    .optional()
    .describe("The e-mail address or id of the member who started the run."),
  agent: Name.optional(),
  repository: Name.optional(),
  status: RunStatus.optional(),
});
export type RunFilter = z.infer<typeof RunFilter>;

export const MatchedCall = z.object({
  seq: z.int().describe("That of its `tool.decision` event."),
  call_id: Id,
  at: Timestamp,
  tool: z.string(),
  verdict: Verdict,
  matched: z
    .array(z.object({ kind: z.enum(["file", "command"]), text: z.string() }))
    .describe("Up to three of its paths and commands, redacted, each cut to 300 characters around the match."),
});
export type MatchedCall = z.infer<typeof MatchedCall>;

export const RunMatch = z.object({
  run: Run,
  matching_calls: z.int().describe("0 if the search asks nothing of a call."),
  calls: z.array(MatchedCall).describe("The first three."),
});
export type RunMatch = z.infer<typeof RunMatch>;
