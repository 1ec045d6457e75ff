import { RemitError, routes, TokenUsage, type UsageGroup, type UsageTotals } from "@remit/contracts";
import { nanoToUsd } from "@remit/core";
import { agents, members, repositories, teams, type TenantDb, usage } from "@remit/db";
import { and, type AnyColumn, gte, lt, type SQL, sql } from "drizzle-orm";
import { only, visible } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { monthStart } from "./month.ts";

function nameIn(id: AnyColumn, name: AnyColumn): SQL {
  return sql`(select ${name} from ${id.table} where ${id} = subject)`;
}

const GROUPS: Record<UsageGroup, { subject: AnyColumn; name: SQL }> = {
  team: { subject: usage.teamId, name: nameIn(teams.id, teams.slug) },
  agent: { subject: usage.agentId, name: nameIn(agents.id, agents.name) },
  repository: { subject: usage.repositoryId, name: nameIn(repositories.id, repositories.name) },
  person: { subject: usage.initiatorId, name: nameIn(members.id, members.email) },
  model: { subject: usage.model, name: sql`subject` },
};

function eachKind(write: (kind: string) => string): SQL {
  return sql.raw(Object.keys(TokenUsage.shape).map(write).join(", "));
}

type Totals = Omit<UsageTotals, "cost_usd"> & { name: string | null };

/**
 * Dearest first. The row with no name is the total, from the same snapshot as the rest. Each call's JSON is parsed once,
 * and calls are added up by run before anything is sorted or named.
 */
async function addUp(db: TenantDb, by: UsageGroup, where: SQL | undefined): Promise<Totals[]> {
  const { subject, name } = GROUPS[by];
  const rows = await db.execute<{ totals: Totals }>(sql`
    select json_build_object(
      'name', name, 'runs', count(distinct run_id), 'model_calls', coalesce(sum(calls), 0), 'tokens', coalesce(sum(tokens), 0),
      'reported', json_build_object(${eachKind((kind) => `'${kind}', coalesce(sum(${kind}), 0)`)}),
      'unpriced_calls', coalesce(sum(unpriced), 0), 'cost_nano_usd', coalesce(sum(cost), 0)
    ) as totals
    from (
      select ${name} as name, * from (
        select ${subject} as subject, run_id, count(*) as calls, sum(tokens) as tokens, sum(cost_nano_usd) as cost,
          count(*) filter (where price is null) as unpriced, ${eachKind((kind) => `sum(told.${kind}) as ${kind}`)}
        from ${usage}, json_to_record(reported) as told(${eachKind((kind) => `${kind} bigint`)})
        where ${where}
        group by 1, 2
      ) of_runs
    ) named
    group by rollup(name) order by sum(cost) desc, name`);
  return rows.map(({ totals }) => totals);
}

function withDollars<Row extends Omit<UsageTotals, "cost_usd">>(row: Row): Row & { cost_usd: number } {
  return { ...row, cost_usd: nanoToUsd(row.cost_nano_usd) };
}

export const getUsage = defineOperation({
  ...routes.getUsage,
  async handle({ db, caller }, { by, ...period }) {
    const since = period.since ? new Date(period.since) : monthStart();
    const until = period.until ? new Date(period.until) : monthStart(1);
    if (since >= until) {
      throw new RemitError(
        "invalid_input",
        `since: ${since.toISOString()} must come before until, ${until.toISOString()}.`,
      );
    }
    const within = and(gte(usage.createdAt, since), lt(usage.createdAt, until));
    const rows = await addUp(db, by, and(within, visible(caller, "runs:read", usage.teamId)));
    const { name: _, ...all } = only(rows.filter(({ name }) => name === null));
    return {
      by,
      since: since.toISOString(),
      until: until.toISOString(),
      rows: rows.flatMap(({ name, ...row }) => (name === null ? [] : withDollars({ name, ...row }))),
      total: withDollars(all),
    };
  },
});
