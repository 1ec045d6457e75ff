import type { Verification } from "@remit/contracts";
import { expect, test } from "vitest";
import { ArtifactCheck } from "../src/evidence/artifact.ts";
import { MOST_DIFF_BYTES, summariseDiff } from "../src/evidence/changes.ts";
import type { CallStory, RunStory } from "../src/evidence/index.ts";
import { judgeCall } from "../src/index.ts";
import { renderReport } from "../src/report/index.ts";
import { bash, policyOf } from "./support.ts";

const AT = "2030-01-31T09:30:00.000Z";
const policy = policyOf({ default: "allow", rules: [{ deny: { shell: ["rm"] } }, { ask: { shell: ["git push"] } }] });

function call(command: string, rest: Partial<CallStory> = {}) {
  const decision = { stage: "policy", ...bash(command), ...judgeCall([policy], bash(command)) };
  const plain = {
    seq: 2,
    number: 1,
    at: AT,
    unreplayable: null,
    votes: [],
    outcome: null,
    grantedBy: [],
    failed: null,
  };
  return { ...plain, released: decision.verdict === "allow", decision, ...rest } as CallStory;
}

const vote = (by: string, approve = true, note: string | null = null) => ({ by, at: AT, approve, note, voided: false });

/** Every text in it is `text`. */
function story(text: string, rest: Partial<RunStory> = {}) {
  const named = { name: text, version: 1 };
  const artifact = { kind: "file", path: text, size: 1, findings: [{ cause: "secret", path: text }] };
  const odd = {
    tool: text,
    stage: "policy",
    verdict: "deny",
    reason: text,
    actions: [{ kind: "shell", target: text }],
  };
  return {
    spec: { run_id: text, agent: named, model: named, policies: [named], budget: { cost_nano_usd: 2e9 } },
    repository: text,
    task: text,
    startedBy: text,
    startedAt: AT,
    commit: text,
    finishedAt: AT,
    finish: { status: "completed", code: "completed", message: text, usage: { cost_nano_usd: 5e8 } },
    erasure: null,
    calls: [
      { ...call("ls"), decision: odd },
      { ...call("ls"), decision: { ...odd, actions: [] } },
      call("git push", { outcome: "approved", votes: [vote(text, true, text)] }),
    ],
    callsLeftOut: 0,
    artifacts: [
      { artifact, releasedBy: text },
      { artifact, changes: { files: [{ path: text, how: "renamed", renamedFrom: text }], filesLeftOut: 0 } },
    ],
    reach: {
      setup: text,
      hosts: [{ endpoint: text, registry: text, phase: "agent", verdict: "deny", times: 2 }],
      leftOut: 1,
    },
    publications: [
      {
        at: AT,
        by: text,
        input: { files: 1, base: text, url: text, branch: text },
        verdict: "ask",
        reason: text,
        votes: [vote(text, true, text)],
        commit: text,
        end: { status: "failed", problem: text, pull_request: { url: text } },
      },
    ],
    ...rest,
  } as unknown as RunStory;
}

const checked = (rest: Partial<Verification> = {}): Verification => ({
  ok: true,
  faults: [],
  organisation: { id: "org", name: "Acme" },
  scope: { of: "run", run_id: "run" },
  exported_at: AT,
  checkpoint: null,
  witnessed: false,
  witness: null,
  restarts: 0,
  runs: { total: 1, unfinished: 0, erased: 0 },
  events: 9,
  calls: { total: 3, checked: 3, not_replayable: 0, approved: 1 },
  not_replayable: [],
  artifacts: { checked: 1, withheld: 0, erased: 0 },
  ...rest,
});

const wordsOf = (html: string) => html.replace(/<style>.*<\/style>|<[^>]*>/gs, " ").replace(/\s+/g, " ");

