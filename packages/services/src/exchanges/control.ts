import type { RunSpec } from "@remit/contracts";
import type { Call } from "@remit/core";
import { followApprovals } from "../approvals/close.ts";
import type { Work } from "../operation/transact.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import { type DecidedCall, gateCall } from "./gate.ts";

/** Passes a call of Remit's own for a live, locked run through the gate. If it asks, its row has the verdict later. */
export async function gateControlCall(
  work: Work,
  run: RunRow,
  spec: RunSpec,
  { tool, input }: Call,
): Promise<DecidedCall> {
  const decided = await gateCall(work, run, spec, null, { modelId: "", tool, input, truncated: false }, 0);
  updateRun(work.db, run, { toolCalls: run.toolCalls + 1 });
  await followApprovals(work.db, run);
  return decided;
}
