import type { Actor, APPROVAL_PAYLOADS, OrgEntry, RunEntry } from "@remit/contracts";
import type { Work } from "../operation/transact.ts";
import type { ApprovalRow } from "./close.ts";

/** An approval's event goes in its run's stream or, since a run is sealed before it is published, in the organisation's. */
export function recordOfApproval(
  { record, audit }: Work,
  { runId, publicationId }: Pick<ApprovalRow, "runId" | "publicationId">,
  entry: Extract<RunEntry, { type: keyof typeof APPROVAL_PAYLOADS }>,
  actor?: Actor,
): void {
  if (publicationId === null) return record({ id: runId }, entry, actor);
  const payload = { ...entry.payload, run_id: runId, publication_id: publicationId };
  audit({ type: entry.type.replace("approval.", "publish.approval_"), payload } as OrgEntry, actor);
}
