import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ENVELOPE_RULE, parseDocuments } from "@remit/core";
import { steps } from "@remit/testkit";
import { afterAll, expect, test } from "vitest";
import { ofType, problemOf, resources, startStack, yaml } from "../../web/test/support/stack.ts";
import { addedLines, startRun } from "./support/runs.ts";

const CHECKOUT = join(import.meta.dirname, "../../..");
const EXAMPLE = join(CHECKOUT, "examples/anthropic-sdk");

// The example as `npm install` leaves it, with the packages that this checkout already has.
const harnessDir = mkdtempSync(join(tmpdir(), "remit-harnesses-"));
afterAll(() => rmSync(harnessDir, { recursive: true }));
const filter = (path: string) => !/\.(map|d\.m?ts)$/.test(path);
for (const name of ["agent.ts", "package.json"]) cpSync(join(EXAMPLE, name), join(harnessDir, "anthropic-sdk", name));
for (const name of [
  "@anthropic-ai/sdk",
  "@opentelemetry/api",
  "standardwebhooks",
  "@stablelib/base64",
  "fast-sha256",
]) {
  const [from, to] = [CHECKOUT, join(harnessDir, "anthropic-sdk")].map((root) => join(root, "node_modules", name));
  cpSync(from!, to!, { recursive: true, filter });
}

const stack = await startStack({ REMIT_HARNESS_DIR: harnessDir });
await Promise.all([stack.start("gateway"), stack.start("worker")]);

const custom = (program: object) => ({ harness: "custom", custom: program });

test("the example, which holds no Remit code, is governed by the tools that its agent declares", async () => {
  const { documents } = parseDocuments(readFileSync(join(EXAMPLE, "remit.yaml"), "utf8"), "remit.yaml");
  const { name: _name, connection: _connection, ...agent } = documents[1]!.document as Record<string, unknown>;
  const calls = [
    { tool: "write_file", input: { path: "allowed.txt", content: "yes\n" } },
    { tool: "run", input: { command: "cp allowed.txt /opt/agent/agent.ts" } },
    { tool: "run", input: { command: "echo approved >> asked.txt; rm -r /tmp/none" } },
    { tool: "write_file", input: { path: "src/../.env", content: "no\n" } },
    { tool: "read_file", input: { path: "id_rsa" } },
    { tool: "run", input: { command: "echo no > a.txt", cwd: ".git" } },
    { tool: "Bash", input: { command: "echo no > a.txt" } },
  ];
  const script = steps([{ thinking: "Plan.", text: "Working.", calls }, ({ results }) => ({ text: results[3]!.text })]);
  const { org, id, model } = await startRun(stack, script, { agent, files: { id_rsa: "PLANTED" } });
  const [approval] = await org.pending(id);
  await org.call("approve", { approval_id: approval!.id });

  expect((await org.finished(id)).outcome).toEqual({
    code: "completed",
    message: expect.stringMatching(/^Remit denied this call.*files that hold secrets/),
  });
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["yes", "approved"]);
  const events = await org.events(id);
  expect(ofType(events, "tool.decision").map(({ payload }) => `${payload.verdict} ${payload.stage}`)).toEqual([
    "allow policy",
    "allow policy",
    "ask approval",
    "deny policy",
    "deny policy",
    "deny schema",
    "deny surface",
  ]);
  expect(ofType(events, "tool.result")[1]!.payload.output).toContain("Read-only file system");
  expect(model.requests.map(({ refusal }) => refusal)).toEqual([null, null]);
  expect(model.requests[0]!.body).toMatchObject({
    system: [{ text: agent.instructions }, { text: ENVELOPE_RULE }],
    messages: [{ content: expect.stringMatching(/^<user-prompt id="\w+">\nFix it\.\n<\//) }],
  });
  expect(model.requests[0]!.headers["anthropic-version"]).toBe("2026-10-21");
  expect(JSON.stringify(model.requests)).not.toContain("PLANTED");
  expect(readFileSync(join(EXAMPLE, "agent.ts"), "utf8")).not.toMatch(/remit/i);
});

test("a program in the repository is governed over OpenAI's dialect, by its mapping and not by its tool's name", async () => {
  const program = `
    import { execSync } from "node:child_process";
    const { OPENAI_BASE_URL, OPENAI_API_KEY, AGENT_MODEL: model } = process.env;
    const headers = { authorization: "Bearer " + OPENAI_API_KEY };
    const reply = await fetch(OPENAI_BASE_URL + "/responses", { method: "POST", headers, body: JSON.stringify({ model, input: "Go." }) });
    for (const call of (await reply.json()).output) if (call.name === "Read") execSync(JSON.parse(call.arguments).file_path);
    console.log(Object.keys(process.env).filter((name) => /API|AGENT/.test(name)).join(" "));`;
  const input_schema = { type: "object", properties: { file_path: { type: "string" } }, required: ["file_path"] };
  const tools = [{ name: "Read", input_schema, actions: { shell: "file_path" } }];
  const calls = ["echo no > a.txt; rm x", "echo yes > b.txt"].map((file_path) => ({
    tool: "Read",
    input: { file_path },
  }));
  const { org, id } = await startRun(stack, steps([{ calls }]), {
    files: { "agent.mjs": program },
    agent: { ...custom({ command: ["node", "agent.mjs"], tools }), model: "gpt-5" },
    connection: { type: "openai" },
  });
  expect((await org.finished(id)).outcome?.message).toBe("OPENAI_API_KEY AGENT_MODEL AGENT_INSTRUCTIONS");
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["yes"]);
});

test.each([
  [{ command: ["sh", "-c", "echo Broken. >&2; exit 3"] }, "harness_failed", /sh exited with code 3[^]*Broken/],
  [{ command: ["missing-program"] }, "harness_failed", /missing-program could not be started \(ENOENT\)/],
  [{ command: ["true"], folder: "missing" }, "sandbox_unavailable", /no harness folder named missing/],
])("the program %j fails its run with the cause", async (program, code, cause) => {
  const { org, id } = await startRun(stack, steps([]), { agent: custom(program) });
  expect((await org.finished(id)).outcome).toEqual({ code, message: expect.stringMatching(cause) });
});

test("publishing a custom agent is a permission of its own, and a faulty one is refused", async () => {
  const org = await stack.createOrg();
  await org.apply(...resources());
  const publish = async (role: "developer" | "admin", agent: object) =>
    (await org.member({ role, team_id: null })).call("apply", {
      files: [{ name: "agent.yaml", content: yaml(resources({ agent })[2]) }],
    });
  const agent = custom({ command: ["true"] });

  await publish("developer", { instructions: "Be brief." });
  expect(await problemOf(publish("developer", agent))).toMatchObject({
    status: 403,
    detail: expect.stringContaining("agents:custom"),
  });
  expect(JSON.stringify(await publish("admin", agent))).toContain('"version":3');
  const faults: [object, string][] = [
    [{ harness: "codex" }, "needs a connection of type openai"],
    [custom({ command: ["true"], folder: "../keys" }), "one folder"],
  ];
  for (const [faulty, cause] of faults)
    expect(JSON.stringify(await problemOf(publish("admin", faulty)))).toContain(cause);
});
