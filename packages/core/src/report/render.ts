import type { Verification } from "@remit/contracts";
import { formatUsd } from "../budget/cost.ts";
import type { RunStory } from "../evidence/story.ts";
import { sum } from "../figures.ts";
import { checkSection, verdict } from "./check.ts";
import { markup, type Markup } from "./markup.ts";
import { ending, runSection } from "./run.ts";
import { wasRefused } from "./steps.ts";
import { FAILED_ON_EVERY_PAGE, STYLE } from "./style.ts";
import { count, inAll, moment, shortened } from "./words.ts";

/** For a copy that is opened from a disk, with no header to say so. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

function subject(stories: RunStory[], { scope, organisation, exported_at }: Verification): string {
  const parts = [organisation?.name];
  if (scope?.of === "organisation") parts.push("The whole organisation");
  if (scope?.of === "runs") {
    parts.push(
      scope.repository_id ? `Repository ${stories[0]?.repository ?? scope.repository_id}` : "All repositories",
    );
    if (scope.since) parts.push(`From ${moment(scope.since)}`);
    if (scope.until) parts.push(`Until ${moment(scope.until)}`);
  }
  if (exported_at) parts.push(`Exported on ${moment(exported_at)}`);
  return parts.filter(Boolean).join(" · ");
}

function overviewRow(story: RunStory, index: number): Markup {
  const approvers = story.calls.flatMap(({ outcome, votes }) =>
    outcome === "approved" ? votes.filter(({ approve, voided }) => approve && !voided).map(({ by }) => by) : [],
  );
  const refused = story.calls.filter(wasRefused).length;
  return markup`<tr><th scope="row">${index + 1}</th>
<td><p>${story.task === null ? markup`<em>${story.erasure ? "Erased" : "Missing"}</em>` : shortened(story.task, 160)}</p>
<p class="small">${story.startedBy}, on ${story.repository}, ${moment(story.startedAt)}</p>
${approvers.length > 0 && markup`<p class="small">Approvals by ${inAll([...new Set(approvers)])}</p>`}</td>
<td class="plain"><p>${ending(story)}</p>${refused > 0 && markup`<p class="small">${refused} refused</p>`}</td>
<td class="plain">${story.finish ? formatUsd(story.finish.usage.cost_nano_usd) : "Not known"}</td></tr>`;
}

function overview(stories: RunStory[]): Markup {
  const costs = stories.flatMap(({ finish }) => finish?.usage.cost_nano_usd ?? []);
  const total = formatUsd(sum(costs));
  const whose = costs.length === stories.length ? "They" : `The ${costs.length} whose cost is on record`;
  return markup`<section><h2>The ${count(stories.length, "run")}</h2><p>${whose} cost ${total} in all.</p>
<table><thead><tr><th scope="col">Run</th><th scope="col">Task</th><th scope="col">Result</th><th scope="col">Cost</th></tr></thead>
<tbody>${stories.map(overviewRow)}</tbody></table></section>`;
}

function coverage(stories: RunStory[], { ok, runs }: Verification): Markup | false {
  if (ok && runs.total === 0) return markup`<p>The evidence holds no run.</p>`;
  if (stories.length === 0) return markup`<p>No run's record can be trusted, so this report tells of none.</p>`;
  return (
    stories.length < runs.total &&
    markup`<p><strong>This report tells of ${stories.length} of the ${count(runs.total, "run")} in the evidence.</strong></p>`
  );
}

/** One HTML document that needs nothing else, for a reader who is not an engineer. */
export function renderReport(stories: RunStory[], verification: Verification): string {
  const many = stories.length > 1;
  const title = `Report on ${verification.scope?.of === "run" || !verification.scope ? "an AI agent's work" : "the work of AI agents"}`;
  const sections = stories.map((story, index) => runSection(story, many ? `Run ${index + 1}` : "The run"));
  const body = markup`<main class="${many ? "many" : "one"}"><header><h1>${title}</h1><p>${subject(stories, verification)}</p></header>
<p class="lead">A run is one task given to an AI agent, which works on it in steps. Before each step, Remit applies the organisation's
rules: it allows the step, refuses it, or asks a person. This report is made from Remit's signed record of that.</p>
${verdict(verification)}${coverage(stories, verification)}${many && overview(stories)}${sections}${checkSection(verification)}</main>`;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="${POLICY}">
<title>${verification.ok ? "" : "Failed its check: "}${title}</title><style>${STYLE}${verification.ok ? "" : FAILED_ON_EVERY_PAGE}</style></head>
<body>${body.source}</body></html>
`;
}
