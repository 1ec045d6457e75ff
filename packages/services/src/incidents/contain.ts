import { type Detector, type DetectorResponse, DETECTORS } from "@remit/contracts";
import { stops } from "@remit/db";
import { eq } from "drizzle-orm";
import { countRows } from "../operation/count.ts";
import type { Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import { setStop } from "../stops/change.ts";

/** Stops a locked run and revokes its token, if the response asks for that. It says what it did. */
export async function containRun(
  work: Work,
  run: RunRow,
  detector: Detector,
  response: DetectorResponse,
): Promise<string[]> {
  if (response === "notify" || run.stop) return [];
  const message = `Remit stopped the run, and opened an incident for ${DETECTORS[detector].title.toLowerCase()}.`;
  await requestStop(work, run, { code: "contained", message });
  updateRun(work.db, run, { tokenHash: null });
  return ["Stopped the run, and revoked its token."];
}

/** It says what it did, which is nothing if the incident has paused the agent already. */
export async function pauseAgent(
  work: Work,
  incidentId: string,
  agentId: string,
  busy: "wait" | "pass",
): Promise<string[]> {
  if ((await countRows(work.db, stops, eq(stops.incidentId, incidentId))) > 0) return [];
  await setStop(work, { agentId, incidentId }, busy);
  return ["Paused the agent, and stopped its other runs."];
}
