import { type Fault, shortId, type Verification } from "@remit/contracts";
import type { RunStory } from "@remit/core/evidence";
import { count, UNREPLAYABLE_MEANING } from "@remit/core/report";
import { fields, table } from "./table.ts";
import { escapeLine, paint } from "./terminal.ts";
import { shortTime } from "./time.ts";
import { describeCall } from "./timeline.ts";

const MOST_SHOWN = 20;

/** A run in brief: what it was asked, how it ended, and who let it do what. */
export interface RunSummary {
  run_id: string;
  repository: string;
  started_at: string;
  started_by: string;
  task: string | null;
  status: string;
  calls: number;
  denied: number;
  approvals: { seq: number; call: string; outcome: string; by: string[] }[];
  /** Left out if nobody asked for it to be published. */
  publications?: { outcome: string; to: string; approved_by: string[] }[];
}

export function summarise({
  spec,
  repository,
  startedAt,
  startedBy,
  task,
  finish,
  erasure,
  calls,
  callsLeftOut,
  publications,
}: RunStory): RunSummary {
  const asked = calls.filter(({ decision }) => decision.verdict === "ask");
  return {
    run_id: spec.run_id,
    repository,
    started_at: startedAt,
    started_by: startedBy,
    task: task && task.slice(0, 300).toWellFormed(),
    status: erasure ? "erased" : (finish?.status ?? "unfinished"),
    calls: calls.length + callsLeftOut,
    denied: calls.filter(({ decision }) => decision.verdict === "deny").length,
    approvals: asked.map(({ seq, decision, outcome, votes }) => ({
      seq,
      call: describeCall(decision.tool, decision.input).slice(0, 300).toWellFormed(),
      outcome: outcome ?? "pending",
      by: votes.filter(({ voided, approve }) => !voided && approve === (outcome !== "denied")).map(({ by }) => by),
    })),
    ...(publications.length > 0 && {
      publications: publications.map(({ input, votes, end }) => ({
        outcome: end?.status ?? "not ended",
        to: end?.pull_request?.url ?? input.url,
        approved_by: votes.filter(({ voided, approve }) => !voided && approve).map(({ by }) => by),
      })),
    }),
  };
}

const parts = (...all: (string | false | 0)[]): string => all.filter(Boolean).join(", ");

function describeFault({ code, message, stream, line }: Fault, orgId: string | undefined): string {
  const where = parts(
    stream !== null && (stream === orgId ? "the organisation's trail" : `run ${stream}`),
    line !== null && `line ${line}`,
  );
  return escapeLine(`${code}${where && ` in ${where}`}: ${message}`);
}

function witnessing({ witnessed, witness }: Verification): string {
  if (witnessed) return `yes, by the kept checkpoint of ${count(witness?.size ?? 0, "event")}`;
  if (!witness)
    return "no. Whoever holds the signing key could have made all of this. Add --checkpoint with one that you kept.";
  return `not wholly. The kept checkpoint agrees, but ${count(witness.later_events, "event")} here came after it.`;
}

function describeScope({ scope }: Verification, runs: RunSummary[]): string {
  if (scope?.of !== "runs") return scope?.of === "run" ? `run ${scope.run_id}` : "the whole organisation";
  const { repository_id: id, since, until } = scope;
  return parts(
    id ? `the repository ${runs[0]?.repository ?? id}` : "all repositories",
    since !== null && `from ${since}`,
    until !== null && `until ${until}`,
  );
}

function describeRuns(runs: RunSummary[], total: number): string[] {
  if (runs.length === 0) return [];
  const rows = runs.map((run) => [
    run.run_id,
    shortTime(run.started_at),
    escapeLine(run.started_by, 40),
    run.status,
    String(run.calls),
    String(run.denied),
    escapeLine(run.task ?? "", 50),
  ]);
  const asked = runs.flatMap(({ run_id, approvals }) =>
    approvals.map(({ seq, call, outcome, by }) => [
      shortId(run_id),
      String(seq),
      escapeLine(call, 60),
      outcome,
      by.join(", "),
    ]),
  );
  const published = runs.flatMap(({ run_id, publications = [] }) =>
    publications.map(({ outcome, to, approved_by }) => [
      shortId(run_id),
      outcome,
      escapeLine(to, 100),
      approved_by.join(", "),
    ]),
  );
  return [
    table(["RUN", "STARTED", "BY", "STATUS", "CALLS", "DENIED", "TASK"], rows) +
      (total > runs.length ? `\nand ${count(total - runs.length, "more run")}` : ""),
    ...(asked.length > 0 ? [table(["RUN", "EVENT", "ASKED FOR", "OUTCOME", "BY"], asked)] : []),
    ...(published.length > 0 ? [table(["RUN", "PUBLISHING", "TO", "APPROVED BY"], published)] : []),
  ];
}

export function describeVerification(result: Verification, runs: RunSummary[]): string {
  const { ok, faults, organisation, checkpoint, calls, artifacts, restarts } = result;
  if (!ok)
    return [
      paint(["red", "bold"], "Not verified."),
      ...faults.map((fault) => describeFault(fault, organisation?.id)),
    ].join("\n");
  const { total, unfinished, erased } = result.runs;
  const skipped = result.not_replayable
    .slice(0, MOST_SHOWN)
    .map(
      ({ run_id, seq, why }) => `Not replayable: event ${seq} of run ${run_id}, because ${UNREPLAYABLE_MEANING[why]}.`,
    );
  if (calls.not_replayable > skipped.length) skipped.push(`and ${calls.not_replayable - skipped.length} more`);
  return [
    paint(["green", "bold"], "Verified") + (result.witnessed ? " and witnessed." : ", but not witnessed."),
    fields({
      Organisation: organisation?.name,
      Covers: describeScope(result, runs),
      Records: parts(
        count(result.events, "event"),
        count(total, "run"),
        unfinished > 0 && `${unfinished} not ended, so more may follow`,
        erased > 0 && `${erased} erased`,
      ),
      Calls: parts(
        `${calls.checked.toLocaleString("en")} of ${calls.total.toLocaleString("en")} verdicts derived again`,
        calls.not_replayable > 0 && `${calls.not_replayable} not replayable`,
        `${calls.approved} approved by people`,
      ),
      Hosts:
        result.connections &&
        `${result.connections.checked} of ${result.connections.total} connections held to the policy again`,
      Artifacts: parts(
        `${artifacts.checked} match their digests`,
        artifacts.withheld > 0 && `${artifacts.withheld} withheld in quarantine`,
        artifacts.erased > 0 && `${artifacts.erased} erased`,
      ),
      Checkpoint: `${count(checkpoint?.size ?? 0, "event")} of ${checkpoint?.origin}`,
      Restarts:
        restarts > 0
          ? `the operator has started a new log ${count(restarts, "time")}, so earlier events may be lost`
          : null,
      Witnessed: witnessing(result),
    }),
    ...(skipped.length > 0 ? [skipped.join("\n")] : []),
    ...describeRuns(runs, total),
  ].join("\n\n");
}
