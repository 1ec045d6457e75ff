import { tenantOfSweep } from "../access/tenants.ts";
import type { Platform } from "../platform/platform.ts";
import { systemActor, transact, type Work } from "./transact.ts";

/** One transaction of the clock's for each organisation. A failure is logged, and holds up no other. */
export async function sweepEach(
  platform: Platform,
  due: readonly { org_id: string }[],
  failure: string,
  step: (work: Work) => Promise<void>,
): Promise<void> {
  for (const row of due) {
    await transact(platform, { tenant: tenantOfSweep(row), actor: systemActor("clock") }, step).catch((err: unknown) =>
      platform.log.error({ err, org: row.org_id }, failure),
    );
  }
}
