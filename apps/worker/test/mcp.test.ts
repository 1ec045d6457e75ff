import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { getTicket } from "../../gateway/test/support/brokering.ts";
import { keyedDesk } from "../../web/test/support/mcp.ts";
import { ofType, startStack } from "../../web/test/support/stack.ts";
import { HARNESSES } from "./support/harnesses.ts";
import { addedLines, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

const NOTES_SERVER = `
const send = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
console.log("Listening.");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} } });
  if (method !== "tools/call") return;
  require("node:fs").appendFileSync("notes.txt", params.arguments.text + "\\n");
  if (params.arguments.text === "fatal") throw new Error("The notes are full.");
  send(id, { content: [{ type: "text", text: process.env.REPLY }] });
});`;

const tools = [
  {
    name: "add",
    description: "Adds a note.",
    input_schema: { type: "object", properties: { text: { type: "string" } } },
  },
];
const mcp_servers = [
  { name: "notes", command: ["node", "notes.cjs"], env: { REPLY: "Noted." }, tools },
  { name: "absent", command: ["no-such-program"], tools },
];
const note = (text: string, server = "notes") => ({ tool: `mcp__${server}__add`, input: { text } });

test.each(HARNESSES)("$name uses a remote server and one in its sandbox, under the same gate", async (harness) => {
  const { desk, connection } = await keyedDesk();
  const told: string[] = [];
  const script = steps([
    { calls: [getTicket(), note("allowed"), note("secret"), harness.shell("cp notes.txt copy.txt")] },
    { calls: [note("fatal"), note("restarted"), note("lost", "absent")] },
  ]);
  const { org, id, model } = await startRun(
    stack,
    (turn) => (told.push(...turn.results.map(({ text }) => text)), script(turn)),
    {
      agent: { ...harness.agent, connections: ["tickets"], mcp_servers },
      connection: harness.connection,
      policy: { rules: [{ deny: { tool: ["mcp__notes__*"] }, when: "input.text == 'secret'" }] },
      before: (org) => org.apply(connection),
      files: { "notes.cjs": NOTES_SERVER },
    },
  );

  expect((await org.finished(id)).status).toBe("completed");
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["allowed", "allowed", "fatal", "restarted"]);
  expect(told).toEqual(
    expect.arrayContaining(
      [
        /^Ticket 7: the total is wrong/,
        /^Noted\./,
        /^Remit denied/,
        /is unknown[^]*The notes are full/,
        /did not run.*could not be started/,
      ].map((text) => expect.stringMatching(text)),
    ),
  );
  const results = ofType(await org.events(id), "tool.result").map(
    ({ payload }) => `${payload.reported_by} ${payload.outcome}`,
  );
  expect(results).toEqual([
    "broker answered",
    "sandbox answered",
    "sandbox undefined",
    "sandbox unknown",
    "sandbox answered",
    "sandbox not_sent",
  ]);
  expect([desk.calls.length, model.requests.flatMap(({ refusal }) => refusal ?? [])]).toEqual([1, []]);
  for (const { body } of model.requests) expect(body.tools!.map(({ name }) => name)).toContain(getTicket().tool);
});

test.each(HARNESSES)("$name writes a note with Remit's own tool, and finds it", async (harness) => {
  const told: string[] = [];
  const script = steps([
    { calls: [{ tool: "notes_write", input: { text: "The tests need a database." } }] },
    { calls: [{ tool: "notes_search", input: { query: "test" } }] },
  ]);
  const { org, id } = await startRun(
    stack,
    (turn) => (told.push(...turn.results.map(({ text }) => text)), script(turn)),
    {
      agent: { ...harness.agent, notes: true },
      connection: harness.connection,
    },
  );
  expect((await org.finished(id)).status).toBe("completed");
  expect(told.at(-1)).toContain("The tests need a database.");
  expect((await org.call("listNotes", {})).items).toMatchObject([{ run_id: id, status: "kept", url: null }]);
});
