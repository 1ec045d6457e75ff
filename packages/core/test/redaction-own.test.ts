import { randomUUID } from "node:crypto";
import { type OrgEntry, RUN_PAYLOADS, type RunEntry, type RunPayload } from "@remit/contracts";
import { describe, expect, test } from "vitest";
import { createRedactor, judgeCall, ownPatternFault, redactOrgPayload, redactRunPayload } from "../src/index.ts";
import { ownFinder } from "../src/redaction/own.ts";
import { hideSpans } from "../src/redaction/span.ts";
import { bash, policyOf } from "./support.ts";

const withPattern = (pattern: string) => createRedactor([], [{ name: "acme", pattern }]);
const HIDDEN = "[REDACTED:own:acme]";

describe("an organisation's own pattern", () => {
  test("hides each match, or only its group named secret, and leaves the rest", () => {
    expect(withPattern(String.raw`ACME-\d{6}`).text("😀 ACME-123456,ACME-654321 ACME-1")).toBe(
      `😀 ${HIDDEN},${HIDDEN} ACME-1`,
    );
    expect(withPattern(String.raw`(?i)^pin: (?<secret>\d+)$`).text("a\r\nPIN: 1234\r\nb")).toBe(
      `a\r\nPIN: ${HIDDEN}\r\nb`,
    );
  });

  test("is found in coloured, quoted and percent-encoded text", () => {
    expect(withPattern(String.raw`\bACME/\d{6}`).text("\x1B[1mACME/123456\\nACME\\/123456%20ACME%2F123456")).toBe(
      `\x1B[1m${HIDDEN}\\n${HIDDEN}%20${HIDDEN}`,
    );
  });

  test("never reaches past its line, and leaves a marker as it is", () => {
    expect(withPattern("(?s)ACME.*").text("ACME one\nrm -r build")).toBe(`${HIDDEN}\nrm -r build`);
    const { text } = withPattern("[A-Z]{8}");
    expect(text(text("ABCDEFGH"))).toBe(HIDDEN);
  });

  test("is found wherever it stands in a long line", () => {
    const { text } = withPattern("ACME-[x]+;");
    const secret = `ACME-${"x".repeat(1000)};`;
    for (let at = 0; at < 9000; at += 451) {
      expect(text(`${".".repeat(at)}${secret}${".".repeat(9000 - at)}`).replaceAll(".", "")).toBe(HIDDEN);
    }
  });

  test("hides all further text once its time is spent", () => {
    const find = ownFinder([{ name: "acme", pattern: "ACME" }], Number.MIN_VALUE);
    expect(hideSpans("one\ntwo ACME\nthree", find("one\ntwo ACME\nthree"))).toBe("one\n[REDACTED:unread]");
    expect(hideSpans("four", find("four"))).toBe("[REDACTED:unread]");
  });

  test("hides nothing from an approver, and changes nothing that must stay usable", () => {
    const { forReview, exact } = withPattern("curl.*");
    expect(forReview(bash("curl example.com"))).toEqual(bash("curl example.com"));
    expect(exact("curl example.com")).toBe("curl example.com");
  });

  test.each([
    ["(?<=a)b", "RE2 syntax"],
    [String.raw`(a)\1`, "RE2 syntax"],
    ["ACME-[", "RE2 syntax"],
    ["ACME-[0-9]{900}", "too large"],
    ["(ACME)?", "empty text"],
    [".+", "too wide"],
    [String.raw`\S{12,}`, "too wide"],
    ["git push.*", "too wide"],
    ["[0-9a-f]{32}", "too wide"],
  ])("%s is refused: %s", (pattern, why) => {
    expect(ownPatternFault({ name: "acme", pattern })).toContain(why);
  });

  test.each(["ACME-[0-9A-F]{16}", String.raw`\b[0-9a-f]{32}\b`, "(?i)project falcon"])("%s is accepted", (pattern) => {
    expect(ownPatternFault({ name: "acme", pattern })).toBeUndefined();
  });
});

