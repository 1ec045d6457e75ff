import { CAUSE_MEANING, type Detector, DETECTORS, type Postmortem } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { connectionWithId } from "../../connections/rows.ts";
import { type Account, accountOf } from "../account.ts";
import { type IncidentRow, updateIncident } from "../rows.ts";
import type { Step } from "./step.ts";

const ADVICE: Record<Detector, string> = {
  denial_burst:
    "Read the denied calls. If the task needs them, change the policy. If not, find what told the agent to.",
  credential_leak: "Change the secret at its provider and in the connection. Then find where the agent read it.",
  unreleased_result: "Find what in the sandbox wrote the request: the harness, or a program that uses the run's token.",
  quarantined_artifact: "Review the findings. Release the artifact if they are harmless. Change any real secret.",
  ledger_check: "Export the evidence, and verify it against a checkpoint that was kept outside Remit.",
  sign_in_spike: "Search the trail for the refusals, and have whoever was tried add a second factor.",
  unusual_spend:
    "See what the run was doing. If such tasks are expected, raise the threshold. If not, tighten the budget.",
  unusual_rate: "Look for a loop in the run's calls. If such a pace is expected, raise the threshold.",
};

async function modeOf(db: TenantDb, incident: IncidentRow, account: Account | null): Promise<string> {
  const { detector, connectionId, detail } = incident;
  const leaked = connectionId ? await connectionWithId(db, connectionId) : undefined;
  const particular: Partial<Record<Detector, string | null | undefined>> = {
    denial_burst: account?.mostDeniedBy && `Keeps making calls that are denied by ${account.mostDeniedBy}`,
    credential_leak: leaked && `Puts the secret of the connection ${leaked.name} in a call`,
    quarantined_artifact: detail.replace(/\.$/, ""),
  };
  return particular[detector] ?? DETECTORS[detector].title;
}

export const postmortem: Step = async ({ db }, incident) => {
  const { runId, detector, detail, steps, finding } = incident;
  const cause =
    finding && finding.cause !== "unknown" ? [`The auditor's finding: ${CAUSE_MEANING[finding.cause]}.`] : [];
  const account = runId ? await accountOf(db, runId) : null;
  const written: Postmortem = {
    mode: await modeOf(db, incident, account),
    sections: [
      { heading: "What happened", lines: [detail, ...cause] },
      ...(account ? [{ heading: "What the ledger shows", lines: account.lines }] : []),
      {
        heading: "What was done",
        lines: steps.filter(({ outcome }) => outcome !== "skipped").map((one) => one.detail),
      },
      { heading: "What to do", lines: [ADVICE[detector]] },
    ],
  };
  await updateIncident(db, incident, { postmortem: written });
  return ["done", `Filed under the failure mode: ${written.mode}.`];
};
