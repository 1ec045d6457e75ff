import type { PolicyDocument } from "@remit/contracts";
import { expect, test } from "vitest";
import { freezePolicy, parseDocuments, runPolicyTests } from "../src/index.ts";
import { listTemplates, renderTemplate } from "../src/templates/index.ts";

const choices = {
  harness: "claude-code",
  model: "m",
  connection: "true",
  repository: "007",
  github: "app",
  repositories: ["*/*", "!acme/secret-*"],
  registry_host: "*.example.com",
} as const;

function documentsOf(name: Parameters<typeof renderTemplate>[0], more: object = {}) {
  const { documents, issues } = parseDocuments(
    renderTemplate(name, { ...choices, repositories: [...choices.repositories], ...more }),
    "t.yaml",
  );
  expect(issues).toEqual([]);
  return documents;
}

test.each(listTemplates())(
  "$name is an ordinary file of a trigger, an agent and a policy that passes its tests",
  ({ name, type }) => {
    const documents = documentsOf(name, { name: "123" });
    expect(documents.map(({ document }) => document)).toMatchObject([
      { kind: "Trigger", name: "123", agent: "123", type },
      { kind: "Agent", name: "123", policy: "123", connection: "true" },
      { kind: "Policy", name: "123" },
    ]);
    expect(runPolicyTests(freezePolicy(documents[2]!, 1)).filter(({ passed }) => !passed)).toEqual([]);
    expect(documentsOf(name, { policy: "strict" }).map(({ document }) => document)).toMatchObject([
      {},
      { policy: "strict" },
    ]);
  },
);

test("a choice stays one value, whatever it holds", () => {
  const timezone = "UTC\n---\nkind: Policy\nname: lax\ndefault: allow";
  const { documents, issues } = parseDocuments(
    renderTemplate("audit-dependencies", { ...choices, repositories: [], timezone }),
    "t.yaml",
  );
  expect([documents.length, issues]).toMatchObject([2, [{ message: expect.stringContaining("not a time zone") }]]);
});

test("the audit may ask for advisories only when it is given a host, and may not mend", () => {
  const verdicts = (more: object) => {
    const policy = documentsOf("audit-dependencies", more)[2]!;
    const tests = [
      ...["npm audit --json", "npm audit fix"].map((command) => ({ tool: "Bash", input: { command } })),
      { tool: "host", input: { host: "packages.example.com", port: 443 } },
    ].map((one) => ({ ...one, expect: "allow" as const }));
    return runPolicyTests(
      freezePolicy({ ...policy, document: { ...(policy.document as PolicyDocument), tests } }, 1),
    ).map(({ passed }) => passed);
  };
  expect([verdicts({}), verdicts({ registry_host: undefined })]).toEqual([
    [true, false, true],
    [false, false, false],
  ]);
});
