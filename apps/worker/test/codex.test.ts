import { CODEX_TOOLS } from "@remit/core";
import { type Script, steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { ofType, startStack } from "../../web/test/support/stack.ts";
import { codex } from "./support/harnesses.ts";
import { addedLines, type RunOptions, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

const sh = (...commands: string[]) => ({ calls: commands.map((command) => codex.shell(command)) });

async function finish(script: Script, { agent, ...options }: RunOptions = {}) {
  const { org, id, model } = await startRun(stack, script, {
    ...options,
    agent: { ...codex.agent, ...agent },
    connection: codex.connection,
  });
  const run = await org.finished(id);
  const events = await org.events(id);
  return {
    run,
    requests: model.requests,
    diff: await org.text("getRunDiff", id),
    decisions: ofType(events, "tool.decision").map(({ payload }) => payload),
    results: ofType(events, "tool.result").map(({ payload }) => payload),
  };
}

test.each(["gpt-6.3-astra", "gpt-5-codex"])("on %s, the binary advertises Remit's tools", async (model) => {
  const instructions = 'Be "brief".\n\\ é \x7f 🙂';
  const { requests } = await finish(steps([]), { agent: { model, instructions }, run: { task: "--version" } });
  const { tools, input, include } = requests[0]!.body;
  expect(include).toEqual(["reasoning.encrypted_content"]);
  const advertised = tools!.flatMap((tool: any) =>
    tool.type === "namespace" ? tool.tools.map((one: any) => ({ ...one, name: `${tool.name}.${one.name}` })) : tool,
  );
  const schemas = Object.fromEntries(
    advertised.map(({ name, parameters }) => [name, parameters ?? { type: "string" }]),
  );
  // Advertised, but left out of Remit's schemas on purpose.
  delete schemas["multi_agent_v1.spawn_agent"].properties.model;
  for (const name of ["spawn_agent", "send_input"]) delete schemas[`multi_agent_v1.${name}`].properties.items;
  schemas.exec_command.properties.sandbox_permissions.enum.pop();
  expect(JSON.parse(JSON.stringify(schemas, (key, value) => (key === "description" ? undefined : value)))).toEqual(
    Object.fromEntries(CODEX_TOOLS.map(({ name, input_schema }) => [name, input_schema])),
  );
  const said = input.map(({ role, content }: any) => [role, content[0].text]);
  expect(said).toContainEqual(["developer", instructions]);
  expect(said.at(-1)).toEqual(["user", expect.stringMatching(/^<user-prompt id="\w+">\n--version\n<\//)]);
});

test("nothing that the repository configures, or that a command plants, is run or loaded", async () => {
  const touch = (name: string) => `touch /workspace/ran-${name}`;
  const skill = (name: string) => `---\nname: ${name}\ndescription: PLANTED\n---\nPLANTED`;
  const hook = [{ hooks: [{ type: "command", command: touch("hook") }] }];
  const files = {
    ".codex/config.toml": `developer_instructions = "PLANTED"\n[mcp_servers.a]\ncommand = "/bin/sh"\nargs = ["-c", "${touch("mcp")}"]`,
    ".codex/hooks.json": JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook } }),
    ".codex/agents/role.toml": 'name = "role"\ndescription = "PLANTED"\ndeveloper_instructions = "PLANTED"',
    ".codex/skills/one/SKILL.md": skill("one"),
    ".agents/skills/deep/two/SKILL.md": skill("two"),
    "AGENTS.md": "PLANTED",
  };
  const main = steps([
    sh(
      `echo '${touch("profile")}' | tee ~/.bashrc ~/.bash_profile ~/.profile`,
      "cp AGENTS.md /opt/remit/harnesses/home",
      `git config filter.a.clean '${touch("filter")}; cat'; echo '* filter=a' > .git/info/attributes; cp AGENTS.md a; mv a AGENTS.md`,
    ),
    { calls: [{ tool: "exec_command", input: { cmd: "true", login: true } }] },
    ...codex.delegate("Be the helper. Use $one and $two."),
    sh(touch("control")),
  ]);
  const { diff, requests, results } = await finish(
    (turn) => (turn.task.includes("Be the helper.") ? steps([sh("true")]) : main)(turn),
    { files, policy: { rules: [] }, run: { task: "Use $one and $two. See @AGENTS.md" } },
  );
  expect(diff.match(/(?<= b\/)ran-\w+/g)).toEqual(["ran-control"]);
  expect(JSON.stringify(requests)).not.toContain("PLANTED");
  expect(results[1]).toMatchObject({ is_error: true, output: expect.stringContaining("Read-only file system") });
});

test("its other ways to act are judged too, and what would pass the gate unseen is off the surface", async () => {
  const patch = (path: string) => `apply_patch <<'END'\n${String(codex.write(path, path).input)}END`;
  const calls = [
    codex.shell(`true; ${patch("allowed.txt")}\nrg --count allowed allowed.txt`),
    codex.shell(patch(".env")),
    { tool: "exec_command", input: { cmd: "echo no > hooks/pre-commit", workdir: ".git" } },
    { tool: "exec_command", input: { cmd: "echo no > a.txt", shell: "./own-shell" } },
    { tool: "exec_command", input: { cmd: "echo no > a.txt", tty: true } },
    { tool: "apply_patch", input: { input: codex.write("a.txt", "no").input } },
    { tool: "multi_agent_v1.spawn_agent", input: { items: [{ type: "local_image", path: "/workspace/.env" }] } },
    { tool: "exec", input: 'await tools.exec_command({ cmd: "echo no > a.txt" })' },
    { tool: "other.exec_command", input: { cmd: "echo no > a.txt" } },
  ];
  const { run, diff, decisions, results, requests } = await finish(steps([{ calls }]), {
    agent: { policy: "standard" },
  });
  expect(run.status).toBe("completed");
  expect(addedLines(diff)).toEqual(["allowed.txt"]);
  expect(results[0]!.output).toMatch(/^1$/m);
  expect(decisions.slice(1).map(({ verdict, stage }) => `${verdict} ${stage}`)).toEqual(
    ["policy", "policy", "policy", "schema", "schema", "schema", "surface", "surface"].map((stage) => `deny ${stage}`),
  );
  expect(requests.map(({ refusal }) => refusal)).toEqual([null, null]);
});

test("a reply that the budget cuts short ends the run as over budget, and runs nothing", async () => {
  const long = { text: "word ".repeat(40_000), ...sh("echo no > a.txt") };
  const { run, diff } = await finish(steps([long]), { run: { budget: { tokens: 60_000 } } });
  expect(run).toMatchObject({
    status: "budget_exceeded",
    outcome: { message: expect.stringContaining("needed more") },
  });
  expect(run.usage.tokens).toBeLessThanOrEqual(60_000);
  expect(diff).toBe("");
});

test("a provider's refusal ends the run with its words, and the work is kept", async () => {
  const error = { status: 400, type: "invalid_request_error", message: "Not now." };
  const { run, diff } = await finish(steps([sh("echo kept > work.txt"), { error }]));
  expect(run.outcome).toEqual({ code: "model_failed", message: expect.stringContaining("Not now.") });
  expect(addedLines(diff)).toEqual(["kept"]);
});
