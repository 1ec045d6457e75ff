import type { Actor, ApprovalStatus, OutcomeCode, RunStatus } from "@remit/contracts";
import { agents, approvals, repositories, runs, teams } from "@remit/db";
import { eq, inArray } from "drizzle-orm";
import type { Access } from "../operation/transact.ts";
import { homeOf } from "../organisations/read.ts";

/** An event of the ledger, under the name by which it is sent. */
export interface Occurrence {
  type: string;
  actor: Actor;
  /** As redacted for the ledger. */
  payload: Record<string, unknown>;
  runId: string | undefined;
  /** `seq` is filled in when the event is written. */
  ledger: { stream: string; seq: number };
}

interface SentRun {
  id: string;
  status: RunStatus;
  outcome: OutcomeCode | null;
  agent: string;
  repository: string;
  team: string;
  cost_nano_usd: number;
  url: string;
}

interface SentApproval {
  id: string;
  status: ApprovalStatus;
  publication_id: string | null;
  expires_at: string;
  url: string;
}

/** Beside these, one member is named after the event's subject, such as `member` or `cap`. */
export interface Data extends Record<string, unknown> {
  org: string;
  /** The page to open about it. */
  url: string;
  run?: SentRun | undefined;
  approval?: SentApproval | undefined;
}

export interface Body {
  type: string;
  timestamp: string;
  data: Data;
}

/** All that may be copied from a payload. None can hold a task, an agent's words or a person's note. */
const THIN = new Set(
  `id name slug kind version member_id repository_id team_ids from to grant grants scope limit_nano_usd spent_nano_usd
  ok method operation code cause domain required days expires_at secret_set_at secret_changed status commit
  pull_request trigger_id written detector outcome resolution incident_id got_through newly_through quarter`.split(
    /\s+/,
  ),
);

export function bodyOf(type: string, data: Data): string {
  return JSON.stringify({ type, timestamp: new Date().toISOString(), data } satisfies Body);
}

async function runsOf({ db }: Access, home: string, ids: string[]): Promise<SentRun[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .select({
      id: runs.id,
      status: runs.status,
      outcome: runs.outcome,
      agent: agents.name,
      repository: repositories.name,
      team: teams.slug,
      cost_nano_usd: runs.costNanoUsd,
    })
    .from(runs)
    .innerJoin(agents, eq(agents.id, runs.agentId))
    .innerJoin(repositories, eq(repositories.id, runs.repositoryId))
    .innerJoin(teams, eq(teams.id, runs.teamId))
    .where(inArray(runs.id, ids));
  return rows.map((row) => ({ ...row, outcome: row.outcome?.code ?? null, url: `${home}/runs/${row.id}` }));
}

async function approvalsOf({ db }: Access, home: string, ids: string[]): Promise<SentApproval[]> {
  if (ids.length === 0) return [];
  return (await db.select().from(approvals).where(inArray(approvals.id, ids))).map((row) => ({
    id: row.id,
    status: row.status,
    publication_id: row.publicationId,
    expires_at: row.expiresAt.toISOString(),
    url: `${home}/approvals/${row.id}`,
  }));
}

function subjectOf({ type, payload }: Occurrence): object {
  const [subject = ""] = type.split(".");
  if (subject === "run") return {};
  if (type === "approval.voted") return { vote: { approve: payload.approve } };
  if (type === "approval.escalated") return { escalation: { to: payload.to } };
  if (subject === "approval") return {};
  const thin = Object.fromEntries(Object.entries(payload).filter(([name]) => THIN.has(name)));
  if (subject === "publish") return { publication: { id: payload.publication_id, ...thin } };
  return { [subject === "org" ? "organisation" : subject]: thin };
}

function pageOf({ type, payload }: Occurrence): string {
  if (type === "cap.warning") return "usage";
  if (type === "drill.started" || type === "drill.finished") return `security/drills/${String(payload.id)}`;
  if (type.startsWith("review.")) return `security/reviews/${String(payload.id)}`;
  if (type.startsWith("stop.")) return "security/response";
  if (type === "connection.stale") return `connections/${String(payload.name)}`;
  if (type === "webhook.disabled" || type === "webhook.paused") return `settings/webhooks/${String(payload.name)}`;
  return "audit";
}

/** Reads what these events refer to, as their transaction leaves it, and gives the function that writes each one's data. */
export async function describe(reader: Access, all: readonly Occurrence[]): Promise<(one: Occurrence) => Data> {
  const { org, home } = await homeOf(reader);
  const runIds = all.flatMap(({ runId }) => runId ?? []);
  const approvalIds = all.flatMap(({ payload: { approval_id: id } }) => (typeof id === "string" ? id : []));
  const sentRuns = new Map((await runsOf(reader, home, runIds)).map((run) => [run.id, run]));
  const sentApprovals = await approvalsOf(reader, home, approvalIds);
  return (one) => {
    const run = sentRuns.get(one.runId ?? "");
    const approval = sentApprovals.find(({ id }) => id === one.payload.approval_id);
    const incident = "detector" in one.payload ? `${home}/security/incidents/${String(one.payload.id)}` : undefined;
    const url = incident ?? approval?.url ?? run?.url ?? `${home}/${pageOf(one)}`;
    return { run, approval, ...subjectOf(one), org, actor: one.actor, ledger: one.ledger, url };
  };
}
