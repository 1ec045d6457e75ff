import { readdirSync, writeFileSync } from "node:fs";
import { type IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { AWS_KEY } from "../../web/test/support/artifacts.ts";
import { exported, keyOf, recordsOf, verify } from "../../web/test/support/evidence.ts";
import { eventually, problemOf, startStack } from "../../web/test/support/stack.ts";
import { hostedScene, leaked } from "./support/hosted.ts";

const host = await startGitHost();
afterAll(() => host.close());
afterEach(() => void (host.intercept = null));
const stack = await startStack({ REMIT_EGRESS_CA: host.caFile, REMIT_LEASE_SECONDS: "3" });
let worker = await stack.start("worker");

const scene = (setting?: Parameters<typeof hostedScene>[2]) => hostedScene(stack, host, setting);
const asking = (approvals = {}) => ({ rules: [{ ask: { publish: ["*"] }, approvals }] });
const ended = (status: string, cause: string) => ({ status, problem: expect.stringContaining(cause) });
const posts = (path: string) => (request: IncomingMessage) => request.method === "POST" && request.url!.endsWith(path);

describe("a published run", () => {
  test("is one commit on a new branch with every kind of change, and a pull request that links to its evidence", async () => {
    const files = {
      "old.txt": "moved\n".repeat(20),
      "gone.txt": "gone\n",
      "run.sh": "true\n",
      "dos.txt": "a\r\nb\r\n",
      "data.bin": Buffer.of(0, 1),
      ".gitattributes": "* text=auto\n",
    };
    const script = `mv old.txt new.txt; rm gone.txt; chmod +x run.sh; ln -s ../new.txt link; printf 'c \\r\\n' >> dos.txt
      head -c 1500000 /dev/urandom | tr -c '\\200-\\377' '\\0' >> data.bin; echo new > 'naïve 名.txt'; : > empty
      git add --all; git write-tree > /output/tree; printf 'Done, @everyone. Fixes #1\\n\`\`\`\\n<img src=x>'`;
    const { org, app, repository, start, settled } = await scene({ by: "app", files, script });
    const before = repository.branches().main!;
    const { id, publication: asked } = await start({ task: "Tidy up, and close #2\nIn detail.", publish: {} });
    const { status, pushed, pull_request } = await settled(id);

    const branch = `remit/${id}`;
    expect([asked?.status, status, pushed?.branch]).toEqual(["waiting", "published", branch]);
    expect(repository.branches()).toEqual({ main: before, [branch]: pushed!.commit });
    const tree = await new Response(await org.call("getRunFile", { run_id: id, path: "tree" })).text();
    expect(repository.git("log", "-1", "--format=%T %P %s", branch)).toBe(
      `${tree.trim()} ${before} Tidy up, and close ＃2`,
    );
    expect(repository.git("diff", "--summary", "-M", "main", branch)).toMatch(
      /120000 link.*rename old.txt => new.txt.*100644 => 100755/s,
    );

    const page = `${stack.platform.settings.publicUrl}/${org.slug}/runs/${id}`;
    expect(pull_request).toEqual({ number: 1, url: `${host.url}/${repository.name}/pull/1` });
    expect(repository.pulls).toMatchObject([
      { title: "Tidy up, and close ＃2", head: { ref: branch }, base: { ref: "main" } },
    ]);
    expect(repository.pulls[0]!.body).toContain(`[the run](${page}) and [its evidence](${page}?tab=evidence)`);
    expect(repository.pulls[0]!.body).toContain("````text\nDone, ＠everyone. Fixes ＃1\n```\n<img src=x>\n````");

    const tokens = host.grants.filter(({ appId }) => appId === app!.id);
    expect(tokens.map(({ repositories, permissions, revoked }) => [repositories, permissions, revoked])).toEqual(
      [{ contents: "read" }, { contents: "read" }, { contents: "write", pull_requests: "write" }].map((permissions) => [
        [repository.name],
        permissions,
        true,
      ]),
    );
    const report = await new Response(await org.call("getRunReport", { run_id: id })).text();
    expect(report).toMatch(new RegExp(`How it was published.*${pushed!.commit.slice(0, 12)}.*/pull/1`, "s"));
    expect(await leaked(stack, host, report)).toEqual([]);
  });

  test("by a git connection is only a branch, for the branch that its first run started from", async () => {
    const { org, repository, run, publish, requests } = await scene({ by: "git" });
    const start = repository.commit({ "README.md": "release\n" }, "release");
    const first = await run({ ref: "release" });
    const { id } = await org.finished((await org.call("continueRun", { run_id: first.id, message: "More." })).id);
    const moved = repository.commit({ other: "later\n" }, "release");

    expect(await publish(id, { base: "main" })).toMatchObject(ended("failed", "is not on the branch main"));
    expect(await publish(id, { base: "gone" })).toMatchObject(ended("failed", "has no branch gone"));
    expect((await problemOf(org.call("publishRun", { run_id: id, base: `remit/${id}` }))).code).toBe("invalid_input");
    const { pushed, pull_request } = await publish(id, { title: "Two fixes" });
    expect(repository.git("log", "-1", "--format=%P %s", pushed!.branch)).toBe(`${start} Two fixes`);
    expect(repository.git("show", `${pushed!.branch}:README.md`)).toBe("release\nfixed\nfixed");
    expect([pull_request, repository.branches().release]).toEqual([null, moved]);
    expect(requests().filter(({ path }) => path.startsWith("/api"))).toEqual([]);
  });
});

describe("the gate", () => {
  test("denies by the policy that the run froze, and nothing is sent", async () => {
    const { org, repository, run, publish, pushes } = await scene({
      rules: [
        { deny: { publish: ["shop"] }, when: 'input.title == "Fix it." && input.files == 1', reason: "not today" },
      ],
    });
    const { id } = await run();
    await org.apply({ kind: "Policy", name: "test", default: "allow" });
    expect(await publish(id)).toMatchObject(ended("denied", "not today"));
    expect([pushes(), repository.pulls]).toEqual([[], []]);
    expect((await publish(id, { title: "Another" })).status).toBe("published");
  });

  test("asks in the inbox, shows what will be pushed, and takes neither the starter's vote nor the asker's", async () => {
    const { org, repository, run, settled, pushes } = await scene(asking({ quorum: 2, allow_self: false }));
    const { id, commit, artifacts } = await run();
    const [asker, leaver, one, two] = await Promise.all(
      [1, 2, 3, 4].map(() => org.member({ role: "admin", team_id: null })),
    );
    const { approval_id } = await asker!.call("publishRun", { run_id: id, title: "A fix" });
    const ballot = { approval_id: approval_id! };
    expect(await org.pending(id)).toMatchObject([
      {
        id: approval_id,
        tool: "publish",
        publication: { requested_by: { id: asker!.id } },
        input: {
          url: repository.url,
          base: "main",
          branch: `remit/${id}`,
          commit,
          title: "A fix",
          files: 1,
          diff_sha256: artifacts[0]!.sha256,
        },
      },
    ]);
    expect([(await asker!.call("countApprovals", {})).mine, (await one!.call("countApprovals", {})).mine]).toEqual([
      0, 1,
    ]);
    for (const self of [org, asker!]) expect((await problemOf(self.call("approve", ballot))).status).toBe(403);
    expect((await problemOf(one!.call("approve", { ...ballot, grant: { patterns: ["git"], uses: 1 } }))).status).toBe(
      400,
    );
    expect((await problemOf(org.call("eraseRun", { run_id: id, confirm: id }))).code).toBe("conflict");

    await leaver!.call("approve", ballot);
    expect((await org.call("removeMember", { member_id: leaver!.id })).voided_votes).toBe(1);
    expect([(await one!.call("approve", ballot)).status, pushes()]).toEqual(["pending", []]);
    await two!.call("approve", { ...ballot, note: "Looks right." });
    expect((await settled(id)).status).toBe("published");
    expect((await exported(org, id)).flatMap(({ record, type }) => (record === "aside" ? type.slice(8) : []))).toEqual([
      "decision",
      "approval_requested",
      "approval_voted",
      "approval_vote_voided",
      "approval_voted",
      "approval_voted",
      "approval_decided",
      "pushed",
      "finished",
    ]);
  });

  test("sends nothing after a denial, a withdrawal or an expiry, and asks a person for an autonomous run only if one asked", async () => {
    const { org, start, settled, pushes } = await scene(asking());
    const { id: run_id } = await start({ autonomous: true, publish: {} });
    expect(await settled(run_id)).toMatchObject(ended("denied", "Nobody is watching"));
    const ask = async () => ({ approval_id: (await org.call("publishRun", { run_id })).approval_id! });

    await org.call("deny", { ...(await ask()), note: "Not yet." });
    expect(await settled(run_id)).toMatchObject(ended("denied", "Not yet."));
    const withdrawn = await ask();
    expect((await org.call("withdrawPublication", { run_id })).status).toBe("withdrawn");
    expect((await problemOf(org.call("approve", withdrawn))).code).toBe("already_decided");
    const { approval_id } = await ask();
    await stack.admin`update approvals set expires_at = now() where id = ${approval_id}`;
    await stack.admin`update publications set due_at = now() where run_id = ${run_id} and due_at is not null`;
    expect(await settled(run_id)).toMatchObject(ended("denied", "nobody answered"));
    expect(pushes()).toEqual([]);
  });

  test("sends nothing under a stop, which withdraws what was waiting", async () => {
    const { org, run, settled, pushes } = await scene(asking());
    const { id } = await run();
    await org.call("publishRun", { run_id: id });
    await org.call("stopAgent", { name: "fixer" });
    expect((await settled(id)).status).toBe("withdrawn");

    await org.call("resumeAgent", { name: "fixer" });
    const { approval_id } = await org.call("publishRun", { run_id: id });
    // As a pause leaves it if the run was busy.
    await stack.admin`insert into stops (org_id) values (${org.tenant.orgId})`;
    await org.call("approve", { approval_id: approval_id! });
    expect([await settled(id), pushes()]).toMatchObject([ended("failed", "stop switch"), []]);
  });

  test("is not asked about a quarantined diff, a run that failed, or a run with nowhere to go", async () => {
    const script = `[ ! -f fail ]; echo ${AWS_KEY.slice(0, 4)}''${AWS_KEY.slice(4)} > key`;
    const { org, repository, start, settled, publish, pushes } = await scene({ script });
    repository.commit({ fail: "" }, "failing");
    const [{ id }, failing] = await Promise.all([start({ publish: {} }), start({ ref: "failing", publish: {} })]);
    expect(await settled(id)).toMatchObject(ended("failed", "quarantined"));
    expect(await settled(failing.id)).toMatchObject(ended("withdrawn", "did not complete"));
    expect((await problemOf(org.call("publishRun", { run_id: id }))).code).toBe("quarantined");
    expect((await org.call("planPublication", { run_id: failing.id })).cannot_publish).toContain("changed nothing");
    for (const request of [
      { tier: "untrusted" },
      { repository: { url: `${host.url}/under/no/connection` } },
    ] as const) {
      expect((await problemOf(start({ ...request, publish: {} }))).code).toBe("invalid_input");
    }
    expect(pushes()).toEqual([]);
    await org.call("releaseArtifact", { run_id: id, kind: "diff", reason: "It is a sample." });
    expect((await publish(id)).status).toBe("published");
  });

  test("is not enough once the asker has gone, the connection is revoked, or the stored diff has changed", async () => {
    const { org, connection, run, settled, pushes } = await scene(asking());
    await org.apply({ ...connection, name: "mine", personal: true });
    const [{ id, artifacts }, own] = await Promise.all([run(), run({ connections: ["mine"] })]);
    const [leaver, demoted, colleague] = await Promise.all(
      [1, 2, 3].map(() => org.member({ role: "developer", team_id: org.teamId })),
    );
    expect((await problemOf(colleague!.call("publishRun", { run_id: own.id }))).detail).toContain(
      "another person's own",
    );
    async function approvedAfter(asker: Pick<typeof org, "call">, change: () => unknown) {
      const { approval_id } = await asker.call("publishRun", { run_id: id });
      await change();
      await org.call("approve", { approval_id: approval_id! });
      return settled(id);
    }
    const { path: diff } = await stack.platform.blobs.localCopy(org.tenant, artifacts[0]!.sha256);
    const whole = await org.text("getRunDiff", id);

    await leaver!.call("publishRun", { run_id: id });
    await org.call("removeMember", { member_id: leaver!.id });
    expect([(await settled(id)).status, await org.pending(id, 0)]).toEqual(["withdrawn", []]);
    const demote = () => org.call("revokeRole", { member_id: demoted!.id, role: "developer", team_id: org.teamId });
    expect(await approvedAfter(demoted!, demote)).toMatchObject(ended("failed", "may no longer"));
    const { approval_id } = await org.call("publishRun", { run_id: id });
    writeFileSync(diff, whole.replace("+fixed", "+other"));
    await org.call("approve", { approval_id: approval_id! });
    await eventually(async () =>
      expect((await org.run(id)).publication).toMatchObject(ended("failed", "not the one that the gate judged")),
    );
    writeFileSync(diff, whole);
    const revoke = () =>
      stack.admin`update connections set revoked_at = now() where org_id = ${org.tenant.orgId} and name = 'code'`;
    expect(await approvedAfter(colleague!, revoke)).toMatchObject(ended("failed", "has been revoked"));
    await stack.admin`update runs set production = true where id = ${own.id}`;
    expect((await problemOf(org.call("publishRun", { run_id: own.id }))).detail).toContain("needs a second factor");
    expect(pushes()).toEqual([]);
  });
});

describe("publishing again", () => {
  test("after lost replies and a dead worker makes one push and one pull request", async () => {
    const { org, repository, run, settled, pushes } = await scene();
    const { id: run_id } = await run();
    const faults = [posts("git-upload-pack"), posts("git-receive-pack"), posts("/pulls")];
    host.intercept = async (request, response, serve) => {
      if (!faults[0]?.(request)) return serve();
      // The host does the work, and its answer is lost. The last is never answered at all.
      await serve(new ServerResponse(request));
      faults.shift();
      if (faults.length > 0) response.writeHead(502).end();
    };
    const asked = await Promise.all([1, 2, 3].map(() => org.call("publishRun", { run_id })));
    expect(new Set(asked.map(({ id }) => id)).size).toBe(1);
    await eventually(() => expect(faults).toEqual([]));
    await worker.stop("SIGKILL");
    // Meanwhile it is merged, and its branch deleted.
    repository.pulls[0]!.state = "closed";
    repository.git("update-ref", "-d", `refs/heads/remit/${run_id}`);
    worker = await stack.start("worker");

    const publication = await settled(run_id);
    expect(publication).toMatchObject({
      status: "published",
      pull_request: { number: 1 },
      pushed: { commit: repository.pulls[0]!.head.sha },
    });
    expect(await org.call("publishRun", { run_id })).toEqual(publication);
    expect([pushes().length, repository.pulls.length, Object.keys(repository.branches())]).toEqual([1, 1, ["main"]]);

    const sources = join(stack.platform.settings.dataDir, "sources", org.tenant.orgId);
    expect(readdirSync(sources)).toHaveLength(1);
    await org.call("eraseRun", { run_id, confirm: run_id });
    expect(readdirSync(sources)).toEqual([]);
  });

  test("never changes a branch with other work, and finds the branch of a request that failed", async () => {
    const { org, repository, connection, run, publish, pushes } = await scene();
    const { id } = await run();
    const branch = `remit/${id}`;
    let theirs = "";
    // It appears after Remit has looked for it, and is there already for the second request.
    host.intercept = ({ url = "" }, _response, serve) => {
      if (url.endsWith("service=git-receive-pack")) theirs ||= repository.commit({ theirs: "work\n" }, branch);
      return serve();
    };
    for (const _request of [1, 2]) expect(await publish(id)).toMatchObject(ended("failed", "holds other work"));
    expect(repository.branches()[branch]).toBe(theirs);
    repository.git("update-ref", "-d", `refs/heads/${branch}`);

    const value = host.addToken([repository.name], { contents: "write", pull_requests: "read" });
    await org.apply({ ...connection, secret: { value } });
    const first = await publish(id);
    expect(first).toMatchObject({ ...ended("failed", "GitHub answered 403"), pushed: { branch } });
    await org.apply(connection);
    expect(await publish(id, { title: "Another title" })).toMatchObject({ status: "published", pushed: first.pushed });
    expect([pushes().length, repository.pulls.length]).toEqual([1, 1]);
  });
});

test("an App's token cannot push a workflow, and the failure says so", async () => {
  const { run, publish, repository } = await scene({
    by: "app",
    script: "mkdir -p .github/workflows; echo on > .github/workflows/a.yml",
  });
  expect(await publish((await run()).id)).toMatchObject(ended("failed", "It changes a workflow"));
  expect(Object.keys(repository.branches())).toEqual(["main"]);
});

test("erasing a published run leaves none of its words, and the organisation's evidence still verifies", async () => {
  const { org, start, settled } = await scene({
    ...asking(),
    script: "echo fixed >> README.md; echo PLANTED | tr A-Z a-z",
  });
  const { id: run_id } = await start({ task: "A planted task", publish: { title: "A planted title" } });
  await org.call("deny", { approval_id: (await org.pending(run_id))[0]!.id, note: "A planted note" });
  await org.call("approve", { approval_id: (await org.call("publishRun", { run_id })).approval_id! });
  const { pull_request } = await settled(run_id);
  const planted = async () =>
    (
      await Promise.all(
        ["event_payloads", "publications", "run_specs", "votes"].map(
          (table) => stack.admin`select from ${stack.admin(table)} t where t::text like '%planted%'`,
        ),
      )
    ).map(({ count }) => count > 0);
  expect(await planted()).toEqual([true, true, false, true]);

  await org.call("eraseRun", { run_id, confirm: run_id });
  expect(await planted()).toEqual([false, false, false, false]);
  expect((await org.run(run_id)).publication).toMatchObject({ status: "published", pull_request });
  expect((await org.call("listApprovals", { status: "all" })).items).toMatchObject([
    { erased: true },
    { erased: true },
  ]);
  const summaries = (await org.call("searchTrail", {})).items.map(({ summary }) => summary).join("\n");
  expect(summaries).toMatch(/Ended the publishing of a run that was erased.*Pushed the commit/s);
  expect((await verify(await recordsOf(org.call("exportEvidence", {})), await keyOf(org))).faults).toEqual([]);
});
