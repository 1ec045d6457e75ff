import { tenantOfSweep } from "../access/tenants.ts";
import type { Platform } from "../platform/platform.ts";
import { extendLog } from "./sign.ts";

const AT_ONCE = 3;

/** Signs a batch for each organisation that has new events, and says whether any of them has more. */
export async function signLogs(platform: Platform, { stoppedToo }: { stoppedToo: boolean }): Promise<boolean> {
  const queue = (await platform.database.directory.unsignedLogs(stoppedToo)).map((row) => tenantOfSweep(row));
  let more = false;
  const drain = async (): Promise<void> => {
    for (let tenant = queue.shift(); tenant; tenant = queue.shift()) {
      try {
        const signing = await extendLog(platform, tenant);
        if (signing.refusal === null && signing.more) more = true;
      } catch (error) {
        platform.log.error({ err: error, org: tenant.orgId }, "the log could not be signed");
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  return more;
}
