import type { Fault, Verification } from "@remit/contracts";
import { code, type Content, markup, list, type Markup } from "./markup.ts";
import { FAULT_MEANING, UNREPLAYABLE_MEANING } from "./meanings.ts";
import { count } from "./words.ts";

function fault({ code: kind, message, stream, seq, line }: Fault, { organisation }: Verification): Markup {
  const where = [
    seq !== null && `event ${seq}`,
    stream && (stream === organisation?.id ? "the organisation's own trail" : `run ${stream}`),
    line !== null && `line ${line} of the file`,
  ].filter(Boolean);
  return markup`<strong>${FAULT_MEANING[kind]}</strong>${where.length > 0 && ` (${where.join(", ")})`}. ${message}`;
}

/** The first thing on the page. */
export function verdict(verification: Verification): Markup {
  const { ok, faults, witnessed, calls, runs, artifacts, restarts } = verification;
  if (!ok) {
    return markup`<section class="verdict bad"><h2>✗ This record failed its check</h2>
<p>Do not rely on anything in this report. Keep the evidence file, and tell whoever answers for security.</p>
${list(faults.map((one) => fault(one, verification)))}</section>`;
  }
  const cautions = [
    !witnessed && "It is not witnessed: nothing that was kept outside Remit vouches for all of it.",
    runs.erased > 0 && `The content of ${count(runs.erased, "run")} was erased.`,
    calls.not_replayable > 0 && `${count(calls.not_replayable, "decision")} could not be worked out again.`,
    artifacts.withheld > 0 && `${count(artifacts.withheld, "file was", "files were")} held back, and not checked.`,
    runs.unfinished > 0 && `${count(runs.unfinished, "run")} had not ended.`,
    restarts > 0 && "Remit's record-keeping was restarted, and events may have been lost then.",
  ];
  return markup`<section class="verdict good"><h2>✓ This record passed its check</h2>
<p>${runs.erased > 0 ? "Apart from what was erased, nothing" : "Nothing"} in it has been altered, removed or reordered since it was signed.
The last section says what that does and does not prove.</p>
${cautions.some(Boolean) && markup`<p><strong>Bear in mind:</strong></p>${list(cautions)}`}</section>`;
}

function proved({ events, calls, artifacts, witnessed }: Verification): Content[] {
  return [
    `The record has ${count(events, "event")}, complete, in order and signed with the organisation's key.`,
    calls.checked > 0 &&
      `For ${calls.checked} of ${count(calls.total, "step")}, the decision was worked out again from the rules that were fixed when the run began, and came out the same.`,
    calls.approved > 0 && `${count(calls.approved, "step")} had the approvals that the rules ask for.`,
    artifacts.checked > 0 && `${count(artifacts.checked, "file is", "files are")} exactly as recorded.`,
    witnessed && "The record agrees with a checkpoint that was kept outside Remit, so it has not been rewritten since.",
  ];
}

function unwitnessed({ witness }: Verification): Markup {
  const lead = witness
    ? `${count(witness.later_events, "event")} came after the checkpoint that was kept outside Remit.`
    : "The record was not compared with a checkpoint kept outside Remit.";
  return markup`<strong>Not witnessed.</strong> ${lead} Someone who holds both Remit's database and its signing key could have
rewritten ${witness ? "those" : "it"}. To rule that out, an auditor keeps checkpoints, which are signed fingerprints of the
whole history, with ${code("remit audit watch")}, and gives one to ${code("remit verify")}.`;
}

function notProved(verification: Verification): Content[] {
  const { witnessed, calls, not_replayable, runs, artifacts, restarts } = verification;
  const causes = [...new Set(not_replayable.map(({ why }) => UNREPLAYABLE_MEANING[why]))];
  const point = (name: string, text: string): Markup => markup`<strong>${name}.</strong> ${text}`;
  return [
    !witnessed && unwitnessed(verification),
    calls.not_replayable > 0 &&
      point(
        "Not replayable",
        `${count(calls.not_replayable, "decision")} could not be worked out again: ${causes.join(", or ")}.`,
      ),
    runs.erased > 0 &&
      point(
        "Erased",
        `The content of ${count(runs.erased, "run")} was erased. The erasure is on record, and what was erased is not.`,
      ),
    artifacts.withheld > 0 &&
      point(
        "Quarantined",
        `The evidence leaves out ${count(artifacts.withheld, "file")}, whose content was not checked.`,
      ),
    runs.unfinished > 0 && point("Unfinished", `${count(runs.unfinished, "run")} had not ended, so more may follow.`),
    restarts > 0 &&
      point(
        "Restarted",
        `The operator has started a new log ${count(restarts, "time")}, as after restoring a backup. Events may have been lost then.`,
      ),
    point(
      "Results are not checked",
      "The record proves what the agent asked to do, and what was allowed. What an allowed step then did is only reported, by the closed environment that the agent worked in.",
    ),
    point("Names are today's", "The record holds ids. The names beside them were looked up when it was exported."),
    point(
      "This page is not the proof",
      "Anyone can edit a page. The proof is the evidence file, which anyone can check again.",
    ),
  ];
}

export function checkSection(verification: Verification): Markup {
  const { ok, checkpoint } = verification;
  if (!ok) return markup``;
  return markup`<section class="proof"><h2>What the check proves</h2>${list(proved(verification))}
<h3>What it does not prove</h3>${list(notProved(verification))}
${checkpoint && markup`<p class="small">Checked against the log ${code(checkpoint.origin)} at ${count(checkpoint.size, "event")}, with the root ${code(checkpoint.root)} and the key ${code(checkpoint.key)}.</p>`}</section>`;
}
