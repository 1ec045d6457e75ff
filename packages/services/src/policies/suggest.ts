import { setImmediate } from "node:timers/promises";
import { routes, type RunPayload } from "@remit/contracts";
import { type AnsweredCall, suggestAllowRules } from "@remit/core";
import { agentVersions, approvals, eventPayloads, runs } from "@remit/db";
import { and, desc, eq, inArray, isNull } from "drizzle-orm";
import { authorise } from "../access/scope.ts";
import { DECISION_OF_APPROVAL } from "../approvals/read.ts";
import { allowance } from "../operation/allowance.ts";
import { defineOperation } from "../operation/define.ts";
import { readable } from "../runs/rows.ts";
import { policyNamed } from "./read.ts";
import { AGENT_OF_RUN, readPublished, startedSince } from "./recorded.ts";

const MOST_ANSWERS = 1000;
const SUGGEST_MS = 20_000;

export const suggestRules = defineOperation({
  ...routes.suggestRules,
  async handle(context, { name, min_approvals, since }) {
    const { db, caller } = context;
    authorise(caller, "policies:read");
    const policy = await policyNamed(db, name, "not_found");
    const published = await readPublished(db);
    const answered = and(inArray(approvals.status, ["approved", "denied"]), isNull(approvals.publicationId));
    const rows = await db
      .select({
        runId: runs.id,
        status: approvals.status,
        agent: agentVersions.document,
        decision: eventPayloads.canonical,
      })
      .from(approvals)
      .innerJoin(eventPayloads, DECISION_OF_APPROVAL)
      .innerJoin(runs, eq(runs.id, approvals.runId))
      .innerJoin(agentVersions, AGENT_OF_RUN)
      .where(and(readable(context), answered, published.runsUnder(name), startedSince(since)))
      .orderBy(desc(approvals.createdAt))
      .limit(MOST_ANSWERS);

    const calls: AnsweredCall[] = [];
    for (const { runId, status, agent, decision } of rows) {
      const call = await published.recall(runId, agent, JSON.parse(decision) as RunPayload<"tool.decision">);
      if (call) calls.push({ ...call, approved: status === "approved" });
    }
    const timed = allowance("Finding suggestions", "Start from a later date.", SUGGEST_MS);
    return suggestAllowRules(policy, calls, min_approvals, (work) => setImmediate().then(() => timed(work)));
  },
});
