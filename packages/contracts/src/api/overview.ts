import { z } from "zod";
import { CatchingUp, Overview, OverviewPeriod, SpendGroup } from "../overview.ts";
import { Id, ShortId } from "../primitives.ts";
import { RunFilter, RunMatch } from "../search.ts";
import { PageQuery, route } from "./route.ts";

export const overviewRoutes = {
  getOverview: route({
    method: "GET",
    path: "/overview",
    summary: "Read what needs the caller, the live runs, and a period's spend, verdicts and approval wait",
    permission: "runs:read",
    input: z.strictObject({ period: OverviewPeriod.default("month"), by: SpendGroup.default("agent") }),
    output: Overview,
  }),
  searchRuns: route({
    method: "GET",
    path: "/search/runs",
    summary: "Find runs by command, file, tool or person, newest first, with the calls that matched",
    permission: "runs:read",
    input: RunFilter.extend(PageQuery),
    output: z.object({ items: z.array(RunMatch), next_cursor: z.string().nullable(), catching_up: CatchingUp }),
  }),
  findIds: route({
    method: "GET",
    path: "/search/ids",
    summary: "Look up a short id. It gives each whole id that begins so, of what the caller can read",
    permission: "runs:read",
    input: z.strictObject({ kind: z.enum(["run", "approval", "incident"]), short_id: ShortId }),
    output: z.object({ ids: z.array(Id) }),
  }),
};
