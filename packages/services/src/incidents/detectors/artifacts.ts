import type { Finding } from "@remit/contracts";
import type { Work } from "../../operation/transact.ts";
import type { RunRow } from "../../runs/rows.ts";
import { openIncident } from "../open.ts";

const CAUSES: Record<Finding["cause"], string> = {
  secret: "holds a secret",
  denied_path: "changes a denied path",
  unreadable: "cannot be inspected",
};

export async function watchArtifacts(work: Work, run: RunRow, stored: { findings: Finding[] }[]): Promise<void> {
  const causes = new Set(stored.flatMap(({ findings }) => findings.map(({ cause }) => CAUSES[cause])));
  if (causes.size === 0) return;
  const detail = `What the run left was quarantined, because it ${[...causes].sort().join(" and ")}.`;
  await openIncident(work, { detector: "quarantined_artifact", run, detail });
}