describe("redacting a payload", () => {
  const policy = policyOf({ name: "careful", default: "ask", approvals: { from: ["team:platform"] } });
  const digest = "ab".repeat(32);
  const grant = {
    approval_id: randomUUID(),
    patterns: ["mkdir *"],
    answers: ["careful#default"],
    uses_left: 2,
    expires_at: null,
  };
  const call = bash("mkdir private");
  const judged = judgeCall([policy], call);
  const rule = { policy: "careful", policy_version: 1, index: 0, line: 4 };
  const counters = { tool_calls: 1, tokens: 2, cost_nano_usd: 11_144_477_735, wall_clock_ms: 3 };
  const decision: RunPayload<"tool.decision"> = {
    ...judged,
    ...call,
    rule,
    actions: judged.actions.map((action) => ({ ...action, rule })),
    stage: "approval",
    policy_verdict: "ask",
    stages: [{ stage: "budget", outcome: "passed", detail: "The run is within its budget." }],
    grants_used: [{ approval_id: grant.approval_id, uses: 1 }],
    call_id: randomUUID(),
    model_call_id: "call_1",
    request_id: randomUUID(),
    sub_agent: null,
    input_digest: digest,
    input_exact: true,
    facts: { engine: 2, tier: "trusted", tainted: false, autonomous: false, counters, grants: [grant] },
  };
  const everything = withPattern(".+");
  const redact = (entry: RunEntry) => RUN_PAYLOADS[entry.type].parse(redactRunPayload(everything, entry));

  test("with a pattern that matches everything takes its words, and keeps all that a verifier replays", () => {
    expect(redact({ type: "tool.decision", payload: decision })).toEqual({
      ...decision,
      reason: HIDDEN,
      model_call_id: HIDDEN,
      actions: decision.actions.map((action) => ({ ...action, target: HIDDEN, reason: HIDDEN })),
      stages: [{ ...decision.stages[0], detail: HIDDEN }],
    });
    const ids = { approval_id: grant.approval_id, call_id: decision.call_id };
    const usage = {
      cost_usd: 11.1,
      cost_nano_usd: 11_144_477_735,
      tokens: 1,
      model_calls: 1,
      tool_calls: 1,
      wall_clock_ms: 1,
    };
    const kept: RunEntry[] = [
      { type: "run.created", payload: { spec_hash: digest, rerun_of: null, continues: randomUUID() } },
      { type: "run.source_resolved", payload: { commit: "a".repeat(40) } },
      { type: "run.finished", payload: { code: "completed", status: "completed", message: "", usage } },
      {
        type: "approval.requested",
        payload: { ...ids, terms: judged.approval!, expires_at: new Date().toISOString() },
      },
      {
        type: "approval.voted",
        payload: { ...ids, approve: true, note: null, grant: { patterns: ["mkdir *"], uses: 2 } },
      },
      { type: "approval.granted", payload: { ...grant, ...ids } },
      { type: "approval.decided", payload: { ...ids, outcome: "approved", input_digest: digest } },
      { type: "tool.released", payload: { call_ids: [ids.call_id] } },
      { type: "artifact.stored", payload: { kind: "file", path: "a.txt", size: 1, sha256: digest, access: "run" } },
    ];
    expect(kept.map(redact)).toEqual(kept.map(({ payload }) => payload));
  });

  test("with a credential that is an ordinary word keeps its members' names and verdicts", () => {
    const entry = { type: "tool.decision", payload: decision } as const;
    expect(redactRunPayload(createRedactor(["verdict", "approval", "passed", "careful"]), entry)).toMatchObject({
      verdict: "ask",
      stage: "approval",
      stages: [{ outcome: "passed" }],
      rule,
    });
  });

  test("hides a secret in an inexact input, a tool that the model made up, and a member that no schema knows", () => {
    const secret = "model".padEnd(20, "7");
    const payload = {
      ...decision,
      stage: "surface",
      tool: secret,
      input: { rule: secret },
      input_exact: false,
      extra: secret,
      call_id: secret,
    };
    const result = JSON.stringify(
      redactRunPayload(createRedactor([secret]), { type: "tool.decision", payload } as RunEntry),
    );
    expect(result.match(/\[REDACTED:secret\]/g)).toHaveLength(4);
    expect(result).not.toContain(secret);
  });

  test("of the audit trail hides the built-in kinds, and nothing by the organisation's patterns", () => {
    const reason = `Pasted ${["4111", "1111", "1111", "1111"].join(" ")}`;
    const entry: OrgEntry = { type: "redaction.changed", payload: { names: ["acme"], reason } };
    expect(redactOrgPayload(everything, entry)).toEqual({ names: ["acme"], reason: "Pasted [REDACTED:card]" });
  });
});
