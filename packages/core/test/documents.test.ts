import { expect, test } from "vitest";
import { formatIssue, inlineSecrets, MAX_DOCUMENT_BYTES, parseDocuments } from "../src/index.ts";

const HEAD = "kind: Policy\nname: team\n";
const POLICY = `${HEAD}default: ask
rules:
  - allow: { read: [src/**], write: [src/**] }
  - deny: { shell: [rm] }
`;
const CONNECTION = "kind: Connection\nname: main\ntype: anthropic\n";

const parse = (source: string) => parseDocuments(source, "a.yaml");
const issuesOf = (source: string) => parse(source).issues.map(formatIssue);
const EXPECTED = {
  kind: "Policy",
  version: 1,
  name: "team",
  default: "ask",
  autonomous_fallback: "deny",
  rules: [{ allow: { read: ["src/**"], write: ["src/**"] } }, { deny: { shell: ["rm"] } }],
  tests: [],
};

test.each([
  ["plainly", POLICY],
  ["with CRLF", POLICY.replaceAll("\n", "\r\n")],
  ["with a byte-order mark", `\uFEFF${POLICY}`],
  ["with no final line break", POLICY.trimEnd()],
  ["with comments", `# Ours\n${POLICY.replace("ask", "ask # for now")}# End\n`],
  ["between markers", `---\n${POLICY}---\n`],
  ["with a directive and an end marker", `%YAML 1.2\n---\n${POLICY}...\n`],
  ["with anchors", POLICY.replace("read: [src/**], write: [src/**]", "read: &own [src/**], write: *own")],
  ["with a merge key", POLICY.replace("{ shell: [rm] }", "{ <<: { shell: [rm] } }")],
  ["as JSON with tabs", JSON.stringify(EXPECTED, null, "\t")],
  ["as a JSON list", JSON.stringify([EXPECTED], null, 2)],
])("a policy saved %s reads the same, and so does its stored text", (_, source) => {
  const { documents, issues } = parse(source);
  expect(issues).toEqual([]);
  expect(documents.map(({ document }) => document)).toEqual([EXPECTED]);
  expect(parse(documents[0]?.source ?? "").documents[0]).toMatchObject({
    document: EXPECTED,
    ruleLines: documents[0]?.ruleLines,
  });
});

test("each document of a file keeps its own text and rule lines, beside one that is wrong", () => {
  const { documents, issues } = parse(`${CONNECTION}---\nkind: Agnet\n---\n# Ours\n${POLICY}`);
  expect(documents).toMatchObject([
    { source: CONNECTION },
    { line: 7, source: `# Ours\n${POLICY}`, ruleLines: [6, 7] },
  ]);
  expect(issues).toMatchObject([{ line: 5, message: expect.stringContaining('did you mean "Agent"?') }]);
});

