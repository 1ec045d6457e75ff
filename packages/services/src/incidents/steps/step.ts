import type { StepOutcome } from "@remit/contracts";
import type { Work } from "../../operation/transact.ts";
import type { IncidentRow } from "../rows.ts";

/** How a step ended, in Remit's words. Null if it must wait, and is to be tried again soon. */
export type StepResult = [outcome: StepOutcome, detail: string] | null;

/** It runs in one transaction with its incident locked, so it happens once or not at all. */
export type Step = (work: Work, incident: IncidentRow) => Promise<StepResult>;
