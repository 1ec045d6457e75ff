import { type EvidenceScope, routes, type Verification } from "@remit/contracts";
import { type RunStory, verifyEvidence } from "@remit/core/evidence";
import { renderReport } from "@remit/core/report";
import { takingTurns } from "@remit/db";
import type { Caller } from "../access/caller.ts";
import { signAll } from "../log/sign.ts";
import { defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { requireScope } from "./export.ts";
import { evidenceLines } from "./file.ts";

/** A check is work for the processor, of which one organisation may not have all. */
const inTurn = takingTurns(1);

async function checkRun(
  platform: Platform,
  caller: Caller,
  runId: string,
): Promise<{ result: Verification; stories: RunStory[] }> {
  const { tenant } = caller;
  const scope: EvidenceScope = { of: "run", run_id: runId };
  await requireScope(platform, caller, scope);
  return inTurn(tenant.orgId, async () => {
    const head = await signAll(platform, tenant);
    const lines = evidenceLines(platform, { tenant, scope, head, internal: { withQuarantined: false } });
    const stories: RunStory[] = [];
    const result = await verifyEvidence(lines, { keys: [head.signer.key], onRun: (story) => stories.push(story) });
    return { result, stories };
  });
}

export const verifyRun = defineOperation({
  ...routes.verifyRun,
  prepare: (platform, caller, { run_id }) => checkRun(platform, caller, run_id),
  handle: async (_context, _input, { result }) => result,
});

export const getRunReport = defineOperation({
  ...routes.getRunReport,
  prepare: (platform, caller, { run_id }) => checkRun(platform, caller, run_id),
  handle: async (_context, _input, { result, stories }) => new Blob([renderReport(stories, result)]).stream(),
});