test.each([
  ["defualt: ask", '3:1: unknown key "defualt"; did you mean "default"?'],
  ["rules:\n  - alow: { shell: [ls] }", '4:5: unknown key "alow"; did you mean "allow"?'],
  ["rules:\n  - deny: { shel: [ls] }", '4:13: unknown key "shel"; did you mean "shell"?'],
  ["budget: { cost: 1 }", '3:11: unknown key "cost"; did you mean "cost_usd"?'],
  ["default: dney", '3:10: default must be one of allow, ask, deny; did you mean "deny"?'],
  ["version: 2", "3:10: version must be 1"],
  ["budget: { wall_clock: 30 }", "3:23: budget.wall_clock must be a duration"],
  ["rules:\n  - deny: { shell: rm }", "4:20: rules[0].deny.shell must be a list"],
  ["rules:\n  - { allow: { shell: [a] }, deny: { shell: [b] } }", "exactly one of allow, ask or deny"],
  ["rules:\n  - deny: {}", "4:5: this rule matches nothing"],
  ["rules:\n  - deny: { shell: [rm*] }", "4:21: this shell pattern has * inside a word"],
  ["rules:\n  - deny: { shell: [a | b] }", "holds shell syntax"],
  ["rules:\n  - deny: { read: [~/.ssh] }", "starts with ~"],
  ["rules:\n  - deny: { read: [**/.env] }", "in quotes"],
  ['rules:\n  - deny: { host: ["https://example.com"] }', "give the name alone"],
  ["rules:\n  - deny: { tool: [a] }\n    when: inptu.a > 1", "5:11: this condition cannot be used"],
  ["name: again", "3:1: this is a duplicate key"],
  ["rules:\n\t- deny: {}", "4:1: a tab is used to indent"],
  ["__proto__: {}", "__proto__ cannot be a key"],
  ["rules:\n  - deny: { tool: [a] }\n    when: ! has(input.a)", "5:11: tags are not supported"],
  ["rules:\n  - allow: { shell: ! [rm] }", "4:21: tags are not supported"],
  ["description: */5 * * * *", "starts with * { ["],
  ["description: {{ payload.log }} failed", "starts with * { ["],
  ["rules: [*]", "3:9: put a value that starts with * in quotes"],
  ["description: !!binary aGk=", "tags are not supported"],
])("%j is one error with its place and its fix", (text, message) => {
  for (const source of [HEAD + text, `\uFEFF${(HEAD + text).replaceAll("\n", "\r\n")}`]) {
    expect(issuesOf(source)).toEqual([expect.stringContaining(message)]);
    expect(parse(source).documents).toEqual([]);
  }
});

const laughs = Array.from({ length: 12 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`);

test.each([
  ["size", `#${"é".repeat(MAX_DOCUMENT_BYTES / 2)}`, "larger than 1 MiB"],
  ["nesting", "[".repeat(200_000), "more than 32 levels"],
  ["aliases", `a: &a 1\nb: [${"*a, ".repeat(201)}]`, "at most 200 aliases"],
  ["expansion", `a0: &a0 1\n${laughs.join("\n")}`, "more than 200000 values"],
  ["a cycle", "a: &a [*a]", "no finished anchor"],
  ["encoding", "k\0i\0n\0d\0", "save it as UTF-8"],
])("a file past the limit on %s is refused", (_, source, message) => {
  expect(issuesOf(source)).toEqual([expect.stringContaining(message)]);
});

test("no error quotes a secret that is pasted in the wrong place", () => {
  const secret = ["sk", "ant", "Qx7".repeat(12)].join("-");
  for (const text of [secret, `{ ${secret} }`, `{ from_env: ${secret} }`, `"${secret}`, `{ value: [${secret}] }`]) {
    const issues = issuesOf(`${CONNECTION}secret: ${text}\n`);
    expect(issues).not.toEqual([]);
    expect(issues.join()).not.toContain("Qx7");
  }
});

test("a secret from the environment is put in place, and nothing else changes", () => {
  const saved = (secret: string) => `\uFEFF${CONNECTION}secret: { ${secret} } # Ours\n`.replaceAll("\n", "\r\n");
  const { source, issues } = inlineSecrets(saved("from_env: KEY"), "a.yaml", { KEY: 'a"b: #c\n' });
  expect(issues).toEqual([]);
  expect(source).toBe(saved(String.raw`"value": "a\"b: #c"`));
  expect(parse(source).documents[0]?.document).toMatchObject({ secret: { value: 'a"b: #c' } });
});

test.each(["KEY", "constructor"])("the unset variable %s is named with its line", (name) => {
  const { issues } = inlineSecrets(`${CONNECTION}secret: { from_env: ${name} }`, "a.yaml", {});
  expect(issues).toMatchObject([{ line: 4, message: expect.stringContaining(`${name} is not set`) }]);
});

test.each([
  "default:\u00a0ask\nrules: []",
  "default: \u00a0ask",
  "default\u00a0: ask",
  "budget:\n\u00a0\u00a0tokens: 1",
  "default:\u00a0ask",
])("a no-break space in %j is named", (text) => {
  const { issues } = parseDocuments(`kind: Policy\nname: p\n${text}\n`, "p.yaml");
  expect(issues.map(({ message }) => message).join()).toContain("no-break space");
});
