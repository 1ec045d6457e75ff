import { type AgentDocument, RemitError, type RunSpec, type TrustTier } from "@remit/contracts";
import { freezeHarness, freezeServers, noteTools } from "@remit/core";
import type { ConnectionRow } from "../connections/read.ts";
import { allowance } from "../operation/allowance.ts";

export function requireListed(servers: readonly ConnectionRow[]): void {
  const name = servers.find(({ tools }) => tools === null)?.name;
  if (!name) return;
  throw new RemitError(
    "conflict",
    `The tools of ${name} have not been listed. Run \`remit connections test ${name}\`.`,
  );
}

/** A run's harness with its whole surface: its own tools, those of its MCP servers that have been accepted, and Remit's. */
export function freezeSurface(
  agent: AgentDocument,
  model: ConnectionRow,
  servers: readonly ConnectionRow[],
  tier: TrustTier = "trusted",
): Pick<RunSpec, "harness" | "custom" | "tools" | "mcp_servers"> {
  const remote = servers.map(({ id, name, tools, readOnlyTools }) => ({
    name,
    connection_id: id,
    tools: tools?.tools ?? [],
    read_only_tools: readOnlyTools,
  }));
  const checking = allowance("Checking the agent's tools", "Give their schemas fewer patterns.");
  const [harness, { tools, mcp_servers }] = checking(
    () => [freezeHarness(agent, model), freezeServers(agent, remote)] as const,
  );
  return {
    ...harness,
    tools: [...harness.tools, ...tools, ...noteTools(agent, tier)],
    ...(mcp_servers.length > 0 && { mcp_servers }),
  };
}
