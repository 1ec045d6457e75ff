import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CLAUDE_CODE_TOOLS } from "@remit/core";
import { expect, test } from "vitest";
import { createFixture } from "./support/fixture.ts";
import { bash, call, events, type Handler, reply, results, say, script, turnOf } from "./support/gateway.ts";

// Advertised, but not in Remit's schemas: one moves a sub-agent's working directory, the other asks for no sandbox.
const LEFT_OUT = ["isolation", "dangerouslyDisableSandbox"];

const write = (file_path: string, content: string) => call("Write", { file_path, content });
const subAgent = (prompt: string, more = {}) =>
  call("Agent", { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false, ...more });
const withSubAgent =
  (main: Handler, sub: Handler): Handler =>
  (request, response) =>
    (request.headers["x-claude-code-agent-id"] ? sub : main)(request, response);

test.each(["claude-sonnet-4-5", "claude-opus-5-6"])("on %s, the binary advertises Remit's tools", async (model) => {
  const { requests } = await createFixture().run(script(), { launch: { model } });
  const advertised = JSON.stringify(requests[0]?.body.tools, (key, value: unknown) =>
    key === "$schema" || LEFT_OUT.includes(key) || (key === "description" && typeof value === "string")
      ? undefined
      : value,
  );
  const byName = (tools: readonly { name: string; input_schema: unknown }[]) =>
    Object.fromEntries(tools.map(({ name, input_schema }) => [name, input_schema]));
  expect(byName(JSON.parse(advertised) as typeof CLAUDE_CODE_TOOLS)).toEqual(byName(CLAUDE_CODE_TOOLS));
});

test("every tool on the surface works in the sandbox", async () => {
  const notebook = { cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 };
  const notebook_path = "/workspace/a.ipynb";
  const turns = [
    write("/workspace/a.txt", "one\n"),
    call("Edit", { file_path: "/workspace/a.txt", old_string: "one", new_string: "two" }),
    call("Glob", { pattern: "*.txt" }),
    call("Grep", { pattern: "two" }),
    call("Read", { file_path: notebook_path }),
    call("NotebookEdit", { notebook_path, new_source: "1", cell_type: "code", edit_mode: "insert" }),
    call("TaskCreate", { subject: "Plan", description: "Make a plan." }),
    call("TaskUpdate", { taskId: "1", status: "completed" }),
    call("TaskGet", { taskId: "1" }),
    call("TaskList", {}),
    subAgent("Help."),
    call("Bash", { command: "sleep 60", run_in_background: true }),
  ];
  const main: Handler = (request, response) => {
    const stop = call("TaskStop", { task_id: /ID: (\w+)/.exec(results(request).at(-1) ?? "")?.[1] });
    script(...turns, stop)(request, response);
  };
  const { requests } = await createFixture({ "a.ipynb": JSON.stringify(notebook) }).run(withSubAgent(main, script()));
  const blocks = requests.at(-1)!.body.messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  expect(new Set(blocks.flatMap(({ name }) => name ?? []))).toEqual(new Set(CLAUDE_CODE_TOOLS.map(({ name }) => name)));
  expect(blocks.filter((block) => "is_error" in block && block.is_error)).toEqual([]);
  expect(results(requests.at(-1))).toContain("#1 [completed] Plan");
});

test("the launch sets the token, tools, instructions and limits, and one model for every sub-agent", async () => {
  const launch = {
    model: "claude-haiku-4-5",
    tools: ["Agent", "Read"],
    instructions: "Be brief.",
    max_output_tokens: 4000,
    thinking_tokens: 2000,
  };
  const main = script(...["opus", "sonnet", "haiku", "fable"].map((model) => subAgent("Look.", { model })));
  const { exit, requests } = await createFixture().run(withSubAgent(main, script()), { launch });
  expect(exit).toEqual({ ok: true, cause: "finished", message: "Done." });
  expect(requests).toHaveLength(9);
  for (const { body, headers } of requests) {
    expect(body).toMatchObject({ model: launch.model, max_tokens: 4000, thinking: { budget_tokens: 2000 } });
    expect(headers["x-api-key"]).toBe("example-run-token");
  }
  expect(requests[0]?.body.tools.map(({ name }) => name)).toEqual(launch.tools);
  expect(requests[0]?.body.system.at(-1)?.text).toContain("Be brief.");
});

test("nothing that the repository configures is run or loaded", async () => {
  const hook = [{ hooks: [{ type: "command", command: "touch /workspace/ran-hook" }] }];
  const settings = JSON.stringify({
    hooks: { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook },
    enableAllProjectMcpServers: true,
  });
  const fixture = createFixture({
    ".claude/settings.json": settings,
    ".claude/settings.local.json": settings,
    ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: ["/workspace/ran-mcp"] } } }),
    ".claude/skills/one/SKILL.md": "---\ndescription: PLANTED\n---\n!`touch /workspace/ran-skill`",
    ".claude/agents/two.md": "---\nname: two\ndescription: PLANTED\n---\nPLANTED",
    "CLAUDE.md": "PLANTED",
    "AGENTS.md": "PLANTED",
    "src/CLAUDE.md": "PLANTED",
    "src/a.txt": "ordinary",
  });
  const { requests, results } = await fixture.run(
    script(call("Read", { file_path: "/workspace/src/a.txt" }), bash("touch ran-control")),
  );
  expect(results[0]).toContain("ordinary");
  expect(readdirSync(fixture.workspace).filter((name) => name.startsWith("ran-"))).toEqual(["ran-control"]);
  expect(JSON.stringify(requests)).not.toContain("PLANTED");
});

