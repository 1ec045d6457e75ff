import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel, steps } from "../src/index.ts";
import { createFixture, passTo } from "./support/harness.ts";

const file_path = "/workspace/README.md";
const main = steps([
  {
    thinking: "Look first.",
    text: "Looking.",
    calls: [
      { tool: "Bash", input: { command: "cd /workspace && ls" } },
      { tool: "Read", input: { file_path } },
    ],
  },
  { calls: [{ tool: "Edit", input: { file_path, old_string: "hello", new_string: "goodbye" } }] },
  { calls: [{ tool: "Write", input: { file_path: "/workspace/new.js", content: "one  \ntwo\n" } }] },
  { calls: [{ tool: "Task", input: { description: "Help", prompt: "Look around.", run_in_background: false } }] },
  { calls: [{ tool: "Unknown", input: { a: 1 } }] },
  { calls: [{ tool: "Bash", input: { command: "false" } }] },
  { calls: [{ tool: "Grep", input: { pattern: "good" } }] },
  { thinking: "All is well.", text: "Finished." },
]);
const helper = steps([{ calls: [{ tool: "Bash", input: { command: "pwd" } }] }]);

test.each(["claude-sonnet-4-5", "claude-opus-5-6"])("the real Claude Code passes every check on %s", async (name) => {
  const model = await startScriptedModel({
    key: "example-key",
    script: (turn) => (turn.task.includes("Look around.") ? helper : main)(turn),
  });
  onTestFinished(() => model.close());
  const fixture = createFixture();
  const { exit } = await fixture.run(passTo(model.url, "example-key"), { launch: { model: name } });
  expect(model.requests.map(({ refusal }) => refusal)).toEqual(Array.from({ length: 10 }, () => null));
  expect(exit).toMatchObject({ ok: true, message: "Finished." });
  expect(readFileSync(join(fixture.workspace, "README.md"), "utf8")).toBe("goodbye\n");
});
