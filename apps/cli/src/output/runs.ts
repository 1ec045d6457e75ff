import type { Run, WorkspaceTrust } from "@remit/contracts";
import { formatUsd, headingOf, starterOf, whyTainted } from "@remit/core";
import { describePublication } from "./publication.ts";
import { fields, table } from "./table.ts";
import { escapeLine, escapeText } from "./terminal.ts";
import { shortTime } from "./time.ts";

export function runTable(runs: Run[]): string {
  return table(
    ["ID", "STATUS", "AGENT", "REPOSITORY", "COST", "STARTED", "TASK"],
    runs.map((run) => [
      run.id,
      run.status,
      run.agent.name,
      run.repository.name,
      formatUsd(run.usage.cost_nano_usd),
      shortTime(run.created_at),
      escapeLine(headingOf(run.task), 50),
    ]),
  );
}

export function describeWorkspace({ state, message, manifest_id }: WorkspaceTrust): string {
  return state === "unreviewed" || state === "text_only"
    ? `${message} See \`remit trust show ${manifest_id}\`.`
    : message;
}

const ERASED_BY = { request: "on request", purge: "with its repository", retention: "by the retention period" };

export function describeRun(run: Run, page: string | null): string {
  const { usage, budget, outcome, artifacts, publication, erased } = run;
  const files = artifacts.flatMap(({ path }) => path ?? []);
  const held = artifacts.filter(({ quarantined }) => quarantined).map(({ kind, path }) => path ?? `the ${kind}`);
  const ceiling = budget.cost_nano_usd === null ? "" : ` of ${formatUsd(budget.cost_nano_usd)}`;
  const summary = fields({
    Run: run.id,
    Status: run.stopping ? `${run.status}, stopping` : run.status,
    Task: escapeLine(headingOf(run.task), 200),
    Agent: `${run.agent.name}, version ${run.agent.version}, on ${run.model}`,
    Repository: run.repository.name,
    Ref: run.ref === run.commit ? null : run.ref,
    Continues: run.continues,
    Trust: run.tier === "untrusted" ? "untrusted" : null,
    Tainted: run.tainted && `yes, because ${whyTainted(run.tainted)}`,
    Configuration: run.workspace && describeWorkspace(run.workspace),
    Waiting: run.status === "awaiting_approval" ? `see \`remit approvals list --run ${run.id}\`` : null,
    Incident: outcome?.code === "contained" ? `see \`remit incidents list --all --run ${run.id}\`` : null,
    Commit: run.commit,
    Started: `${shortTime(run.created_at)} by ${starterOf(run)}`,
    Cost: `${formatUsd(usage.cost_nano_usd)}${ceiling} (tokens: ${usage.tokens}, tool calls: ${usage.tool_calls})`,
    Files: files.length > 0 ? escapeLine(files.join(", "), 200) : null,
    Quarantined: held.length > 0 ? escapeLine(held.join(", "), 200) : null,
    [publication?.status === "published" ? "Published" : "Publishing"]: publication && describePublication(publication),
    Erased: erased && `${shortTime(erased.at)}, ${ERASED_BY[erased.cause]}`,
    "Legal hold": run.legal_hold ? "yes, so it cannot be erased" : null,
    Page: page,
  });
  return outcome?.message ? `${summary}\n\n${escapeText(outcome.message).replace(/^/gm, "  ")}` : summary;
}