test.each([true, false])("no text can add to the markup of a report, when its check passed: %s", (ok) => {
  function render(text: string) {
    const erased = story(text, { task: null, erasure: { at: text, by: text, cause: "purge", reason: text } });
    return renderReport(
      [story(text), erased],
      checked({
        ok,
        faults: ok ? [] : [{ code: "edited_payload", message: text, stream: text, seq: 2, line: 3 }],
        organisation: { id: "org", name: text },
        checkpoint: { origin: text, size: 9, root: text, key: text },
      }),
    );
  }
  const hostile = render(`<b>"'&\u202E</td><script>alert(1)</script>`);
  const escape = '<span class="escape">\\u{202E}</span>';
  expect(hostile.replaceAll(escape, "").match(/<[^>]*>/g)).toEqual(render("plain").match(/<[^>]*>/g));
  expect(hostile).toContain(`&#60;b&#62;&#34;&#39;&#38;${escape}`);
  expect(hostile).not.toContain("\u202E");
  expect(hostile).toMatch(/"content-security-policy" content="default-src 'none'/);
});

test("an object that poses as markup is shown as text", () => {
  const html = renderReport([story("plain", { startedBy: { source: "<script>" } as never })], checked());
  expect(html).not.toContain("<script>");
  expect(html).toContain("&#60;script&#62;");
});

test("it tells what was refused, and who approved or refused what", () => {
  const calls = [
    call("ls"),
    call(`${"true; ".repeat(20)}rm -r data`),
    call("git push origin", { outcome: "approved", released: true, votes: [vote("An approver", true, "Reviewed.")] }),
    call("git push -f", { outcome: "denied", votes: [vote("An admin", false)] }),
    call("git push late", { outcome: "expired", number: 2500 }),
  ];
  const words = wordsOf(renderReport([story("plain", { calls })], checked()));
  expect(words).toContain(
    "5 steps. Of those, 1 was allowed without asking anyone, 1 was approved by a person and 3 were refused.",
  );
  const [, refused, approved] = words.split(/What was refused|Who approved what|What it changed/);
  expect(refused).toMatch(
    /rm -r data.*by the rules.*git push -f.*An admin refused.*Step 2500.*git push late.*nobody answered/,
  );
  expect(approved).toMatch(/git push origin.*An approver approved it on 31 Jan 2030, 09:30:00 UTC\. Reviewed\./);
  expect(words).toContain("$0.50 of a budget of $2.00");
});

test.each([
  [{ stage: "budget" }, null, "over the run&#39;s budget"],
  [{ stage: "approval" }, null, "nobody there to ask"],
  [{ stage: "policy" }, "gate_failed", "could not judge it"],
] as const)("a refusal that no rule made is not put down to the rules: %j %s", (stage, unreplayable, words) => {
  const refused = call("rm -r data", { unreplayable });
  const calls = [{ ...refused, decision: { ...refused.decision, ...stage } }];
  const html = renderReport([story("plain", { calls })], checked());
  expect([html.includes(words), html.includes("Refused by the rules")]).toEqual([true, false]);
});

test("it names the files that a diff changes, and counts those that it leaves out", () => {
  const file = (name: string, ...lines: string[]) => [`diff --git a/${name} b/${name}`, ...lines, ""].join("\n");
  const patch = [
    file("new", "new file mode 100644", "@@ -0,0 +1,2 @@", "+a", "++b"),
    file("gone", "deleted file mode 100644", "@@ -1 +0,0 @@", "-a"),
    file("moved", "rename from old", "rename to moved"),
    file("edited", "@@ -1,2 +1,2 @@", " a", "-b", "+c").repeat(49),
  ].join("");
  const artifacts = [{ artifact: { kind: "diff", size: 1 }, changes: summariseDiff(patch) }] as RunStory["artifacts"];
  const words = wordsOf(renderReport([story("plain", { artifacts })], checked()));
  expect(words).toContain(
    "52 files in its own copy of the repository. Added new (2 lines added) Deleted gone (1 line removed) Renamed old to moved Changed edited (1 line added and 1 line removed)",
  );
  expect(words).toContain("And 2 more files");
  expect(summariseDiff("not a patch")).toBeNull();
});

test("a diff that is too large to hold is not read for its files", () => {
  const payload = { kind: "diff", size: 1, sha256: "0".repeat(64) };
  const check = new ArtifactCheck({ type: "artifact.stored", payload } as never, false);
  check.add(btoa("a"));
  expect(check.diff).toBe("a");
  check.add(btoa("a".repeat(MOST_DIFF_BYTES)));
  expect(check.diff === undefined).toBe(true);
});

test("every printed page of a failed report says so", () => {
  const heads = [true, false].map((ok) => /@top-center[^}]*failed its check/.test(renderReport([], checked({ ok }))));
  expect(heads).toEqual([false, true]);
});

test("it claims no more than the check found", () => {
  const words = (rest: Partial<Verification>) => wordsOf(renderReport([story("plain")], checked(rest)));
  expect(words({})).toMatch(/passed its check.*Bear in mind: It is not witnessed/);
  expect(words({ witnessed: true })).not.toMatch(/not witnessed|Bear in mind/i);
  const [first] = words({
    witnessed: true,
    restarts: 1,
    runs: { total: 1, unfinished: 1, erased: 1 },
    artifacts: { checked: 0, withheld: 1, erased: 0 },
  }).split("The run ");
  expect(first).toMatch(/Apart from what was erased.*1 run was erased.*held back.*had not ended.*may have been lost/);
  expect(
    words({
      calls: { total: 3, checked: 2, not_replayable: 1, approved: 0 },
      not_replayable: [{ run_id: "run", seq: 2, why: "redacted" }],
    }),
  ).toMatch(/1 decision could not be worked out again.*For 2 of 3 steps.*a secret/);

  const failed = words({
    ok: false,
    faults: [{ code: "dropped_event", message: "Gone.", stream: "run", seq: 4, line: 7 }],
  });
  expect(failed).toMatch(/failed its check.*An event was removed \(event 4, run run, line 7/);
  expect(failed).not.toMatch(/passed|What the check proves/);
});
