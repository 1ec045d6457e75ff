import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { steps } from "@remit/testkit";
import { startReceiver } from "@remit/testkit/receivers";
import { CHECKOUT } from "../apps/cli/bootstrap/places.js";
import { freePort } from "../apps/cli/src/local/ports.ts";
import { opsPorts } from "../infra/test/support/operating.ts";
import { followExamples } from "./support/examples.ts";
import { expect, PHONE, shell } from "./support/fixtures.ts";
import { button, openFromInbox } from "./support/parts.ts";
import { become } from "./support/people.ts";
import { newestRun, nextApproval, test } from "./support/workplace.ts";

const JOBS = ["admin", "approver", "auditor", "engineer", "integrator", "operator"] as const;
const pageOf = (job: (typeof JOBS)[number]) => `docs/manual/${job}.md`;
const HOSTED = "https://git.example.com/acme/shop.git";
const READY = /Remit is ready at/;

/** The settings of a Remit that a page starts for itself. It may reach nothing but loopback. */
async function ownInstall() {
  return {
    REMIT_PORT: String(await freePort()),
    REMIT_EGRESS_ALLOW: "127.0.0.1/32",
    REMIT_ADVISORY_REGISTRY: "off",
    npm_config_update_notifier: "false",
  };
}

test("each page of the manual has its test below", () => {
  expect(readdirSync(join(CHECKOUT, "docs/manual")).toSorted()).toEqual(JOBS.map((job) => `${job}.md`));
});

test("an example that fails, or that nothing runs, fails its page", async () => {
  const file = test.info().outputPath("page.md");
  function follow(language: string, text: string) {
    writeFileSync(file, ["```" + language, text, "```"].join("\n"));
    return followExamples(relative(CHECKOUT, file), { folder: test.info().outputDir, cwd: test.info().outputDir });
  }
  expect((await follow("sh", "WORD=kept\necho $WORD"))("echo")).toBe("kept\n");
  await expect(follow("sh", "false | cat")).rejects.toThrow("false | cat");
  await expect(follow("sh", "echo https://example.com/")).rejects.toThrow("needs a stand-in");
  await expect(follow("js", "run()")).rejects.toThrow("must be shell");
  await expect(follow("yaml", "# unused.yaml\nkind: Policy")).rejects.toThrow("No command on the page");
});

test("the README leads from a clone to a diff and its evidence", async ({ workplace, model }) => {
  const { folder, clone } = workplace;
  const printed = await followExamples("README.md", {
    folder,
    cwd: CHECKOUT,
    env: { ...(await ownInstall()), REMIT_DATA_DIR: join(folder, "data") },
    standIns: {
      "REMIT_TOKEN=...": (output) => String(/REMIT_TOKEN=\S+/.exec(output)),
      "ANTHROPIC_API_KEY=...": `ANTHROPIC_API_KEY=${model.key}`,
      "remit init": `remit init --base-url ${model.url}`,
      RUN_ID: (output) => String(/^Run +(\S+)$/m.exec(output)?.[1]),
    },
    serves: { "npm run demo": /waiting +for approval/, "npm start": READY },
    during: { "npm run demo": (demo) => demo.stop() },
    exempt: { "npm test": "CI runs the whole suite as a step of its own." },
  });
  expect(readFileSync(join(clone, "README.md"), "utf8")).toBe("hello\nmended\n");
  expect(printed("remit export")).toContain("1 of 1 verdicts derived again");
});

test("an engineer takes a run's work as a diff and as a pull request", async ({ workplace, org }) => {
  const { resources, hosted, clone } = workplace;
  await workplace.apply(resources.model, resources.code);
  const reader = await workplace.reader("developer", {
    standIns: { [HOSTED]: hosted.url, RUN_ID: () => newestRun(org.api) },
    during: {
      "remit run --agent fixer --repo https": async () =>
        org.api.call("approve", { approval_id: await nextApproval(org.api) }),
    },
  });
  await followExamples(pageOf("engineer"), reader);
  expect(readFileSync(join(clone, "README.md"), "utf8")).toBe("hello\nmended\nmended\n");
  expect(hosted.pulls).toHaveLength(1);
});

