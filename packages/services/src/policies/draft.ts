import { type FrozenPolicy, RemitError, routes } from "@remit/contracts";
import {
  formatIssue,
  freezePolicy,
  judgeCall,
  type ParsedDocument,
  parseDraft,
  runPolicyTests,
  testLines,
} from "@remit/core";
import { policies } from "@remit/db";
import { eq } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";
import { saveResource } from "../resources/save.ts";
import { unanswerableApprovals } from "./approvers.ts";
import { publishPolicy, testingTime } from "./publish.ts";
import { findPolicy } from "./read.ts";

export function readDraft(source: string): ParsedDocument {
  const { parsed, issues } = parseDraft(source);
  if (parsed) return parsed;
  throw new RemitError(
    "invalid_document",
    `The policy has faults. ${issues.slice(0, 1).map(formatIssue).join("")}`,
    issues,
  );
}

/** A draft has version 0, and its lines count in the text as it was sent. */
export function freezeDraft(parsed: ParsedDocument): FrozenPolicy {
  return { ...freezePolicy(parsed, 0), rule_lines: parsed.ruleLines.map((line) => line + parsed.line - 1) };
}

export const checkPolicy = defineOperation({
  ...routes.checkPolicy,
  prepare: async (_platform, _caller, { source }) => parseDraft(source),
  async handle({ db }, { source, call }, { parsed, issues }) {
    if (!parsed) return { name: null, issues, tests: [], warnings: [], judgement: null };
    const draft = freezeDraft(parsed);
    const baseline = await findPolicy(db, eq(policies.baseline, true));
    const all = baseline && baseline.name !== draft.name ? [baseline, draft] : [draft];
    const timed = testingTime();
    const lines = testLines(source, draft.document.tests.length);
    return {
      name: draft.name,
      issues,
      tests: timed(() => runPolicyTests(draft)).map((result) => ({ ...result, line: lines[result.index] ?? 1 })),
      warnings: await unanswerableApprovals(db, [draft.document]),
      judgement: call
        ? timed(() =>
            judgeCall(all, { tool: call.tool, input: call.input }, { tier: call.tier, tainted: call.tainted }),
          )
        : null,
    };
  },
});

export const savePolicy = defineOperation({
  ...routes.savePolicy,
  async prepare(_platform, _caller, { name, source }) {
    const parsed = readDraft(source);
    if (parsed.document.name === name) return parsed;
    throw new RemitError(
      "invalid_document",
      `The text names the policy ${parsed.document.name}, and not ${name}. A policy keeps its name.`,
    );
  },
  async handle(context, { name, base_version }, parsed) {
    const { db, caller } = context;
    const saved = await saveResource(context, parsed.document, { createOnly: base_version === 0 }, async () => {
      const newest = await findPolicy(db, eq(policies.name, name));
      if ((newest?.version ?? 0) === base_version) return publishPolicy(context, parsed, caller.member.id);
      if (!newest) throw new RemitError("not_found", `There is no policy ${name}. A new one has base_version 0.`);
      const by = newest.published_by ? `, published by ${newest.published_by.name}` : "";
      const now = `The newest version of ${name} is ${newest.version}${by}, and your text started from version ${base_version}.`;
      throw new RemitError("conflict", `${now} Nothing was published. Compare them, and publish again.`);
    });
    return { ...saved, warnings: await unanswerableApprovals(db, [freezeDraft(parsed).document]) };
  },
});
