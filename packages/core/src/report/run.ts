import type { FinalStatus } from "@remit/contracts";
import { formatUsd } from "../budget/cost.ts";
import type { CallStory, RunStory } from "../evidence/story.ts";
import { whyTainted } from "../runs/taint.ts";
import { artifact } from "./artifacts.ts";
import { code, type Content, facts, markup, list, type Markup, quote } from "./markup.ts";
import { publication } from "./publications.ts";
import { reachSection } from "./reach.ts";
import { stepInFull, stepTable, wasRefused } from "./steps.ts";
import { count, inAll, moment, shortened } from "./words.ts";

const LONGEST_TEXT = 4000;

const ENDINGS: Record<FinalStatus, string> = {
  completed: "Completed",
  failed: "Failed",
  cancelled: "Cancelled",
  budget_exceeded: "Stopped at its budget",
};

const ERASED: Record<NonNullable<RunStory["erasure"]>["cause"], string> = {
  request: "An owner asked for this run to be erased",
  purge: "An owner purged its repository",
  retention: "It reached the end of the retention period",
};

export function ending({ finish, erasure }: RunStory): string {
  return erasure ? "Erased" : finish ? ENDINGS[finish.status] : "Not ended";
}

function particulars(story: RunStory): Markup {
  const { spec, finish, finishedAt, commit, workspace, tainted = spec.taint } = story;
  const ceiling = spec.budget.cost_nano_usd;
  return facts({
    "Asked by": story.startedBy,
    Agent: `${spec.agent.name}, version ${spec.agent.version}, using the model ${spec.model.name}`,
    Repository: markup`${story.repository}${commit && markup`, as of ${code(commit.slice(0, 12))}`}`,
    Rules: inAll(spec.policies.map(({ name, version }) => `${name} (version ${version})`)),
    Skills: spec.skills && inAll(spec.skills.map(({ name, version }) => `${name} (version ${version})`)),
    Configuration:
      workspace &&
      markup`${workspace.message}${workspace.executes.length > 0 && list(workspace.executes.map((one) => code(one)))}`,
    "Outside text": tainted && `It was tainted, because ${whyTainted(tainted)}`,
    Oversight: spec.autonomous
      ? "Ran unattended, with nobody to ask"
      : "Waited for a person where the rules ask for one",
    Started: moment(story.startedAt),
    Ended: finishedAt ? `${moment(finishedAt)}${finish ? `. ${ending(story)}` : ""}` : "Not yet",
    Cost:
      finish &&
      `${formatUsd(finish.usage.cost_nano_usd)}${ceiling === null ? "" : ` of a budget of ${formatUsd(ceiling)}`}`,
    Continues: spec.continues && markup`The work of run ${code(spec.continues.run_id)}`,
    Run: code(spec.run_id),
  });
}

function inBrief({ calls, callsLeftOut }: RunStory): string {
  if (calls.length + callsLeftOut === 0) return "The agent asked to take no steps.";
  const number = (test: (call: CallStory) => boolean): number => calls.filter(test).length;
  const parts = (
    [
      [number(({ decision }) => decision.verdict === "allow"), "allowed without asking anyone"],
      [number(({ outcome }) => outcome === "approved"), "approved by a person"],
      [number(wasRefused), "refused"],
      [number(({ decision, outcome }) => decision.verdict === "ask" && !outcome), "still waiting"],
    ] as const
  ).flatMap(([total, what]) => (total > 0 ? `${count(total, "was", "were")} ${what}` : []));
  const among =
    callsLeftOut > 0
      ? `This report covers only ${calls.length.toLocaleString("en-US")} of them. Of those, `
      : "Of those, ";
  return `The agent asked to take ${count(calls.length + callsLeftOut, "step")}. ${among}${inAll(parts)}.`;
}

function chosen({ calls }: RunStory, test: (call: CallStory) => boolean, otherwise: string): Content {
  const steps = calls.filter(test).map(stepInFull);
  return steps.length > 0 ? steps : markup`<p>${otherwise}</p>`;
}

function account(story: RunStory): Markup {
  const { task, finish, artifacts, publications, calls, callsLeftOut, reach } = story;
  const among = callsLeftOut > 0 ? ", among the steps that this report covers." : ".";
  return markup`<h3>What was asked</h3>${quote(shortened(task ?? "", LONGEST_TEXT))}
<h3>What happened</h3><p>${inBrief(story)}</p>
${finish?.message && markup`<p>${finish.code === "completed" ? "The agent's own account, which nothing here checks:" : "Why it ended:"}</p>${quote(shortened(finish.message, LONGEST_TEXT))}`}
<h3>What was refused</h3>${chosen(story, wasRefused, `${reach ? "No step" : "Nothing"} was refused${among}`)}
<h3>Who approved what</h3>${chosen(story, (call) => call.decision.verdict === "ask" && !wasRefused(call), `Nobody approved anything${among}`)}
${reach && reachSection(reach)}<h3>What it changed or left</h3>${artifacts.length > 0 ? list(artifacts.map(artifact)) : markup`<p>No changes or files are on record.</p>`}
${publications.length > 0 && markup`<h3>How it was published</h3>${publications.map(publication)}`}${calls.length > 0 && markup`<h3>Every step</h3>${stepTable(calls)}`}
${callsLeftOut > 0 && markup`<p><strong>The evidence file has ${count(callsLeftOut, "more step")}.</strong></p>`}`;
}

function erased({ at, by, cause, reason }: NonNullable<RunStory["erasure"]>): Markup {
  return markup`<h3>Its content was erased</h3><p>Its task, steps, files and cost are no longer in this record.</p>
${facts({ Cause: ERASED[cause], "Erased by": by, When: moment(at), "Their note": reason })}`;
}

export function runSection(story: RunStory, heading: string): Markup {
  return markup`<section class="run"><h2>${heading}</h2>${particulars(story)}${story.erasure ? erased(story.erasure) : account(story)}</section>`;
}
