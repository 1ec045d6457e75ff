import { z } from "zod";
import { text } from "./primitives.ts";

/** Commands that run in the sandbox before the model is called. */
export const SetupDocument = z.strictObject({
  commands: z.array(text(10_000).trim().min(1)).min(1).max(20),
  /** What these commands may reach. */
  hosts: z.array(text(500).min(1)).max(100).default([]),
});
export type SetupDocument = z.infer<typeof SetupDocument>;

/** The members of an agent's document that say what its sandbox is given. */
export const AGENT_DEPENDENCIES = { setup: SetupDocument.optional() };

/** The same, as a RunSpec holds them. */
export const FrozenDependencies = z.object({ setup: SetupDocument.optional() });
export type FrozenDependencies = z.infer<typeof FrozenDependencies>;
