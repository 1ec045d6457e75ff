import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { AWS_KEY } from "../../web/test/support/artifacts.ts";
import { ofType, startStack } from "../../web/test/support/stack.ts";
import { bash, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

test("an agent reads and writes a secret as it is; its records hide it, and its work is quarantined", async () => {
  const script = steps([
    bash("cat old.txt"),
    { calls: [{ tool: "Write", input: { file_path: "/workspace/new.txt", content: `key = ${AWS_KEY}\n` } }] },
    { calls: [{ tool: "Write", input: { file_path: "/output/report.md", content: "All done.\n" } }] },
    // The gate sees only that node runs, so this is how a denied path comes to be changed.
    bash(`node -e 'require("fs").writeFileSync("deploy.yml", "on: push")'; ln -s /etc/passwd /output/link`),
  ]);
  const {
    org,
    id: run_id,
    model,
  } = await startRun(stack, script, {
    files: { "old.txt": `${AWS_KEY}\n` },
    policy: { rules: [{ deny: { write: ["/workspace/deploy.yml"] } }] },
    run: { task: `Copy ${AWS_KEY}.` },
  });
  expect((await org.finished(run_id)).status).toBe("completed");

  const prompts = JSON.stringify(model.requests.at(-1)!.body);
  expect(prompts).toContain(`Copy ${AWS_KEY}.`);
  expect(prompts).not.toContain("[REDACTED");
  const events = await org.events(run_id);
  expect(ofType(events, "tool.result")[0]!.payload.output).toBe("[REDACTED:aws_key]");
  expect(JSON.stringify([events, await org.run(run_id), await org.text("getRunLog", run_id)])).not.toContain(AWS_KEY);

  expect((await org.call("listArtifacts", { run_id })).items).toMatchObject([
    {
      kind: "diff",
      quarantined: true,
      findings: [
        { cause: "denied_path", path: "deploy.yml" },
        { cause: "secret", path: "new.txt", line: 1 },
      ],
    },
    { kind: "log", quarantined: false },
    { kind: "file", path: "report.md", quarantined: false },
  ]);
  expect(ofType(events, "artifact.failed").map(({ payload }) => payload)).toEqual([
    { kind: "file", message: expect.stringContaining('"link" (it is a link)') },
  ]);
  expect(await new Response(await org.call("getRunFile", { run_id, path: "report.md" })).text()).toBe("All done.\n");
  await org.call("releaseArtifact", { run_id, kind: "diff", reason: "It is a sample." });
  expect(await org.text("getRunDiff", run_id)).toContain(`+key = ${AWS_KEY}\n`);
});
