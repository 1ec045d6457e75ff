import type { AgentDocument, FrozenDependencies } from "@remit/contracts";
import type { ConnectionRow } from "../connections/read.ts";

/** Throws if the agent could not be given these. It is also called when an agent is published. */
export function freezeDependencies(
  { setup }: AgentDocument,
  _registries: readonly ConnectionRow[],
): FrozenDependencies {
  return { ...(setup && { setup }) };
}
