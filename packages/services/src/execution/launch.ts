import { randomBytes } from "node:crypto";
import type { Launch, RunPayload } from "@remit/contracts";
import { envelopeKeys, launchLimits } from "@remit/core";
import { beginSetup } from "../dependencies/setup.ts";
import { updateRun } from "../runs/rows.ts";
import { mintToken } from "../secrets/bearer.ts";
import { capsOn } from "../spending/standing.ts";
import { obeyStop } from "../stops/halt.ts";
import { fingerprintOf, newWorkload, runIdentityId, type Workload } from "../workload/identity.ts";
import type { Found } from "../workspace/consider.ts";
import { briefing } from "./briefing.ts";
import { equip, type Equipment } from "./equip.ts";
import { type Lease, withLease } from "./lease.ts";

/**
 * Records the commit, and gives the run its identity and its token, which is only setup's if it has one. Null if the run has been told to
 * stop. No agent exists before this.
 */
export function authoriseLaunch(
  lease: Lease,
  commit: string,
  sandbox: string,
  fetched?: Omit<RunPayload<"run.source_resolved">, "commit">,
  found?: Found,
): Promise<(Launch & Equipment & { workload: Workload }) | null> {
  const { spec } = lease;
  return withLease(lease, async (work, run) => {
    if (run.stop || (await obeyStop(work, run))) return null;
    const { token, hash } = mintToken("run", spec.org_id, run.id);
    const task = await briefing(work, run);
    const envelope = envelopeKeys(randomBytes(32).toString("hex"), task);
    updateRun(work.db, run, { commit, status: "running", tokenHash: hash, activeSince: new Date(), envelope });
    work.record(run, { type: "run.source_resolved", payload: { commit, ...fetched } });
    const equipment = await equip(work, run, spec, found);
    const workload = newWorkload(runIdentityId(work.platform.installId, spec.org_id, run.id));
    const identity = { id: workload.id, key_sha256: fingerprintOf(workload.publicKey) };
    work.record(run, { type: "run.started", payload: { sandbox, identity } });
    await beginSetup(work, run, spec);
    const limits = launchLimits(spec.budget, spec.model.price, await capsOn(work.db, run));
    return {
      workload,
      harness: spec.harness,
      custom: spec.custom,
      dialect: spec.model.dialect,
      run_token: token,
      model: spec.model.name,
      task,
      ...equipment,
      tools: spec.tools.flatMap(({ name, mcp }) => (mcp ? [] : name)),
      mcp_servers: spec.tier === "trusted" ? spec.mcp_servers : undefined,
      serves_calls: spec.tools.some(({ mcp }) => mcp?.server === "repository" && !mcp.connection_id),
      max_output_tokens: limits.output,
      thinking_tokens: limits.thinking,
    };
  });
}
