import { routes } from "@remit/contracts";
import { approvals, incidents, runs } from "@remit/db";
import { and, type AnyColumn, between, eq, type SQL } from "drizzle-orm";
import { requireWithinTrigger } from "../access/trigger-token.ts";
import { readableIncidents } from "../incidents/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { readable } from "../runs/rows.ts";

type Finder = (context: Context, short: string) => Promise<{ id: string }[]>;

/** A range, since an index serves that under row-level security. */
function begins(id: AnyColumn, short: string): SQL {
  return between(id, `${short}-0000-0000-0000-000000000000`, `${short}-ffff-ffff-ffff-ffffffffffff`);
}

const findRuns: Finder = (context, short) =>
  context.db
    .select({ id: runs.id })
    .from(runs)
    .where(and(begins(runs.id, short), readable(context)));

const findApprovals: Finder = (context, short) =>
  context.db
    .select({ id: approvals.id })
    .from(approvals)
    .innerJoin(runs, eq(runs.id, approvals.runId))
    .where(and(begins(approvals.id, short), readable(context)));

const findIncidents: Finder = ({ db, caller }, short) =>
  db
    .select({ id: incidents.id })
    .from(incidents)
    .where(and(begins(incidents.id, short), readableIncidents(caller)));

const KINDS = {
  run: { readBy: "getRun", find: findRuns },
  approval: { readBy: "getApproval", find: findApprovals },
  incident: { readBy: "getIncident", find: findIncidents },
} as const;

export const findIds = defineOperation({
  ...routes.findIds,
  async handle(context, { kind, short_id }) {
    const { readBy, find } = KINDS[kind];
    requireWithinTrigger(context.caller, readBy);
    return { ids: (await find(context, short_id)).map(({ id }) => id).sort() };
  },
});
