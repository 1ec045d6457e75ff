import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openProvider } from "@remit/sandbox";
import { providerOptions } from "@remit/services";
import { steps } from "@remit/testkit";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../apps/cli/test/support/command.ts";
import { eventually, ofType } from "../../apps/web/test/support/stack.ts";
import { CONTRACT_SETTINGS } from "../../apps/worker/test/contract/provided.ts";
import { scripted } from "../../apps/worker/test/support/dependencies.ts";
import { addedLines, type RunOptions, startRun } from "../../apps/worker/test/support/runs.ts";
import { commitFiles, createFixture, git } from "../../packages/sandbox/test/support/fixture.ts";
import { withKubernetes } from "./support/kubernetes/install.ts";

const harnessDir = writeFiles(mkdtempSync(join(tmpdir(), "remit-harnesses-")), {
  "own/agent.sh": "echo from the folder",
});
afterAll(() => rmSync(harnessDir, { recursive: true }));
const { api, kubelet, namespace, podOf, provided, stack } = await withKubernetes({
  ...CONTRACT_SETTINGS,
  REMIT_HARNESS_DIR: harnessDir,
});
const { settings, installId } = stack.platform;

/** Waits in a pod until the test makes that file. */
const UNTIL_TOLD = "for n in $(seq 600); do [ -s /output/go ] && break; sleep 0.1; done";

async function start(script: string, { agent, ...options }: RunOptions = {}) {
  const { org, id } = await startRun(stack, steps([]), { ...options, agent: { ...scripted(script), ...agent } });
  return {
    org,
    id,
    outcome: async () => (await org.finished(id)).outcome!,
    added: async () => addedLines(await org.text("getRunDiff", id)),
    has: (name: string) => eventually(async () => expect(await provided.read(org, id, name)).not.toBeNull()),
    tell: () => writeFileSync(join(podOf(org, id)!.folder, "volumes/work/output/go"), "go"),
    failures: async () => ofType(await org.events(id), "artifact.failed").map(({ payload }) => payload.message),
  };
}

test("the agent has neither the run's key nor the history, and its way to the gateway opens no mailbox", async () => {
  const ask = `const socket = net.connect(61002, "127.0.0.1").once("data", () => {
    const path = "/remit/peer/pods/" + fs.readFileSync("/output/go", "utf8") + "/orders";
    http.request({ createConnection: () => socket, method: "POST", path }, ({ statusCode }) => (console.log(statusCode), process.exit())).end();
  })`;
  const run = await start(`echo > begun; ${UNTIL_TOLD}; node -e '${ask}'
    ls /run/keeper /run/history 2> /dev/null || echo unseen
    cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -c 'keepe[r].ts' || true
    (exec 3<> /dev/tcp/127.0.0.1/61001) 2> /dev/null || echo closed`);
  await run.has("begun");
  const { name, folder, spec } = podOf(run.org, run.id)!;
  const secret = await api.core.readNamespacedSecret({ namespace, name });
  expect(JSON.stringify(spec) + atob(secret.data!["keeper.json"]!)).not.toContain("rmr_");
  writeFileSync(join(folder, "volumes/work/output/go"), `${run.org.tenant.orgId}.${run.id}`);
  expect(await run.outcome()).toEqual({ code: "completed", message: "403\nunseen\n0\nclosed" });
});

test("git settings that setup left are obeyed only outside the keeper, with no way to the gateway", async () => {
  const hook = `{ ls /run/keeper || echo no key; touch /run/history/x || echo no history; bash -c ": <> /dev/tcp/127.0.0.1/61002" || echo no gateway; } > /run/home/found 2> /dev/null; false`;
  const commands = [`git config core.fsmonitor '${hook}'`];
  const first = await start("cat ~/found 2> /dev/null || true; echo turn >> count.txt", {
    agent: { setup: { commands } },
  });
  expect((await first.outcome()).code).toBe("completed");
  const next = await first.org.call("continueRun", { run_id: first.id, message: "Again." });
  expect((await first.org.finished(next.id)).outcome).toEqual({
    code: "completed",
    message: "no key\nno history\nno gateway",
  });
});

test("a damaged entry of setup's cache is cleared away, and the commands run again", async () => {
  const files = { "package-lock.json": "{}" };
  const first = await start("cat built", {
    files,
    agent: { setup: { commands: ["echo one > built", "echo two >> built"] } },
  });
  expect((await first.outcome()).message).toBe("one\ntwo");
  const cache = join(settings.dataDir, "setups", first.org.tenant.orgId);
  const entries = readdirSync(cache, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".tar"));
  writeFileSync(join(cache, entries[0]!), randomBytes(4096));
  const { id } = await first.org.call("continueRun", { run_id: first.id, message: "Again." });
  expect((await first.org.finished(id)).outcome?.message).toBe("one\ntwo");
  expect(ofType(await first.org.events(id), "setup.finished")[0]!.payload.result).toBe("ran");
});

