import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startScriptedModel, steps } from "@remit/testkit";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { hmac } from "../../web/test/support/signing.ts";
import { newKey, resources } from "../../web/test/support/stack.ts";
import { SHOP, TRIGGER } from "../../web/test/support/triggers.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { remit } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const host = await startGitHost();
afterAll(() => host.close());
const stack = await startServedStack({ REMIT_EGRESS_CA: host.caFile });
const folder = mkdtempSync(join(tmpdir(), "remit-triggers-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("a template is previewed and applied, and a CI job with only its token gets a real run's exit status", async () => {
  const [key, org] = [newKey(), await stack.createOrg()];
  const model = await startScriptedModel({
    key,
    script: steps([bash("echo fixed >> README.md"), { text: "The code was at fault." }]),
  });
  onTestFinished(() => model.close());
  const repository = host.addRepository("acme/shop");
  const code = {
    kind: "Connection",
    name: "code",
    type: "github",
    base_url: host.apiUrl,
    secret: { value: host.addToken([repository.name]) },
  };
  await org.apply(resources({ key, url: model.url })[0], code, { ...SHOP, url: repository.url });
  const servers = await Promise.all([stack.start("gateway"), stack.start("worker")]);
  const { text, failure } = commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token });

  const use = "templates use triage-failed-build --connection model --repo shop --name triage";
  expect(await text(use)).toMatch(/\+kind: Policy[^]*\+kind: Agent[^]*\+kind: Trigger/);
  expect((await org.call("listAgents", {})).items).toEqual([]);
  expect(await failure(use.replace(" --repo shop", ""))).toBe("--repo: the template triage-failed-build needs it.\n");
  await text(`${use} --yes`);
  expect(await failure(`${use} --model claude-haiku-4-5 --yes`)).toContain("There is another agent named triage");

  const env = { REMIT_URL: stack.url, REMIT_TOKEN: (await text("triggers token triage")).trim() };
  const log = file(
    "build.log",
    Buffer.concat([Buffer.from(`${"ok\n".repeat(50_000)}90%\r\x1b[31mFAIL\x1b[0m total\0.`), Buffer.from([0xff])]),
  );
  const fire = (commit: string) =>
    remit(
      [
        "triggers",
        "fire",
        "triage",
        "--set",
        `commit=${commit}`,
        "--set-file",
        `log=${log}`,
        "--key",
        commit,
        "--wait",
        "--json",
      ],
      { env },
    );
  const done = await fire("main");
  const run = JSON.parse(done.stdout);
  expect([done.status, run.outcome.message], done.stderr).toEqual([0, "The code was at fault."]);
  expect(JSON.stringify(model.requests)).toMatch(
    /<tool-result id=\\"untrusted-\w+\\">\[… its beginning is left out …\].*90%\\nFAIL total\./,
  );
  expect(await commandsWith(env).text(`runs diff ${run.id}`)).toContain("+fixed");
  expect((await org.finished(run.id)).trigger!.name).toBe("triage");
  expect(await new Response(await org.call("getRunReport", { run_id: run.id })).text()).toContain(
    "a trigger, for owner",
  );
  expect((await fire("no-such-branch")).status).toBe(1);
  await Promise.all(servers.map((server) => server.stop()));
});

test("triggers are applied, shown, tried, paused and looked into", async () => {
  const [org, secret] = [await stack.createOrg(), newKey()];
  await org.apply(...resources(), SHOP);
  const env = { REMIT_URL: stack.url, REMIT_TOKEN: org.token, HOOK_SECRET: secret };
  const { text, json, failure } = commandsWith(env);
  const hook = { kind: "Trigger", ...TRIGGER, type: "webhook", when: "payload.go" };
  const documents = [
    { ...hook, name: "made", task: "{{ payload.issue.id }}: {{ payload.issue.title }}" },
    { ...hook, signature: "hmac", signature_header: "X-Sig", secret: { from_env: "HOOK_SECRET" } },
    { kind: "Trigger", ...TRIGGER, name: "nightly", type: "schedule", cron: "30 1 * * *", timezone: "Asia/Tokyo" },
  ];
  expect(await text("apply -f", file("a.yaml", JSON.stringify(documents)))).toMatch(
    /of the trigger made, which is not shown again:\nwhsec_\S+\n$/,
  );
  expect(await text("triggers show nightly")).toMatch(
    /At 01:30, every day \(Asia\/Tokyo\)[^]*Next:(\n.* 01:30 GMT\+9){5}\n/,
  );

  expect(await failure("triggers token ci --days 3")).toContain("does not expire");
  const body = '{"go": false, "note": "\\u202e"}';
  await fetch((await json("triggers show ci")).url, { method: "POST", body, headers: { "x-sig": hmac(secret, body) } });
  const listed = await text("triggers receipts ci");
  expect(listed).toMatch(/webhook +ignored +The condition is false/);
  expect(await text("triggers receipt ci", /^\S{36}/m.exec(listed)![0])).toContain('"note": "\\u202e"');
  const idle = await remit(["triggers", "fire", "ci", "--payload", file("p.json", `\uFEFF${body}`)], { env });
  expect([idle.status, idle.stdout]).toEqual([3, "No run was started. The condition is false for it.\n"]);
  const ticket = file("p.json", '{"go": true, "issue": {"id": 7}}');
  expect(await text("triggers try made --set issue.title=Slow --payload", ticket)).toMatch(/7.*: <\S+>Slow</);
  expect(await failure("triggers try ci --payload", file("p.json", '{\n"go": true,\n}'))).toContain(
    "(line 3 column 1)",
  );
  await text("triggers pause nightly");
  expect(await text("triggers list")).toMatch(/ci +fixer +active +ignored[^]*nightly +fixer +paused/);
});
