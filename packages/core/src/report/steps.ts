import type { GateStage, JudgedAction } from "@remit/contracts";
import type { CallStory } from "../evidence/story.ts";
import { code, type Content, markup, type Markup, quote } from "./markup.ts";
import { UNREPLAYABLE_MEANING } from "./meanings.ts";
import { clock, count, inAll, moment, shortened } from "./words.ts";

const LONGEST_TARGET = 600;
const MOST_ACTIONS = 8;

const VERBS: Record<JudgedAction["kind"], string> = {
  read: "Read",
  write: "Change the file",
  shell: "Run the command",
  tool: "Use the tool",
  host: "Contact",
  publish: "Publish to",
  unknown: "Do something that cannot be told in advance:",
};

export function wasRefused({ decision, outcome }: CallStory): boolean {
  return decision.verdict === "deny" || (outcome !== null && outcome !== "approved");
}

/** From the actions that were judged. The agent's own description of a call could say anything. */
function asked({ decision: { actions, tool } }: CallStory): Markup {
  if (actions.length === 0) return markup`<p>Use the tool ${code(shortened(tool, LONGEST_TARGET))}</p>`;
  // What was asked about or denied must never be among those left out.
  const notable = actions.filter(({ verdict }) => verdict !== "allow");
  const shown = actions.filter((action, index) => index < MOST_ACTIONS || notable.includes(action));
  const more = actions.length - shown.length;
  return markup`${shown.map(({ kind, target }) => markup`<p>${VERBS[kind]} ${code(shortened(target, LONGEST_TARGET))}</p>`)}${
    more > 0 && markup`<p>And ${count(more, "more part")} that the rules allow</p>`
  }`;
}

const ANSWERS = {
  approved: "Approved",
  denied: "Refused by a person",
  expired: "Refused: nobody answered in time",
  withdrawn: "Dropped before anyone decided",
} as const;

const REFUSALS: Record<GateStage, string> = {
  budget: "Refused: over the run's budget",
  surface: "Refused: not a tool that it was given",
  schema: "Refused: not a valid request",
  trust: "Refused: the run is not trusted with this",
  policy: "Refused by the rules",
  approval: "Refused, with nobody there to ask",
};

function answer({ decision, outcome, grantedBy, unreplayable }: CallStory): string {
  if (decision.verdict === "ask") return outcome ? ANSWERS[outcome] : "Waiting for a person";
  if (unreplayable === "gate_failed") return "Refused: Remit could not judge it";
  if (decision.verdict === "deny") return REFUSALS[decision.stage];
  if (decision.grants_used?.length)
    return `Allowed by an earlier approval${grantedBy.length > 0 ? ` from ${inAll(grantedBy)}` : ""}`;
  return decision.policy_verdict === "ask" ? "Allowed, with nobody there to ask" : "Allowed by the rules";
}

function remarks(call: CallStory): Content[] {
  const permitted = call.decision.verdict === "allow" || call.outcome === "approved";
  return [
    permitted && !call.released && "It never went ahead.",
    call.released && call.failed && "It reported a failure.",
    call.unreplayable && `Not worked out again, because ${UNREPLAYABLE_MEANING[call.unreplayable]}.`,
  ].map((remark) => remark && markup`<p class="small">${remark}</p>`);
}

/** The gate quotes its subject in backticks. If the subject has backticks of its own, all of them stay in view. */
function reason({ decision }: CallStory): Content {
  const text = shortened(decision.reason, LONGEST_TARGET);
  const [, before, subject, after] = /^([^`]*)`([^`]+)`([^`]*)$/.exec(text) ?? [];
  return subject ? [before, code(subject), after] : text;
}

export function votes({ votes: all }: Pick<CallStory, "votes">): Markup[] {
  return all.map(
    ({ by, at, approve, note, voided }) =>
      markup`<p><strong>${by}</strong> ${approve ? "approved" : "refused"} it on ${moment(at)}.${
        voided && " That vote was later voided."
      }</p>${note && quote(note)}`,
  );
}

/** A step in full: what was asked, why the rules stopped or held it, and what people said. */
export function stepInFull(call: CallStory): Markup {
  const tone = wasRefused(call) ? "bad" : call.outcome ? "good" : "wait";
  return markup`<div class="step ${tone}"><p class="small">Step ${call.number}, ${moment(call.at)}</p>${asked(call)}
<p><strong>${answer(call)}.</strong> ${call.decision.verdict === "ask" && "Why a person was asked: "}${reason(call)}</p>${votes(call)}</div>`;
}

export function stepTable(calls: readonly CallStory[]): Markup {
  const rows = calls.map(
    (call) =>
      markup`<tr><th scope="row">${call.number}<span class="small">${clock(call.at)}</span></th><td>${asked(call)}</td>
<td><p class="${wasRefused(call) ? "refused" : "permitted"}">${answer(call)}</p>${remarks(call)}</td></tr>`,
  );
  return markup`<table class="steps"><thead><tr><th scope="col">Step</th><th scope="col">The agent asked to</th><th scope="col">Answer</th></tr></thead><tbody>${rows}</tbody></table>`;
}
