import type { AgentDocument, FrozenPolicy, RunPayload } from "@remit/contracts";
import type { RecordedCall } from "@remit/core";
import { agentVersions, policies, runs, type TenantDb } from "@remit/db";
import { and, eq, gte, type SQL } from "drizzle-orm";
import { namesPolicy } from "../agents/versions.ts";
import { findPolicy } from "./read.ts";

/** Joins a run to its agent as it was then. */
export const AGENT_OF_RUN = and(eq(agentVersions.agentId, runs.agentId), eq(agentVersions.version, runs.agentVersion));

/** The newest versions, as a run would get them today. */
export interface Published {
  baseline: FrozenPolicy | undefined;
  /** The runs that a policy bears on: all of them for the baseline, and else those whose agent named it. */
  runsUnder(name: string): SQL | undefined;
  /** Null for a call that never reached the policy stage. */
  recall(runId: string, agent: AgentDocument, decision: RunPayload<"tool.decision">): Promise<RecordedCall | null>;
}

export function startedSince(since: string | undefined): SQL | undefined {
  return since ? gte(runs.createdAt, new Date(since)) : undefined;
}

export async function readPublished(db: TenantDb): Promise<Published> {
  const baseline = await findPolicy(db, eq(policies.baseline, true));
  // The engine keeps a policy compiled for as long as it sees the same object.
  const lists = new Map<string, FrozenPolicy[]>();
  async function listFor(name: string): Promise<FrozenPolicy[]> {
    const own = name === baseline?.name ? undefined : await findPolicy(db, eq(policies.name, name));
    const list = [baseline, own].filter((policy) => policy !== undefined);
    lists.set(name, list);
    return list;
  }

  return {
    baseline,
    runsUnder: (name) => (name === baseline?.name ? undefined : namesPolicy(name)),
    async recall(runId, agent, { call_id, tool, input, input_exact, facts, policy_verdict }) {
      if (!policy_verdict) return null;
      const mapping = agent.custom?.tools.find(({ name }) => name === tool)?.actions;
      const published = lists.get(agent.policy) ?? (await listFor(agent.policy));
      return {
        runId,
        callId: call_id,
        tool,
        input,
        mapping,
        exact: input_exact,
        facts,
        verdict: policy_verdict,
        published,
      };
    },
  };
}
