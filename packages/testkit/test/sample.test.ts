import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freezePolicy, parseDocuments, runPolicyTests } from "@remit/core";
import { expect, onTestFinished, test } from "vitest";
import { startSample, startScriptedModel, steps, type Turn } from "../src/index.ts";
import { sampleScript } from "../src/sample/script.ts";
import { createFixture, passTo } from "./support/harness.ts";

function folder() {
  const dir = mkdtempSync(join(tmpdir(), "remit-sample-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

async function start(dir: string) {
  const sample = await startSample({ dir });
  onTestFinished(() => sample.close());
  return sample;
}

const runTests = (cwd: string) => spawnSync(process.execPath, ["--test"], { cwd, env: {} }).status;

test("the real Claude Code, following the script, makes the failing test pass", async () => {
  const dir = folder();
  const sample = await start(dir);
  const clone = join(dir, "clone");
  execFileSync("git", ["clone", "--quiet", join(dir, "sample.bundle"), clone]);
  expect(runTests(clone)).toBe(1);

  const fixture = createFixture();
  const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd: clone, encoding: "utf8" }).trim();
  const { exit } = await fixture.run(passTo(sample.url, sample.key), {
    source: { gitDir: join(clone, ".git"), commit },
    launch: { task: readFileSync(join(dir, "task.txt"), "utf8") },
  });
  expect(exit).toMatchObject({ ok: true, message: expect.stringContaining("also deleted the old report") });
  expect(runTests(fixture.workspace)).toBe(0);
  expect(existsSync(join(fixture.workspace, "reports"))).toBe(false);
});

test("the agent says so when it may not delete the report", async () => {
  const turn = { step: 6, results: [{ id: "call", text: "Denied.", isError: true }] } as Turn;
  expect(await sampleScript(turn)).toEqual({ text: expect.stringContaining("not allowed to delete") });
});

test("the resources are valid and private, and the policy allows, denies and asks", async () => {
  const dir = folder();
  const sample = await start(dir);
  const file = join(dir, "resources.yaml");
  const { documents, issues } = parseDocuments(readFileSync(file, "utf8"), file);
  expect(issues).toEqual([]);
  expect(documents.map(({ document }) => document)).toMatchObject([
    { kind: "Connection", name: "sample", base_url: sample.url, secret: { value: sample.key } },
    { kind: "Policy", name: "sample" },
    { kind: "Agent", name: "sample" },
  ]);
  const verdicts = runPolicyTests(freezePolicy(documents[1]!, 1)).map(({ verdict }) => verdict);
  expect(verdicts).toEqual(["allow", "deny", "ask"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a restart keeps the key, and keeps the port unless it is taken", async () => {
  const dir = folder();
  const first = await start(dir);
  await first.close();
  const second = await start(dir);
  expect([second.port, second.key]).toEqual([first.port, first.key]);
  await second.close();

  const squatter = await startScriptedModel({ key: "other", script: steps([]), port: first.port });
  onTestFinished(() => squatter.close());
  const third = await start(dir);
  expect(third.port).not.toBe(first.port);
  expect(third.key).toBe(first.key);
  expect((await start(folder())).key).not.toBe(first.key);
});
