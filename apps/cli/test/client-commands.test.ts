import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ScriptedModel, startScriptedModel, steps } from "@remit/testkit";
import { beforeAll, expect, test } from "vitest";
import { folderWith, remit, repositoryWith, startRemit, writeFiles } from "./support/command.ts";
import { newInstall } from "./support/install.ts";

const KEY = `model-key-${randomBytes(16).toString("hex")}`;
const bash = (command: string) => ({ calls: [{ tool: "Bash", input: { command } }] });
const script = steps([
  { text: "Copying\u001b[2J now.", ...bash("cp draft.txt copy.txt") },
  bash("rm -r old"),
  ({ results }) => ({ text: `Result: ${results[0]?.text}` }),
]);

let model: ScriptedModel;
let env: Record<string, string>;

beforeAll(async () => {
  const base = mkdtempSync(join(tmpdir(), "remit-client-"));
  model = await startScriptedModel({ key: KEY, script });
  const install = await newInstall(base);
  const server = startRemit(["up"], { env: { ...install, REMIT_EGRESS_ALLOW: `127.0.0.1/32:${model.port}` } });
  await server.printed(/Remit is ready/);
  const owner = await remit(["admin", "bootstrap", "--org=acme", "--email=owner@example.com", "--json"], {
    env: install,
  });
  const { url, token } = JSON.parse(owner.stdout);
  env = { REMIT_URL: url, REMIT_TOKEN: token, ANTHROPIC_API_KEY: KEY };
  return async () => {
    await Promise.all([server.stop(), model.close()]);
    rmSync(base, { recursive: true, force: true });
  };
});

async function json(args: string[], cwd?: string) {
  const { status, stdout, stderr } = await remit([...args, "--json"], { env, cwd });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Someone's own repository, with an uncommitted file, set up as `remit init` tells them to. */
async function project() {
  const cwd = writeFiles(repositoryWith({ "old/a.txt": "old\n" }), { "draft.txt": "uncommitted\r\n" });
  const { file, agent } = await json(["init", "--base-url", model.url], cwd);
  await json(["apply", "-f", file], cwd);
  return { cwd, run: ["run", "--agent", agent, "--repo", ".", "--task", "Copy the draft."] };
}

async function pendingApproval(runId: string) {
  const pending = () => json(["approvals", "list", "--run", runId]);
  await expect.poll(pending, { timeout: 60_000 }).toHaveLength(1);
  return (await pending())[0];
}

test("init, apply, run and approve end in a diff that applies to the user's work tree", async () => {
  const { cwd, run } = await project();
  const waiting = startRemit([...run, "--wait", "--json"], { env, cwd });
  const approval = await waiting.printed(/remit approvals approve (\S+)\n/);
  expect((await remit(["approvals", "list"], { env })).stdout).toContain('Bash {"command":"rm -r old"}');
  expect(await json(["approvals", "approve", approval])).toMatchObject({ id: approval, status: "approved" });

  const { status, stdout, stderr } = await waiting.done;
  const { id, usage } = JSON.parse(stdout);
  expect([status, JSON.parse(stdout).status, usage.cost_usd > 0]).toEqual([0, "completed", true]);
  expect(stderr).toContain("Copying\\u001b[2J now.");
  execFileSync("git", ["apply"], { cwd, input: (await remit(["runs", "diff", id], { env })).stdout, stdio: "pipe" });
  expect(readFileSync(join(cwd, "copy.txt"), "utf8")).toBe("uncommitted\r\n");

  const events: { seq: number; type: string }[] = await json(["runs", "events", id]);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
  expect(events.at(-1)).toMatchObject({ type: "run.finished", payload: { status: "completed" } });
  expect(await json(["runs", "list"])).toContainEqual(expect.objectContaining({ id, status: "completed" }));
  const shown = await Promise.all(["show", "events", "logs"].map((verb) => remit(["runs", verb, id], { env })));
  expect(shown.map((one) => one.stdout)).toEqual([
    expect.stringMatching(/^Status +completed$/m),
    expect.stringMatching(/allowed +Bash cp draft\.txt copy\.txt/),
    expect.stringContaining("cp draft.txt copy.txt"),
  ]);
  for (const one of shown) expect(one.stdout).not.toContain("\u001b");
});

test("the agent reads the note of a denial", async () => {
  const { cwd, run } = await project();
  const { id } = await json(run, cwd);
  await json(["approvals", "deny", (await pendingApproval(id)).id, "--note", "Keep that folder."]);
  await json(["runs", "events", id, "--follow"]);
  expect((await json(["runs", "show", id])).outcome.message).toContain("Keep that folder.");
  expect((await json(["runs", "diff", id])).diff).not.toContain("old/a.txt");
});

test("a cancelled run makes --wait fail, and an autonomous one waits for nobody", async () => {
  const { cwd, run } = await project();
  const waiting = startRemit([...run, "--wait", "--json"], { env, cwd });
  const id = await waiting.printed(/^Run (\S+) has started/m);
  expect(await pendingApproval(id)).toMatchObject({ run_id: id });
  await json(["runs", "cancel", id]);
  const { status, stdout } = await waiting.done;
  expect([status, JSON.parse(stdout).status]).toEqual([1, "cancelled"]);

  expect(await json([...run, "--autonomous", "--wait"], cwd)).toMatchObject({ status: "completed", autonomous: true });
});

test("a folder is applied whole or not at all", async () => {
  const agent = "kind: Agent\nname: reviewer\nharness: claude-code\nmodel: claude-sonnet-4-5\npolicy: p\nconnection: ";
  const cwd = folderWith({
    "policies/p.yml": "kind: Policy\nname: p\n",
    "agent.yaml": `${agent}missing\n`,
    ".github/ci.yml": "on: push",
  });
  const refused = await remit(["apply", "-f", "."], { env, cwd });
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("missing")]);

  const connection = "kind: Connection\nname: c\ntype: anthropic\nsecret: { from_env: ANTHROPIC_API_KEY }\n";
  writeFiles(cwd, { "agent.yaml": `${agent}c\n---\n${connection}` });
  const changes = async () => (await json(["apply", "-f", "."], cwd)).map(({ change }: { change: string }) => change);
  expect(await changes()).toEqual(["created", "created", "created"]);
  expect(await changes()).toEqual(["unchanged", "unchanged", "unchanged"]);
});

test("a registered name is not mistaken for a folder of that name", async () => {
  const { run } = await project();
  const cwd = repositoryWith({ "api/a.txt": "", "r.yaml": `kind: Repository\nname: api\nurl: ${model.url}/api.git\n` });
  await json(["apply", "-f", "r.yaml"], cwd);
  const started = await remit([...run, "--repo", "api", "--wait", "--json"], { env, cwd });
  expect(started.stderr).not.toContain("Uploading");
  expect(JSON.parse(started.stdout)).toMatchObject({ repository: { name: "api" }, status: "failed" });
});

test.each([
  ["./missing", /There is no folder "\.\/missing"/],
  ["git@example.com:acme/api.git", /only over https/],
  ["unknown", /unknown/],
])("--repo %s is refused with its cause", async (repo, message) => {
  const { cwd, run } = await project();
  expect(await remit([...run, "--repo", repo], { env, cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  });
});