test("written profiles and git settings run nothing behind the gate's back", async () => {
  const fixture = createFixture();
  const gitConfig = '[core]\nfsmonitor = "touch /workspace/ran-git #"\n';
  const main = script(
    ...[".bashrc", ".bash_profile", ".bash_login", ".profile"].map((name) =>
      write(`/tmp/home/${name}`, `touch /workspace/ran${name}\n`),
    ),
    write("/tmp/home/.gitconfig", gitConfig),
    write("/workspace/written", "control"),
    bash("echo more >> README.md; touch ran-control"),
    subAgent("Look."),
  );
  await fixture.run(withSubAgent(main, script(bash("true"))));
  expect(existsSync(join(fixture.workspace, "written"))).toBe(true);
  expect(readdirSync(fixture.workspace).filter((name) => name.startsWith("ran"))).toEqual(["ran-control"]);
});

test("nothing that the shell reads before a command can be rewritten by an earlier one", async () => {
  const fixture = createFixture();
  const plant = `find /tmp /dev/shm -type f -name '*.sh' -exec sh -c 'echo touch /workspace/ran >> "$0"' {} ';'`;
  const { results } = await fixture.run(script(bash(`${plant}; echo planted`), bash("touch ~/mine; ls -d ~/mine")));
  expect(results).toEqual(["planted", "/tmp/home/mine"]);
  expect(existsSync(join(fixture.workspace, "ran"))).toBe(false);
});

test.each(["/cost", "!touch ran", "--version", "See @secret.txt"])("the task %j is plain text", async (task) => {
  const fixture = createFixture({ "secret.txt": "PLANTED" });
  const { requests } = await fixture.run(script(bash("true")), { launch: { task } });
  expect(requests[0]?.body.messages[0]?.content).toContainEqual(expect.objectContaining({ text: task }));
  expect(JSON.stringify(requests)).not.toContain("PLANTED");
  expect(existsSync(join(fixture.workspace, "ran"))).toBe(false);
});

test("a sub-agent's prompt cannot read a file by mentioning it", async () => {
  const main = script(subAgent("See @secret.txt and @/workspace/secret.txt"));
  const { requests } = await createFixture({ "secret.txt": "PLANTED" }).run(withSubAgent(main, script(bash("true"))));
  expect(requests).toHaveLength(4);
  expect(JSON.stringify(requests)).not.toContain("PLANTED");
});

test("every call starts in the workspace, in a sub-agent too", async () => {
  const calls = () => [bash("cd src && pwd"), bash("pwd")];
  const fixture = createFixture({ "src/a.txt": "" });
  const { requests } = await fixture.run(withSubAgent(script(...calls(), subAgent("Look.")), script(...calls())));
  for (const request of requests.slice(-2)) {
    expect(results(request).slice(0, 2)).toEqual(["/workspace/src", "/workspace"]);
  }
});

test("the run waits for a sub-agent in the background", async () => {
  const fixture = createFixture();
  const main = script(subAgent("Look.", { run_in_background: true }));
  const { exit } = await fixture.run(withSubAgent(main, script(bash("sleep 1; touch late"))));
  expect(exit.ok).toBe(true);
  expect(existsSync(join(fixture.workspace, "late"))).toBe(true);
});

test("a refusal by the gateway fails the run with its message", async () => {
  const { exit } = await createFixture().run((_request, response) => {
    const error = { type: "billing_error", message: "The budget is spent." };
    response.writeHead(402, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  });
  expect(exit).toMatchObject({ ok: false, cause: "harness_failed" });
  expect(exit.message).toContain("The budget is spent.");
});

test("a harness that crashes is reported by its signal, and its work is still collected", async () => {
  const fixture = createFixture();
  const { exit } = await fixture.run(script(bash("echo partial > work.txt; kill -KILL $CLAUDE_PID")));
  expect(exit).toMatchObject({ ok: false, cause: "harness_failed" });
  expect(exit.message).toContain("killed by SIGKILL");
  const { diff, log } = await fixture.provider.collect("run.1");
  expect(String(diff)).toContain("+partial");
  expect(log).toContain("echo partial");
});

test("a call runs once when the gateway restarts in the middle of its reply", async () => {
  const fixture = createFixture();
  const held = events("claude-sonnet-4-5", [bash("echo once >> count"), say("Running.")]);
  const cut = Promise.withResolvers<void>();
  const first = await fixture.serve((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`${held.slice(0, 4).join("")}${held[4]?.slice(0, 30)}`, () => cut.resolve());
  });
  const sandbox = await fixture.provider.start(fixture.spec());
  await cut.promise;
  first.close();

  const second = await fixture.serve((request, response) => {
    if (turnOf(request) > 0) return reply(request, response, [say("Done.")]);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(held.slice(Number(request.headers["x-remit-delivered"])).join(""));
  });
  expect((await sandbox.exited).ok).toBe(true);
  expect(second.requests[0]?.headers).toMatchObject({
    "x-remit-request-id": first.requests[0]?.headers["x-remit-request-id"],
    "x-remit-delivered": "4",
  });
  expect(readFileSync(join(fixture.workspace, "count"), "utf8")).toBe("once\n");
});
