import type { Proved } from "@remit/core/evidence";
import { advancePublication, recordPublished, recordPush } from "@remit/services/publishing";
import { beforeAll, expect, test } from "vitest";
import { checkPublications } from "../../../packages/core/src/evidence/publications.ts";
import { adding, runThatLeft } from "./support/artifacts.ts";
import { exported, first, keyOf, type Line, lineOf, NIL, verify } from "./support/evidence.ts";
import { resources, startStack } from "./support/stack.ts";

const stack = await startStack();
let [records, key]: [Line[], string] = [[], ""];

// The test does the worker's part, so no git host is needed.
beforeAll(async () => {
  const org = await stack.createOrg();
  const connection = {
    kind: "Connection",
    name: "code",
    type: "git",
    base_url: "https://git.example.com",
    secret: { value: "unused" },
  };
  await org.apply(
    ...resources({ policy: { rules: [{ ask: { publish: ["*"] }, approvals: { allow_self: false } }] } }),
    connection,
  );
  const run_id = await runThatLeft(stack, org, { diff: adding("a", "one") });
  const [asker, approver] = await Promise.all([1, 2].map(() => org.member({ role: "admin", team_id: null })));
  const { id, approval_id } = await asker!.call("publishRun", { run_id, base: "main" });
  await approver!.call("approve", { approval_id: approval_id! });
  const delivery = (await advancePublication(stack.platform, { org_id: org.tenant.orgId, id }))!;
  await recordPush(delivery, "1".repeat(40));
  await recordPublished(delivery, null);
  [records, key] = [await exported(org, run_id), await keyOf(org)];
});

test("a file whose publication lacks its vote, its answer or its decision does not verify", async () => {
  const without = async (...types: string[]) =>
    (
      await verify(
        records.filter(({ type }) => !types.some((part) => type?.startsWith(`publish.${part}`))),
        key,
      )
    ).faults[0]?.code;
  expect(await without()).toBeUndefined();
  expect(await without("approval_voted")).toBe("wrong_approval");
  expect(await without("approval_decided")).toBe("unapproved_release");
  expect(await without("decision", "approval")).toBe("unapproved_release");
});

type Change = (of: (type: string) => Line, work: Line, asides: Line[]) => unknown;

test.each<[string, Change, string]>([
  ["another diff", (of) => (of("decision").payload.input.diff_sha256 = "0".repeat(64)), "another diff"],
  ["another parent", (of) => (of("decision").payload.input.commit = "2".repeat(40)), "another diff"],
  ["another repository", (of) => (of("decision").payload.input.url += "x"), "another diff"],
  ["a quarantined diff", (_, work) => (work.diff.findings = [{}]), "in quarantine"],
  ["other facts", (of) => (of("decision").payload.facts.autonomous = true), "other facts"],
  [
    "a verdict that the policy does not give",
    (of) => Object.assign(of("decision").payload, { verdict: "allow", policy_verdict: "allow" }),
    "frozen policy",
  ],
  [
    "the asker's own vote",
    (of) => (of("approval_voted").actor.id = of("decision").payload.requested_by),
    "whoever asked",
  ],
  ["a taint that its decision leaves out", (_of, work) => (work.tainted = true), "other facts"],
  ["a push to another branch", (of) => (of("pushed").payload.branch = "main"), "neither an allow"],
  ["a push under no decision", (of) => (of("pushed").payload.publication_id = NIL), "neither an allow"],
  ["a repeated event", (of, _, asides) => asides.push(of("pushed")), "repeated"],
])("a publication with %s is found out, however well it is signed", (_name, change, cause) => {
  const copy = structuredClone(records);
  const asides = copy.filter(({ record }) => record === "aside");
  const { seq, payload } = first(copy, "artifact.stored");
  const work = { spec: lineOf(copy, "run").spec, commit: "0".repeat(40), tainted: false, diff: { ...payload, seq } };
  checkPublications(asides as Proved[], work);
  change((type) => asides.find((aside) => aside.type === `publish.${type}`)!, work, asides);
  expect(() => checkPublications(asides as Proved[], work)).toThrow(cause);
});
