import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ScriptedModel, startScriptedModel, steps } from "@remit/testkit";
import { beforeAll, expect, test } from "vitest";
import { commit, folderWith, remit, repositoryWith, startRemit, writeFiles } from "./support/command.ts";
import { isHealthy, newInstall, serverIn } from "./support/install.ts";

const KEY = `model-key-${randomBytes(16).toString("hex")}`;
const bash = (command: string) => ({ calls: [{ tool: "Bash", input: { command } }] });
const script = steps([
  { text: "Copying\u001b[2J now.", ...bash("cp draft.txt copy.txt && touch GIT~1") },
  bash("rm -r old"),
  ({ results }) => ({ text: `Result: ${results[0]?.text}` }),
]);

let model: ScriptedModel;
let env: Record<string, string>;
let launcher: number;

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
  launcher = server.child.pid!;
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

test("init, apply, run and approve end in a diff that applies, though the gateway, web and Redis die meanwhile", async () => {
  const { cwd, run } = await project();
  const waiting = startRemit([...run, "--wait", "--json"], { env, cwd });
  const approval = await waiting.printed(/remit approvals approve (\S+)\n/);
  for (const folder of ["gateway", "web", "redis"]) process.kill(serverIn(launcher, folder)!, "SIGKILL");
  await expect.poll(() => isHealthy(env.REMIT_URL!), { timeout: 60_000 }).toBe(true);
  expect((await remit(["approvals", "list"], { env })).stdout).toContain('Bash {"command":"rm -r old"}');
  expect(await json(["approvals", "approve", approval])).toMatchObject({ id: approval, status: "approved" });

  const { status, stdout, stderr } = await waiting.done;
  const { id, usage } = JSON.parse(stdout);
  expect([status, JSON.parse(stdout).status, usage.cost_usd > 0]).toEqual([0, "completed", true]);
  expect(stderr).toContain("Copying\\u001b[2J now.");
  const diff = await remit(["runs", "diff", id], { env });
  expect(diff.stderr).toMatch(/incomplete.*GIT~1/);
  execFileSync("git", ["apply"], { cwd, input: diff.stdout, stdio: "pipe" });
  expect(readFileSync(join(cwd, "copy.txt"), "utf8")).toBe("uncommitted\r\n");

  const events: { seq: number; type: string }[] = await json(["runs", "events", id]);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
  const count = (wanted: string) => events.filter(({ type }) => type === wanted).length;
  expect([count("approval.requested"), count("tool.result"), usage.model_calls, model.requests.length]).toEqual([
    1, 2, 3, 3,
  ]);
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

test("the agent reads the note of a denial, and a follow-up is given a grant", async () => {
  const { cwd, run } = await project();
  const { id } = await json(run, cwd);
  const { id: approval } = await pendingApproval(id);
  expect((await remit(["runs", "show", id], { env })).stdout).toContain(`remit approvals list --run ${id}`);
  const listed = await remit(["approvals", "list", "--run", id], { env });
  expect(listed.stdout).toContain(`${env.REMIT_URL}/acme/approvals/${approval}`);
  expect(listed.stderr).toContain("remit approvals approve ID");
  await json(["approvals", "deny", approval, "--note", "Keep that folder."]);
  await json(["runs", "events", id, "--follow"]);
  expect((await json(["runs", "show", id])).outcome.message).toContain("Keep that folder.");
  expect((await json(["runs", "diff", id])).diff).not.toContain("old/a.txt");

  const next = await json(["runs", "continue", id, "-m", "It may go after all.", "--max-cost", "1.50"]);
  expect(next).toMatchObject({ continues: id, budget: { cost_nano_usd: 1.5e9 } });
  expect(await json(["approvals", "approve", (await pendingApproval(next.id)).id, "--uses", "2"])).toMatchObject({
    grant: { patterns: ["rm -r old"], uses_left: 2 },
  });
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
  expect([refused.status, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/^agent\.yaml:1:1: .*missing.*\nNothing was applied\.\n$/),
  ]);

  const connection = "kind: Connection\nname: c\ntype: anthropic\nsecret: { from_env: ANTHROPIC_API_KEY }\n";
  writeFiles(cwd, { "agent.yaml": `${agent}c\n---\n${connection}` });
  const changes = async () => (await json(["apply", "-f", "."], cwd)).map(({ change }: { change: string }) => change);
  expect(await changes()).toEqual(["created", "created", "created"]);
  expect(await changes()).toEqual(["unchanged", "unchanged", "unchanged"]);
});

test("configuration in git is rehearsed, pruned, reverted and read back", async () => {
  const policy = (name: string, verdict = "deny") => `kind: Policy\nname: ${name}\ndefault: ${verdict}\n`;
  const cwd = repositoryWith({ "remit/all.yaml": `${policy("kept")}---\n${policy("dropped")}` });
  await json(["apply", "-f", "remit"], cwd);
  const head = commit(cwd, { "remit/all.yaml": policy("kept", "ask") });
  const planned = await remit(["apply", "-f", "remit", "--prune", "--dry-run"], { env, cwd });
  expect(planned.stdout).toMatch(/^-default: deny\n\+default: ask$.*^Policy +dropped +archived/ms);
  expect(await json(["apply", "-f", "remit", "--prune"], cwd)).toMatchObject([
    { version: 2 },
    { name: "dropped", change: "archived" },
  ]);

  const reverted = await remit(["policy", "revert", "kept", "1"], { env });
  expect(reverted.stderr).toContain("remit/all.yaml again will undo this");
  const [history, all] = await Promise.all([
    json(["policy", "history", "kept"]),
    remit(["get", "-o", "yaml"], { env }),
  ]);
  expect(history).toMatchObject([
    { source: policy("kept"), origin: null },
    { origin: { commit: head } },
    { version: 1 },
  ]);
  const again = await remit(["apply", "-f", "-", "--json"], { env, input: all.stdout });
  expect(new Set(JSON.parse(again.stdout).map(({ change }: { change: string }) => change))).toEqual(
    new Set(["unchanged"]),
  );
});

test("recorded calls are replayed and added up, and a cap that is reached refuses a run", async () => {
  const { cwd, run } = await project();
  const { agent } = await json([...run, "--autonomous", "--wait"], cwd);
  writeFiles(cwd, { "draft.yaml": "kind: Policy\nname: standard\ndefault: allow\n" });
  const [replay, csv] = await Promise.all([
    remit(["policy", "replay", "draft.yaml"], { env, cwd }),
    remit(["usage", "--by", "model", "--csv"], { env }),
  ]);
  expect(replay.stdout).toMatch(/ask +ask +allow +Bash rm -r old/);
  expect(csv.stdout).toMatch(/^model,runs,.*,cost_usd\r\nclaude-[\w-]+,\d.*,0\.\d{9}\r\n$/);

  await json(["caps", "set", "0.0001", "--agent", agent.name]);
  expect(await remit(run, { env, cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("has been reached"),
  });
  expect(await json(["caps", "remove", "--agent", agent.name])).toEqual([]);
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

test("a misspelt agent is refused before the folder is uploaded", async () => {
  const { cwd } = await project();
  const uploads = () => json(["audit", "list", "--type", "upload.stored"]);
  const before = await uploads();
  const { status, stderr } = await remit(["run", "--agent", "nobody", "--repo", ".", "--task", "Go."], { env, cwd });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^There is no agent nobody.*`remit get agents`/)]);
  expect(await uploads()).toEqual(before);
});
