import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { BATCH } from "./cursor.ts";

/** Adds a batch of usage to the daily totals. Readers add what is newer, so the totals may lag as far as they like. */
export async function addSpend(db: TenantDb): Promise<void> {
  // A row is dated when its transaction began, so nothing can still be added before the oldest that is open.
  // This is a statement of its own, since the next one must see whatever has committed meanwhile.
  const { settled } = only(
    await db.execute<{ settled: string }>(sql`
      select (least(now(), min(xact_start)) - interval '5 seconds')::text as settled
      from pg_stat_activity where datname = current_database() and usename = current_user`),
  );
  await db.execute(sql`
    with span as materialized (
      select spend_until as since, greatest(spend_until, least(${settled}::timestamptz(3), (
        select created_at from usage where created_at > spend_until order by created_at offset ${BATCH} limit 1
      ))) as until from digest_cursors
    ), added as (
      insert into daily_spend as kept (day, team_id, agent_id, model, cost_nano_usd)
      select (created_at at time zone 'UTC')::date, team_id, agent_id, model, sum(cost_nano_usd) from usage
      where created_at >= (select since from span) and created_at < (select until from span) group by 1, 2, 3, 4
      on conflict (org_id, day, team_id, agent_id, model)
      do update set cost_nano_usd = kept.cost_nano_usd + excluded.cost_nano_usd
    )
    update digest_cursors set spend_until = (select until from span)`);
}
