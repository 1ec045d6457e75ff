import { AgentDocument } from "@remit/contracts";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { schemaFault } from "../src/gate/schema.ts";
import { freezeServers, offerTools, readToolResult, toolChanges } from "../src/index.ts";

const tool = (name: string, schema: object = {}, description = "") => ({
  name,
  description,
  input_schema: { type: "object", ...schema },
});
const agent = (more: object = {}) =>
  AgentDocument.parse({
    kind: "Agent",
    name: "fixer",
    harness: "codex",
    model: "m",
    connection: "c",
    policy: "p",
    ...more,
  });
const frozen = (...tools: ReturnType<typeof tool>[]) =>
  freezeServers(agent(), [{ name: "s", tools: offerTools("s", tools) }]).tools;

describe("a server's tool", () => {
  test("gets a name that providers take, and never takes that of a tool that is really called so", () => {
    const long = "x".repeat(100);
    const offered = offerTools("s", [
      tool("get.issue"),
      tool("get_issue"),
      tool("a/b"),
      tool(`${long}1`),
      tool(`${long}2`),
    ]);
    expect(offered.slice(0, 3).map(({ offered_as, problem }) => [offered_as, problem])).toEqual([
      ["mcp__s__get_issue", "another tool is called mcp__s__get_issue too"],
      ["mcp__s__get_issue", null],
      ["mcp__s__a_b", null],
    ]);
    expect(offered.slice(3).map(({ offered_as, problem }) => [offered_as.length, problem])).toEqual([
      [64, null],
      [64, null],
    ]);
    expect(frozen(tool("a/b"))[0]!.mcp).toEqual({ server: "s", tool: "a/b" });
  });

  test("is checked against its schema as generators write them", () => {
    const person = z.object({ email: z.email({ pattern: /^(?!\.)\S+@\S+$/ }), id: z.uuid().optional() });
    const generated = z.toJSONSchema(z.object({ to: person, cc: person.optional() }), { reused: "ref" });
    const older = {
      properties: { a: { type: "string", nullable: true, "x-order": 1 }, b: { $ref: "#/properties/a" } },
    };
    const [mail, pair] = frozen(tool("mail", generated), tool("pair", older)).map(({ input_schema }) => input_schema);
    expect(
      [{ to: { email: "a@example.com" } }, { to: { email: 1 } }, { to: { email: "a", id: "7" } }].map((input) =>
        schemaFault(mail!, input),
      ),
    ).toEqual([null, "to/email must be string", expect.stringContaining("to/id must match")]);
    expect([schemaFault(pair!, { a: null, b: "x" }), schemaFault(pair!, { b: 1 })]).toEqual([null, "b must be string"]);
  });

  test.each([
    [{ anyOf: [{ required: ["a"] }] }, "`anyOf` at its top"],
    [{ properties: { "a b": {} } }, 'argument name "a b"'],
    [{ properties: { a: { $ref: "#" } } }, "refers to itself"],
    [{ properties: { a: { $ref: "https://example.com/s.json" } } }, "own definitions"],
    [{ properties: { a: { $ref: "#/constructor" } } }, "must be a schema"],
    [{ properties: { a: { pattern: "(?=a)" } } }, "look-around"],
    [{ properties: { a: { patternProperties: { x: {} } } } }, "does not check"],
    [{ properties: { a: { type: "text" } } }, "input_schema/properties/a/type"],
  ])("with the schema %j is left off, says why, and spoils no other", (schema, why) => {
    expect(offerTools("s", [tool("odd", schema)])[0]!.problem).toContain(why);
    expect(frozen(tool("odd", schema), tool("plain")).map(({ name }) => name)).toEqual(["mcp__s__plain"]);
  });
});

test("an agent is refused for too many tools, two servers of one name, or a faulty tool of its own", () => {
  const many = [
    {
      name: "s",
      tools: offerTools(
        "s",
        Array.from({ length: 101 }, (_item, at) => tool(`t${at}`)),
      ),
    },
  ];
  expect(() => freezeServers(agent(), many)).toThrow("101 tools, and a run takes 100");
  expect(freezeServers(agent({ only_tools: ["mcp__s__t1?"] }), many).tools).toHaveLength(10);
  expect(() => freezeServers(agent({ only_tools: ["t1"] }), many)).toThrow("names such as mcp__s__t0");
  expect(freezeServers(agent({ only_tools: ["t1"] }), [...many, { name: "unlisted", tools: [] }]).tools).toEqual([]);
  const local = (schema?: object) =>
    agent({ mcp_servers: [{ name: "s", command: ["x"], tools: [tool("t", schema)] }] });
  expect(() => freezeServers(local(), many)).toThrow("two of its MCP servers are called s");
  expect(() => freezeServers(local({ type: "array" }), [])).toThrow("in the tool t of s, input_schema needs");
});

test("a change shows in all that a model would read, and a new order of members is none", () => {
  const before = [tool("same", { a: 1, b: 2 }), tool("gone"), tool("typed", { required: ["a"] })];
  const changes = toolChanges(before, [tool("same", { b: 2, a: 1 }), tool("new"), tool("typed", { required: ["b"] })]);
  expect(changes.map(({ name, change }) => `${change} ${name}`)).toEqual([
    "removed gone",
    "added new",
    "changed typed",
  ]);
  expect(changes[2]!.diff).toContain('-    "a"\n+    "b"');
});

test.each([
  [{ content: [], structuredContent: { a: 1 } }, '{"a":1}', false],
  [{ content: [{ type: "text", text: "No." }], structuredContent: {}, isError: true }, "No.", true],
  [{ content: [null, { type: "text", text: " " }] }, "The tool gave no output.", false],
  ["text", "The server's answer is not a tool's result.", true],
])("the result %j reads as text", (result, text, isError) => {
  expect(readToolResult(result)).toEqual({ text, isError });
});
