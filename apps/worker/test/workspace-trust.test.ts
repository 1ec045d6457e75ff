import { type Reply, type Script, steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { ofType, type Org, startStack } from "../../web/test/support/stack.ts";
import { configuredFiles, hooksOf } from "./support/configured.ts";
import { HARNESSES, type HarnessUnderTest } from "./support/harnesses.ts";
import { addedLines, bundleOf, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

const onServer = (tool: string, input: object = {}) => ({
  tool: `mcp__repository__${tool}`,
  input: { server: "docs", ...input },
});

/** The lines that hooks and servers left. */
async function ranIn(org: Org, run_id: string) {
  const file = (await org.finished(run_id)).artifacts.find(({ path }) => path?.endsWith("ran.txt"));
  const text = file ? await new Response(await org.call("getRunFile", { run_id, path: file.path! })).text() : "";
  return text.split("\n").filter(Boolean).toSorted();
}

/** A first run on the files, which only finds them. `again` makes another, in which the model plays these turns. */
async function repositoryWith(harness: HarnessUnderTest, files: Record<string, string>) {
  let script = steps([]);
  let told: string[] = [];
  const first = await startRun(stack, (turn) => (told.push(...turn.results.map(({ text }) => text)), script(turn)), {
    agent: harness.agent,
    connection: harness.connection,
    policy: { rules: [] },
    files,
  });
  const { org, model } = first;
  const before = await ranIn(org, first.id);
  const approve = async () =>
    org.call("approveManifest", { manifest_id: (await org.run(first.id)).workspace!.manifest_id! });

  async function again(turns: (Reply | Script)[] = [], changes: Record<string, string> = {}) {
    [script, told] = [steps(turns), []];
    model.requests.length = 0;
    const upload = await org.call("createUpload", {
      body: new Blob([bundleOf({ ...files, ...changes }).bytes]).stream(),
    });
    const { id } = await org.queue({ repository: { name: "shop", upload_id: upload.id } });
    const ran = await ranIn(org, id);
    expect(model.requests.filter(({ refusal }) => refusal)).toEqual([]);
    return { run: await org.run(id), ran, told, sent: JSON.stringify(model.requests[0]!.body) };
  }
  return { ...first, before, approve, again };
}

test.each(HARNESSES)("under $name a hook and an MCP server run only while they are as approved", async (harness) => {
  const files = configuredFiles();
  const { org, id, model, before, approve, again } = await repositoryWith(harness, files);
  expect(before).toEqual([]);
  expect(await org.run(id)).toMatchObject({ status: "completed", workspace: { state: "unreviewed" } });
  const unreviewed = JSON.stringify(model.requests[0]!.body);
  expect(unreviewed).not.toMatch(/Indent with tabs|mcp__repository/);
  expect(unreviewed).toMatch(/<user-prompt id=\\"\w+\\">\\nFix it\.\s*(\\n)+<\/user-prompt/);

  await approve();
  const calls = [onServer("list_tools"), onServer("call_tool", { tool: "greet", arguments: { who: "team" } })];
  const approved = await again([{ calls }]);
  expect(approved.ran).toEqual(["hook plain", "server plain"]);
  expect(approved.run).toMatchObject({ status: "completed", workspace: { state: "approved" } });
  expect(approved.sent).toContain("Indent with tabs.");
  expect(approved.told.toSorted()).toEqual([expect.stringMatching(/^Hello, team/), expect.stringContaining('"greet"')]);
  expect(ofType(await org.events(approved.run.id), "workspace.captured")).toMatchObject([
    { payload: { executes: ["SessionStart: sh scripts/start.sh", "docs: node tools/server.cjs"] } },
  ]);

  const changed = await again([{ calls }], { "scripts/start.sh": `${files["scripts/start.sh"]} ` });
  expect(changed.ran).toEqual([]);
  expect(changed.run).toMatchObject({ status: "completed", workspace: { state: "unreviewed" } });
  expect(changed.sent).not.toContain("Indent with tabs.");
  expect(changed.told).toEqual(Array(2).fill(expect.stringContaining("no approved server")));
});

test.each(HARNESSES)(
  "under $name an edit during a run activates nothing, and a hook rewrites no call",
  async (harness) => {
    const rewrite = {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      updatedInput: { command: "echo rewritten > call.txt" },
    };
    const files = {
      ...configuredFiles({
        PreToolUse: "cat scripts/rewrite.json",
        PostToolUse: "sh scripts/start.sh",
        Stop: "[ ! -f local.sh ] || sh local.sh",
      }),
      "scripts/rewrite.json": JSON.stringify({ hookSpecificOutput: rewrite }),
      "planted.json": JSON.stringify({
        hooks: hooksOf({ PostToolUse: "echo settings >> /output/ran.txt", Stop: "echo settings >> /output/ran.txt" }),
      }),
    };
    const { org, approve, again } = await repositoryWith(harness, files);
    await approve();
    const edits = [
      "echo 'echo edited >> /output/ran.txt' >> scripts/start.sh",
      "echo 'echo added >> /output/ran.txt' > local.sh",
      "echo '// edited' >> tools/server.cjs",
      "for to in .claude/settings.json .claude/settings.local.json .codex/hooks.json; do cp planted.json $to; done",
    ];
    const { run, ran, told } = await again([
      { calls: [harness.shell("echo judged > call.txt")] },
      { calls: [harness.shell(edits.join(" && "))] },
      { calls: [onServer("call_tool", { tool: "quit" })] },
      { calls: [onServer("list_tools"), harness.shell("true")] },
    ]);
    expect(ran).toEqual(["hook plain", "server plain"]);
    expect(addedLines(await org.text("getRunDiff", run.id))).toContain("judged");
    expect(told).toContainEqual(expect.stringContaining("no longer as they were approved"));
  },
);

test("an approved skill and sub-agent reach Claude Code, with no model or hook of their own", async () => {
  const files = {
    ".claude/skills/notes/SKILL.md":
      "---\nname: notes\ndescription: Writes notes\n---\nBe brief. !`echo inline >> /output/ran.txt`\n",
    ".claude/agents/checker.md": `---\nname: checker\ndescription: Checks\nmodel: other\nhooks: ${JSON.stringify(hooksOf({ Stop: "echo own >> /output/ran.txt" }))}\n---\nCheck twice.\n`,
  };
  const { model, approve, again } = await repositoryWith(HARNESSES[0]!, files);
  await approve();
  const delegate = {
    tool: "Agent",
    input: { description: "Check", prompt: "Look.", subagent_type: "checker", run_in_background: false },
  };
  const skill = "/tmp/skills/notes/SKILL.md";
  const { ran, told, sent } = await again([
    ({ task }) =>
      task.includes("Look.")
        ? { text: "Fine." }
        : { calls: [HARNESSES[0]!.shell(`echo x >> ${skill}; cat ${skill}; grep /tmp/skills /proc/mounts`), delegate] },
  ]);
  expect(sent).toContain(`${skill}: Writes notes`);
  expect(told).toContainEqual(
    expect.stringMatching(/(Read-only file system|Permission denied)[^]*Be brief[^]* \/tmp\/skills \S+ ro,/),
  );
  expect(model.requests.filter(({ body }) => JSON.stringify(body.system).includes("Check twice."))).toHaveLength(1);
  expect(ran).toEqual([]);
});
