import { events, incidents } from "@remit/db";
import { sql } from "drizzle-orm";
import { countRows } from "../../operation/count.ts";
import type { Work } from "../../operation/transact.ts";
import { openIncident } from "../open.ts";
import { thresholdOf } from "../settings.ts";

/** What a person has already resolved does not count again. */
const SINCE = sql`greatest(now() - interval '10 minutes',
  (select max(resolved_at) from ${incidents} where detector = 'sign_in_spike'))`;

/** Call it in the transaction that records a refused sign-in, whose event is not yet written. */
export async function watchSignIns(work: Work): Promise<void> {
  const earlier = sql`${events.type} = 'member.sign_in_refused' and ${events.at} > ${SINCE}`;
  const failures = (await countRows(work.db, events, earlier)) + 1;
  if (failures < (await thresholdOf(work.db, "sign_in_spike"))) return;
  await openIncident(work, { detector: "sign_in_spike", detail: `${failures} sign-ins were refused in ten minutes.` });
}