test("an operator's image is given Node, the runner and a harness folder, read-only, and keeps its own variables", async () => {
  const script = `echo $GREETING $PATH \${KUBERNETES_SERVICE_PORT:-none} $(whoami); node -p 1+1; sh /opt/agent/agent.sh
    for folder in /opt/node /opt/remit/runner /opt/agent; do ! touch $folder/x 2> /dev/null || echo $folder; done`;
  const run = await start("", { agent: { image: "plain", custom: { ...scripted(script).custom, folder: "own" } } });
  const path = "/usr/sbin:/usr/bin:/opt/node/bin:/usr/local/bin:/bin";
  expect(await run.outcome()).toEqual({ code: "completed", message: `plain ${path} none agent\n2\nfrom the folder` });
});

test("Claude Code runs in an operator's image", async () => {
  const { org, id } = await startRun(stack, steps([{ text: "Over." }]), { agent: { image: "plain" } });
  expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "Over." });
});

test("an image that cannot be pulled fails its run with that cause", async () => {
  const run = await start("true", { agent: { image: "missing" } });
  expect(await run.outcome()).toEqual({
    code: "sandbox_unavailable",
    message: expect.stringContaining("ImagePullBackOff"),
  });
  expect(await provided.left()).toEqual([]);
});

test("a run whose pod waits for a node can be cancelled", async () => {
  await (await start("true")).outcome();
  kubelet.node.hasRoom = false;
  onTestFinished(() => void (kubelet.node.hasRoom = true));
  const { org, id } = await start("true");
  await eventually(() => expect(podOf(org, id)).toBeDefined());
  await org.call("cancelRun", { run_id: id });
  expect([(await org.finished(id)).status, await provided.left()]).toEqual(["cancelled", []]);
});

test("submodules go in, and a diff larger than one request comes out", async () => {
  const [fixture, inner] = [createFixture(), createFixture({ "lib.txt": "inner\n" })];
  git(fixture.repository, "clone", inner.repository, "lib");
  const commit = commitFiles(fixture.repository, {});
  const submodules = [{ path: "lib", gitDir: join(inner.repository, ".git"), commit: inner.commit }];
  const options = providerOptions(settings, installId);
  const provider = await openProvider(options);
  const spec = fixture.spec({
    source: { gitDir: join(fixture.repository, ".git"), commit, submodules },
    certify: () => options.kubernetes!.certifyProbe("test"),
    launch: scripted("cat lib/lib.txt; seq 1500000 > big.txt") as object,
  });
  const exit = await (await provider.start(spec)).exited;
  const { diff, diffProblem } = await provider.collect(spec.id).finally(() => provider.destroy(spec.id));
  expect([exit.message.trim(), diffProblem]).toEqual(["inner", null]);
  const lines = addedLines(diff!.toString());
  expect([lines.length, lines.every((line, index) => Number(line) === index + 1)]).toEqual([1_500_000, true]);
});

test("an agent that freezes its supervisor ends its container, and its work is kept", async () => {
  const run = await start(
    "echo work > work.txt; kill -STOP $(cat /proc/1/task/1/children); sleep 60; echo late >> work.txt",
  );
  expect([(await run.outcome()).code, await run.added()]).toEqual(["harness_failed", ["work"]]);
});

test("what a pod prints while the gateway is away arrives through the next one, once", async () => {
  const run = await start(`echo early >&2; echo > begun; ${UNTIL_TOLD}; echo late >&2; echo work > work.txt`);
  await run.has("begun");
  await provided.gateway.stop("SIGKILL");
  run.tell();
  await run.has("work.txt");
  provided.gateway = await stack.start("gateway");
  expect([(await run.outcome()).code, await run.added()]).toEqual(["completed", ["work"]]);
  expect(await run.org.text("getRunLog", run.id)).toBe("early\nlate\n");
});

test("what a pod prints after its worker has died is in the log, once", async () => {
  const run = await start(`echo early >&2; echo > begun; ${UNTIL_TOLD}; echo late >&2; sleep 60`);
  const folder = join(settings.dataDir, "sandboxes", `${run.org.tenant.orgId}.${run.id}`);
  const mailed = (part: string) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(part) ? readFileSync(join(folder, name), "utf8") : [],
    );
  await eventually(() => expect(mailed("/heard")).toEqual(["6"]));
  await provided.worker.stop("SIGKILL");
  run.tell();
  await eventually(() => expect(mailed("/stderr")).toEqual(["early\nlate\n"]));
  provided.worker = await stack.start("worker");
  expect((await run.outcome()).code).toBe("worker_lost");
  expect(await run.org.text("getRunLog", run.id)).toBe("early\nlate\n");
});

test.each([
  ['Usage of EmptyDir volume "work" exceeds the limit "2080Mi". ', "sandbox_limit", "disk limit"],
  ["The node was low on resource: memory. ", "harness_failed", "low on resource"],
])(
  "a pod evicted with %j ends its run with the cause, and says that the diff is lost",
  async (message, code, cause) => {
    const run = await start("echo > begun; sleep 60");
    await run.has("begun");
    await podOf(run.org, run.id)!.end({ phase: "Failed", reason: "Evicted", message });
    expect(await run.outcome()).toEqual({ code, message: expect.stringContaining(cause) });
    expect(await run.failures()).toContainEqual(expect.stringContaining("The diff could not be made"));
    expect(await provided.left()).toEqual([]);
  },
);
