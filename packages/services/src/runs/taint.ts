import type { McpRoute, RunSpec, Taint } from "@remit/contracts";
import type { Work } from "../operation/transact.ts";
import { type RunRow, updateRun } from "./rows.ts";

/**
 * `inherited` comes from a trigger or an earlier run. What a git host or a registry gives lands in the workspace, where
 * nobody sees it being read, so such a connection taints a run from its start.
 */
export function taintAtStart(
  { tier, connections = [] }: Pick<RunSpec, "tier" | "connections">,
  inherited: Taint | undefined,
): Taint | undefined {
  const source = connections.find(({ type, untrusted }) => untrusted && type !== "mcp");
  if (inherited) return inherited;
  if (source) return { source: "connection", name: source.name };
  return tier === "untrusted" ? { source: "tier", name: tier } : undefined;
}

/** For a call to an MCP server that is about to be sent. Lock the run first. */
export async function taintByCall(
  work: Work,
  run: RunRow,
  { connections = [] }: RunSpec,
  { id: call_id, route }: { id: string; route: McpRoute },
): Promise<void> {
  const connection = connections.find(({ id }) => id === route.connection_id);
  if (run.tainted || !connection?.untrusted) return;
  const tainted: Taint = { source: "connection", name: connection.name };
  updateRun(work.db, run, { tainted });
  work.record(run, { type: "run.tainted", payload: { ...tainted, call_id } });
}
