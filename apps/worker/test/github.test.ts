import { type IncomingMessage, ServerResponse } from "node:http";
import { type Script, startScriptedModel, steps, type Turn } from "@remit/testkit";
import { openPull, startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, expect, onTestFinished, test } from "vitest";
import { appScene } from "../../web/test/support/github.ts";
import { eventually, newKey, ofType, resources, startStack } from "../../web/test/support/stack.ts";
import { endpoint } from "../../web/test/support/webhooks.ts";
import { leaked } from "./support/hosted.ts";
import { bash } from "./support/runs.ts";

const host = await startGitHost();
afterAll(() => host.close());
afterEach(() => void (host.intercept = null));
const stack = await startStack({ REMIT_EGRESS_CA: host.caFile, REMIT_LEASE_SECONDS: "3" });
let [worker] = await Promise.all([stack.start("worker"), stack.start("gateway")]);

async function killWorker() {
  await worker.stop("SIGKILL");
  worker = await stack.start("worker");
}

/** The template that reviews pull requests, with the real Claude Code, and an endpoint that hears of each run's end. */
async function reviewing(script: Script) {
  const key = newKey();
  const model = await startScriptedModel({ key, script });
  onTestFinished(() => model.close());
  const scene = await appScene(stack, host, [resources({ key, url: model.url })[0]]);
  const { org, owner, repository } = scene;
  const choices = { name: "review", connection: "model", github: "github", repositories: [`${owner}/*`] };
  const { yaml } = await org.call("renderTemplate", { template: "review-pull-requests", ...choices });
  await org.call("apply", { files: [{ name: "review.yaml", content: yaml }] });
  const ops = await endpoint(org, ["run.finished"]);

  /** Once all is done, there must be one of everything. */
  async function outcome() {
    const [told] = await ops.got(1);
    const run = await org.finished(told.data.run.id);
    await eventually(async () => expect(await scene.replies()).toMatchObject([{ status: "written", problem: null }]));
    await eventually(async () => expect((await org.call("getGitHubApp", { name: "github" })).waiting_events).toBe(0));
    expect((await org.call("listRuns", {})).items).toHaveLength(1);
    expect(ops.taken()).toMatchObject([{ type: "run.finished", data: { run: { status: run.status } } }]);
    expect([repository.comments.length, repository.checks.length]).toEqual([1, 1]);
    return { run, comment: repository.comments[0]!.body, check: repository.checks[0]! };
  }
  return { ...scene, outcome };
}

test("a fork's pull request, sent 20 times at once, gets one run, one comment, one check and one webhook", async () => {
  const compare = ({ task }: Turn) => bash(`git diff ${/>([0-9a-f]{40})</.exec(task)![1]} HEAD`, "touch planted");
  const report = ({ results }: Turn) => ({ text: `@everyone, I saw:\n${results.map(({ text }) => text).join("\n")}` });
  const { org, repository, events, send, receipts, outcome } = await reviewing(steps([compare, report]));
  const pull = openPull(repository, { "total.js": "export const total = 1 + 1;\n" }, { fork: "present" });
  repository.commit({ "elsewhere.txt": "main has moved on\n" });
  const event = events.pull(pull);
  const answers = await Promise.all(Array.from({ length: 20 }, () => send(event)));
  expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(202));

  const { run, comment, check } = await outcome();
  expect(run).toMatchObject({ status: "completed", tier: "untrusted", commit: pull.head.sha });
  expect(comment).toMatch(/＠everyone, I saw:[^]*\+export const total = 1 \+ 1;/);
  expect(comment).not.toContain("elsewhere");
  expect(check).toMatchObject({ head_sha: pull.head.sha, conclusion: "success" });
  expect(ofType(await org.events(run.id), "tool.decision").map(({ payload }) => payload.verdict)).toEqual([
    "allow",
    "deny",
  ]);
  expect(await receipts()).toMatchObject([{ outcome: "started", repeats: 19 }]);
  expect(await leaked(stack, host, comment)).toEqual([]);
});

test("there is still one of each when workers die while judging the event, and just after GitHub took the comment", async () => {
  const { events, open, send, outcome } = await reviewing(steps([{ text: "Nothing to mend." }]));
  const deaths = [/^GET .*\/compare\//, /^POST .*\/comments$/];
  const over = Promise.withResolvers<void>();
  const isFatal = ({ method, url }: IncomingMessage) => deaths[0]?.test(`${method} ${url}`);
  host.intercept = async (request, response, serve) => {
    // The agent must not have started, or its run would end with its worker.
    if (request.url!.includes("git-upload-pack")) await over.promise;
    if (!isFatal(request)) return request.destroyed || serve();
    deaths.shift();
    await serve(new ServerResponse(request));
    await killWorker();
    response.destroy();
    if (deaths.length === 0) over.resolve();
  };
  await send(events.pull(open()));

  const { run, comment, check } = await outcome();
  expect([deaths, run.status, run.tier, check.conclusion]).toEqual([[], "completed", "trusted", "success"]);
  expect(comment).toContain("Nothing to mend.");
});

test("a run whose worker dies under its agent is not started again, and its pull request is told", async () => {
  let death: Promise<void> | undefined;
  const { events, open, send, outcome } = await reviewing(() => (death ??= killWorker()).then(() => bash("ls")));
  const event = events.pull(open());
  await send(event);
  await eventually(() => expect(death).toBeDefined());
  await send(event);

  const { run, comment, check } = await outcome();
  expect([run.outcome?.code, check.conclusion, comment]).toEqual([
    "worker_lost",
    "failure",
    expect.stringContaining("Failed"),
  ]);
});