test("an approver answers on a phone and in a terminal", async ({ workplace, page, org, startRun }) => {
  const commands = ["touch a", "touch b", "git tag", "git tag --list", "git push"];
  const { id: run_id } = await startRun(steps(commands.map((command) => ({ calls: [shell(command)] }))));
  const reader = await workplace.reader("approver", { standIns: { APPROVAL_ID: () => nextApproval(org.api) } });
  await page.setViewportSize(PHONE);
  await openFromInbox(page, org.url, "touch a");
  await expect(page.locator("pre mark")).toBeInViewport({ ratio: 1 });
  await expect(button(page, "Approve")).toBeInViewport({ ratio: 1 });
  await button(page, "Approve").click();
  await expect(page.getByText("Approved, for this one call.")).toBeVisible();

  await followExamples(pageOf("approver"), reader);
  const { items } = await org.api.call("listApprovals", { run_id, status: "all" });
  expect(items.map(({ input, status }) => [input, status]).toReversed()).toEqual([
    [{ command: "touch a" }, "approved"],
    [{ command: "touch b" }, "approved"],
    [{ command: "git tag" }, "approved"],
    [{ command: "git push" }, "denied"],
  ]);
});

test("an admin connects a model, brings people in and sets a baseline", async ({
  workplace,
  page,
  install,
  org,
  model,
}) => {
  const admit = (name: string, role: string) =>
    become(page, install.url, org.api, `${name}@example.com`, [{ role, team_id: null }]);
  const reader = await workplace.reader("admin", {
    standIns: { "https://models.example.com": model.url, "KEY=...": `KEY=${model.key}` },
    before: {
      "remit members grant": () => admit("engineer", "developer").then(() => admit("lead", "approver")),
      "remit policy test": () => workplace.apply(workplace.resources.agent),
    },
  });
  const printed = await followExamples(pageOf("admin"), reader);
  expect(printed("remit members show")).toMatch(/ledger:read +auditor/);
  expect(printed("remit drill")).toContain("Every attempt was stopped");
  expect((await org.api.call("getViewer", {})).organisation).toMatchObject({ baseline_policy: "baseline" });
});

test("an auditor ends with evidence that their own checkpoint witnesses", async ({ workplace, org, startRun }) => {
  const { id } = await startRun(steps([{ calls: [shell("cat README.md")] }]), {
    policy: "rules: [allow: { shell: [cat] }]",
  });
  await expect.poll(async () => (await org.api.call("getRun", { run_id: id })).status).toBe("completed");
  await expect.poll(async () => (await org.api.call("searchRuns", { file: "README.md" })).items).toHaveLength(1);
  const reader = await workplace.reader("auditor", { standIns: { RUN_ID: id } });
  const printed = await followExamples(pageOf("auditor"), reader);
  expect(printed("remit runs search")).toContain(id);
  for (const file of ["run", "shop"]) {
    expect(printed(`remit verify ${file}.jsonl`)).toMatch(/Verified and witnessed.*1 of 1 verdicts/s);
  }
  expect(readFileSync(join(workplace.clone, "run.html"), "utf8")).toContain("Tidy the repository.");
  expect(readFileSync(join(workplace.clone, "trail.csv"), "utf8")).toContain("the agent fixer");
});

test("an integrator starts runs with a trigger's token, and hears of them", async ({ workplace, org }) => {
  const { resources, hosted, clone } = workplace;
  await workplace.apply(resources.model, resources.code, resources.agent);
  writeFileSync(join(clone, "build.log"), "2 tests failed\n");
  await using stack = new AsyncDisposableStack();
  const receiver = stack.adopt(await startReceiver(), (started) => started.close());
  const reader = await workplace.reader("admin", {
    standIns: { [HOSTED]: hosted.url, "https://ops.example.com/remit": receiver.url, "orgs/acme": `orgs/${org.slug}` },
  });
  await followExamples(pageOf("integrator"), reader);
  const finished = () =>
    receiver.requests.map(({ body }) => JSON.parse(body).data.run).filter((run) => run?.status === "completed");
  await expect.poll(() => new Set(finished().map(({ id }) => id)).size).toBe(2);
});

test("an operator serves an organisation, checks it and restores its backup", async ({ workplace: { folder } }) => {
  const [env, { ports }] = [await ownInstall(), await opsPorts()];
  const printed = await followExamples(pageOf("operator"), {
    folder,
    cwd: CHECKOUT,
    env,
    standIns: {
      "/srv/": `${folder}/`,
      "https://remit.example.com": `http://localhost:${env.REMIT_PORT}`,
      "127.0.0.1:9464": `127.0.0.1:${ports.web}`,
      "127.0.0.1:9466": `127.0.0.1:${ports.worker}`,
    },
    serves: { "npm start": READY },
  });
  expect(printed("remit admin orgs")).toMatch(/acme +open.* 4\* .* 2048\*/);
  expect(printed("curl --fail http://127.0.0.1:9466")).toMatch(/remit_runs_queued_oldest_seconds/);
  expect(printed("curl --fail http://127.0.0.1:9466")).toMatch(/remit_signing_lag_seconds/);
  expect(printed("REMIT_DATA_DIR=/srv/trial")).toContain("1 organisation");
});
