import { type AgentDocument, routes, type RunPayload } from "@remit/contracts";
import { createReplayer } from "@remit/core";
import { agents, agentVersions, runs, type TenantDb } from "@remit/db";
import { and, desc, eq, gt, not, type SQL } from "drizzle-orm";
import { authorise, found, visible } from "../access/scope.ts";
import { NOT_A_DRILL } from "../drills/stand-ins.ts";
import { isErased } from "../forgetting/erased.ts";
import { newestOfType } from "../ledger/read.ts";
import { allowance } from "../operation/allowance.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { readable } from "../runs/rows.ts";
import { freezeDraft, readDraft } from "./draft.ts";
import { AGENT_OF_RUN, readPublished, startedSince } from "./recorded.ts";

const MOST_RUNS = 1000;
const REPLAY_MS = 20_000;
/** Small, so that other requests get their turn between batches. */
const BATCH = 200;

async function* decisionsOf(db: TenantDb, runId: string): AsyncGenerator<RunPayload<"tool.decision">> {
  for (let before: number | undefined; ;) {
    const rows = await newestOfType(db, runId, "tool.decision", { before, limit: BATCH });
    for (const { payload } of rows) yield payload;
    if (rows.length < BATCH) return;
    before = rows.at(-1)?.seq;
  }
}

function runsWithCalls(context: Context, where: SQL | undefined): Promise<{ id: string; agent: AgentDocument }[]> {
  return context.db
    .select({ id: runs.id, agent: agentVersions.document })
    .from(runs)
    .innerJoin(agentVersions, AGENT_OF_RUN)
    .where(and(readable(context), gt(runs.toolCalls, 0), not(isErased(runs.id)), NOT_A_DRILL, where))
    .orderBy(desc(runs.createdAt), desc(runs.id))
    .limit(MOST_RUNS + 1);
}

async function runsOfAgent({ db, caller }: Context, name: string): Promise<SQL> {
  const named = and(eq(agents.name, name), visible(caller, "agents:read", agents.teamId));
  return eq(runs.agentId, found(await db.select().from(agents).where(named), `agent ${name}`).id);
}

export const replayPolicy = defineOperation({
  ...routes.replayPolicy,
  prepare: async (_platform, _caller, { source }) => freezeDraft(readDraft(source)),
  async handle(context, { agent, since, limit }, draft) {
    const { db, caller } = context;
    authorise(caller, "policies:read");
    const { name } = draft;
    const published = await readPublished(db);
    const chosen = agent ? await runsOfAgent(context, agent) : published.runsUnder(name);
    const past = await runsWithCalls(context, and(chosen, startedSince(since)));

    const replayer = createReplayer();
    const timed = allowance("The replay", "Lower its limit, or start it from a later date.", REPLAY_MS);
    let left = limit;
    for (const run of past.slice(0, MOST_RUNS)) {
      for await (const decision of decisionsOf(db, run.id)) {
        const call = await published.recall(run.id, run.agent, decision);
        if (!call) continue;
        if (left-- === 0) return { name, more: true, ...replayer.result() };
        // The draft stands in for the baseline if it is the baseline's, and else for the agent's own policy.
        const isBaseline = name === published.baseline?.name;
        const others = call.published.filter((policy) => (policy === published.baseline) !== isBaseline);
        timed(() => replayer.add(call, [...others, draft]));
      }
    }
    return { name, more: past.length > MOST_RUNS, ...replayer.result() };
  },
});
