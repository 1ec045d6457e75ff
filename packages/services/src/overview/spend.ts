import type { Overview, SpendGroup, SpendSeries } from "@remit/contracts";
import { sum } from "@remit/core";
import { and, sql } from "drizzle-orm";
import { visible } from "../access/scope.ts";
import type { Context } from "../operation/define.ts";
import type { Period } from "./period.ts";

const MOST_SERIES = 5;

const NAMES = {
  team: sql`(select slug from teams where id = spent.subject)`,
  agent: sql`(select name from agents where id = spent.subject)`,
  model: sql`spent.subject`,
};
const SUBJECTS = { team: sql`team_id`, agent: sql`agent_id`, model: sql`model` };

function seriesOf(name: string | null, daily: number[]): SpendSeries {
  return { name, cost_nano_usd: sum(daily), daily_nano_usd: daily };
}

/** The daily totals, and the usage that they do not hold yet. One statement, so that nothing is counted twice. */
export async function spendOf({ db, caller }: Context, period: Period, by: SpendGroup): Promise<Overview["spend"]> {
  const { days, first, since } = period;
  const own = and(sql`cost_nano_usd > 0`, visible(caller, "runs:read", sql`team_id`));
  const rows = await db.execute<{ name: string; costs: Record<string, number> }>(sql`
    select ${NAMES[by]} as name, costs from (
      select subject, json_object_agg(day, cost) as costs from (
        select subject, day, sum(cost_nano_usd) as cost from (
          select ${SUBJECTS[by]} as subject, day, cost_nano_usd from daily_spend where day >= ${first} and ${own}
          union all
          select ${SUBJECTS[by]}, (created_at at time zone 'UTC')::date, cost_nano_usd from usage
          where created_at >= (select greatest(${since.toISOString()}::timestamptz, max(spend_until)) from digest_cursors)
            and created_at < (select now() + interval '1 day') and ${own}
        ) parts group by 1, 2
      ) daily group by 1
    ) spent order by 1`);
  const all = rows
    .map(({ name, costs }) =>
      seriesOf(
        name,
        days.map((day) => costs[day] ?? 0),
      ),
    )
    .sort((a, b) => b.cost_nano_usd - a.cost_nano_usd);
  const rest = all.slice(MOST_SERIES);
  const others = days.map((_, at) => sum(rest.map(({ daily_nano_usd }) => daily_nano_usd[at] ?? 0)));
  return {
    by,
    cost_nano_usd: sum(all.map(({ cost_nano_usd }) => cost_nano_usd)),
    series: rest.length > 1 ? [...all.slice(0, MOST_SERIES), seriesOf(null, others)] : all,
  };
}
